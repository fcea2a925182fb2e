#include "base/http.h"
#include "base/net.h"
#include "unit.h"

static void clear_proxies(void)
{
    static const char *const names[] = {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY",
                                        "all_proxy",  "ALL_PROXY",  "no_proxy",    "NO_PROXY"};

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        unsetenv(names[i]);
}

static const char *route(const char *url)
{
    struct origin origin;

    assert_true(origin_parse(&origin, url));
    const char *variable = net_proxy_variable(&origin);
    origin_release(&origin);
    return variable ? variable : "direct";
}

TEST(only_http_and_https_are_addresses)
{
    static const char *const urls[] = {"file:///x", "ftp://a.test/",       "a.test/v1", "",
                                       "http://",   "http://a.test/\r\nx", NULL};
    struct origin origin;

    for (size_t i = 0; i < ARRAY_LEN(urls); i++)
        assert_false(origin_parse(&origin, urls[i]));
}

TEST(loopback_is_judged_by_the_host_alone)
{
    assert_true(http_is_loopback("http://LocalHost:1/v1"));
    assert_true(http_is_loopback("https://127.8.0.1"));
    assert_true(http_is_loopback("http://[::1]:8080"));
    assert_false(http_is_loopback("http://127.0.0.1.a.test"));
    assert_false(http_is_loopback("http://localhost@a.test"));
    assert_false(http_is_loopback("http://notlocalhost"));
}

TEST(each_scheme_has_its_proxy_and_loopback_has_none)
{
    clear_proxies();
    assert_string_equal(route("https://a.test"), "direct");
    setenv("ALL_PROXY", "x", 1);
    setenv("HTTP_PROXY", "x", 1);
    assert_string_equal(route("http://a.test"), "HTTP_PROXY");
    assert_string_equal(route("https://a.test"), "ALL_PROXY");
    setenv("https_proxy", "x", 1);
    assert_string_equal(route("https://a.test"), "https_proxy");
    assert_string_equal(route("https://localhost"), "direct");
}

TEST(no_proxy_takes_domains_ports_and_networks)
{
    static const char *const direct[] = {"http://corp.test",   "http://a.b.CORP.test",
                                         "http://x.star.test", "http://p.test:81",
                                         "http://192.0.2.77",  "http://[2001:db8::5]"};
    static const char *const proxied[] = {"http://notcorp.test", "http://p.test",
                                          "http://192.0.2.200", "http://[2001:db8::6]"};

    clear_proxies();
    setenv("ALL_PROXY", "x", 1);
    setenv("NO_PROXY", ".corp.test, *.star.test,p.test:81,,192.0.2.0/25 [2001:db8::5]", 1);
    for (size_t i = 0; i < ARRAY_LEN(direct); i++)
        assert_string_equal(route(direct[i]), "direct");
    for (size_t i = 0; i < ARRAY_LEN(proxied); i++)
        assert_string_equal(route(proxied[i]), "ALL_PROXY");
    setenv("no_proxy", "*", 1);
    assert_string_equal(route(proxied[0]), "direct");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_http_and_https_are_addresses),
        cmocka_unit_test(loopback_is_judged_by_the_host_alone),
        cmocka_unit_test(each_scheme_has_its_proxy_and_loopback_has_none),
        cmocka_unit_test(no_proxy_takes_domains_ports_and_networks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
