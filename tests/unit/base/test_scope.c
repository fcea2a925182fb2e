#include "unit.h"

#include "base/net.h"

static void assert_scope(enum scope scope, const char *hosts)
{
    struct slice rest = slice_of(hosts), word;

    while (slice_split(&rest, ' ', &word)) {
        char *host = slice_dup(word);

        if (net_scope(host) != scope)
            fail_msg("%s has scope %d, not %d", host, net_scope(host), scope);
        free(host);
    }
}

static void addresses_are_classified_however_they_are_written(void **state)
{
    (void)state;
    assert_scope(SCOPE_LOOPBACK, "127.0.0.1 127.9.9.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1 2130706433 "
                                 "0x7f.1 0177.0.0.1 localhost LOCALHOST. app.localhost");
    assert_scope(SCOPE_LINK_LOCAL, "169.254.169.254 fe80::1%eth0 ::ffff:a9fe:a9fe "
                                   "64:ff9b::169.254.0.1 2002:a9fe:1::");
    assert_scope(SCOPE_PRIVATE, "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.100.100.200 "
                                "fd00:ec2::254 ff02::1 255.255.255.255 nas printer.local "
                                "metadata.google.internal.");
    assert_scope(SCOPE_PUBLIC, "8.8.8.8 172.15.0.1 172.32.0.1 100.128.0.1 2606:4700::1 "
                               "::ffff:8.8.8.8 example.com localhost.example.com");
}

static void assert_resolves(const char *base, const char *reference, const char *expected)
{
    char *url = url_resolve(base, reference);

    assert_string_equal(url ? url : "refused", expected);
    free(url);
}

static void references_resolve_to_web_addresses_only(void **state)
{
    const char *base = "https://example.com/a/b?q";

    (void)state;
    assert_resolves(NULL, "HTTPS://Example.COM:443/x/../a b", "https://example.com/a%20b");
    assert_resolves(NULL, "example.com", "refused");
    assert_resolves(NULL, "https://example.com@other.example/", "refused");
    assert_resolves(base, "../c", "https://example.com/c");
    assert_resolves(base, "//other.example/c", "https://other.example/c");
    assert_resolves(base, "mailto:a@example.com", "refused");
    assert_resolves(base, "javascript:go()", "refused");
    assert_resolves(base, "file:///a", "refused");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_classified_however_they_are_written),
        cmocka_unit_test(references_resolve_to_web_addresses_only),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
