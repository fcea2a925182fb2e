#include "base/installed.h"
#include "base/releases.h"
#include "unit.h"
#include "update.h"

TEST(versions_order_by_semver_and_then_by_our_number)
{
    static const char *const rising[] = {
        "1.9.9+opencodez.30",      "1.10.0-1+opencodez.1",     "1.10.0-rc+opencodez.1",
        "1.10.0-rc.2+opencodez.1", "1.10.0-rc.10+opencodez.1", "1.10.0-rc.a+opencodez.1",
        "1.10.0+opencodez.2",      "v1.10.0+opencodez.10",     "2.0.0+opencodez.1",
    };

    for (size_t i = 0; i < ARRAY_LEN(rising); i++) {
        assert_true(update_version_is_valid(rising[i]));
        for (size_t j = 0; j < ARRAY_LEN(rising); j++) {
            int order = update_version_compare(rising[i], rising[j]);

            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
    }
}

TEST(a_version_needs_our_number)
{
    static const char *const bad[] = {NULL,
                                      "",
                                      "1.19.5",
                                      "1.19+opencodez.1",
                                      "1.19.5+opencodez",
                                      "1.19.5+opencodez.",
                                      "1.19.5+opencodez.1.2",
                                      "1.19.5+opencodez.-1",
                                      "1.19.5+other.1",
                                      "1.19.5-+opencodez.1",
                                      "1.19.5+opencodez.1/x"};

    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(update_version_is_valid(bad[i]));
}

static bool accepts(const char *api, const char *repo)
{
    return release_source_check(&(struct release_source){api, repo}, NULL) == 0;
}

TEST(plain_http_is_for_loopback_only)
{
    assert_true(accepts("https://git.example/api/v1", "a/b.c"));
    assert_true(accepts("http://127.0.0.1:3000/api/v1", "a/b"));
    assert_true(accepts("http://[::1]", "a/b"));
    assert_false(accepts("http://git.example", "a/b"));
    assert_false(accepts("http://127.0.0.1.git.example", "a/b"));
    assert_false(accepts("http://localhost@git.example", "a/b"));
    assert_false(accepts("file:///srv", "a/b"));
}

TEST(a_repository_is_two_plain_names)
{
    static const char *const bad[] = {"a", "a/", "/b", "a/b/c", "a/..", "../b", "a/b?x", "a b/c"};

    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(accepts("https://git.example", bad[i]));
}

static bool offers(const char *api, const char *url, const char *authorization)
{
    json *release = json_build("{assets:[{name:'a', browser_download_url:s}]}", url);
    json *request = release_asset(&(struct release_source){api, "a/b", "t"}, release, "a", NULL);
    bool offered = request != NULL;

    assert_string_equal(json_str_or(request, "headers.Authorization", ""), authorization);
    json_free(request);
    json_free(release);
    return offered;
}

TEST(an_asset_needs_https_and_gets_the_token_only_at_the_apis_origin)
{
    assert_true(offers("https://git.example/api", "https://git.example/a", "Bearer t"));
    assert_true(offers("https://git.example/api", "https://files.example/a", ""));
    assert_false(offers("https://git.example/api", "http://git.example/a", ""));
    assert_false(offers("https://git.example/api", "http://127.0.0.1/a", ""));
}

TEST(package_managers_are_known_by_their_folders)
{
    assert_non_null(installed_manager("/usr/bin/x"));
    assert_string_equal(installed_manager("/nix/store/abc-x/bin/x"), "Nix");
    assert_null(installed_manager("/usr/local/bin/x"));
    assert_null(installed_manager("/home/a/.local/bin/x"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_order_by_semver_and_then_by_our_number),
        cmocka_unit_test(a_version_needs_our_number),
        cmocka_unit_test(plain_http_is_for_loopback_only),
        cmocka_unit_test(a_repository_is_two_plain_names),
        cmocka_unit_test(an_asset_needs_https_and_gets_the_token_only_at_the_apis_origin),
        cmocka_unit_test(package_managers_are_known_by_their_folders),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
