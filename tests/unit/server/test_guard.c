#include "unit.h"

#include "server/guard.h"

TEST(hosts_are_loopback_the_local_address_or_listed)
{
    static const char *const known[] = {"localhost",      "LocalHost:4096", "127.0.0.1:1",
                                        "[::1]:4096",     "192.0.2.7:4096", "box.example",
                                        "BOX.example.:80"};
    static const char *const foreign[] = {NULL,
                                          "",
                                          ":4096",
                                          "[",
                                          "evil.example",
                                          "192.0.2.8",
                                          "localhost.evil.example",
                                          "127.0.0.1.evil.example:4096",
                                          "sub.box.example",
                                          "localhost@evil.example"};
    struct guard guard = {0};

    guard_add_host(&guard, "Box.Example");
    for (size_t i = 0; i < ARRAY_LEN(known); i++)
        assert_true(guard_knows_host(&guard, known[i], "192.0.2.7"));
    for (size_t i = 0; i < ARRAY_LEN(foreign); i++)
        assert_false(guard_knows_host(&guard, foreign[i], "192.0.2.7"));
    assert_true(guard_knows_host(&guard, "192.0.2.7:4096", "::ffff:192.0.2.7"));
    assert_true(guard_knows_host(&guard, "[2001:db8::1]:4096", "2001:db8::1"));
    assert_false(guard_knows_host(&guard, ":4096", ""));
    guard_release(&guard);
}

TEST(origins_are_our_own_or_listed)
{
    static const char *const known[] = {"http://localhost:4096", "https://localhost:4096",
                                        "https://app.example", "tauri://localhost"};
    static const char *const foreign[] = {"null",
                                          "",
                                          "http://localhost:3000",
                                          "http://localhost",
                                          "http://app.example",
                                          "https://app.example:8443",
                                          "https://app.example.evil.example"};
    struct guard guard = {0};

    assert_int_equal(guard_add_origin(&guard, "https://App.example:443/", NULL), 0);
    assert_int_equal(guard_add_origin(&guard, "tauri://localhost", NULL), 0);
    for (size_t i = 0; i < ARRAY_LEN(known); i++)
        assert_true(guard_knows_origin(&guard, known[i], "localhost:4096"));
    for (size_t i = 0; i < ARRAY_LEN(foreign); i++)
        assert_false(guard_knows_origin(&guard, foreign[i], "localhost:4096"));
    guard_release(&guard);
}

TEST(only_a_whole_origin_can_be_listed)
{
    static const char *const bad[] = {"*",
                                      "null",
                                      "",
                                      "app.example",
                                      "http://",
                                      "://a",
                                      "https://*.example",
                                      "https://app.example/page"};
    struct guard guard = {0};

    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_int_equal(guard_add_origin(&guard, bad[i], NULL), -1);
    guard_release(&guard);
}

TEST(a_login_must_match_whole)
{
    struct guard guard = {0};

    assert_false(guard_accepts(&guard, ""));
    guard_set_login(&guard, "u", "pw");
    assert_true(guard_accepts(&guard, "dTpwdw=="));
    assert_false(guard_accepts(&guard, "dTpw"));     /* u:p */
    assert_false(guard_accepts(&guard, "dTpwdwA=")); /* u:pw and a NUL */
    assert_false(guard_accepts(&guard, "djpwdw==")); /* v:pw */
    assert_false(guard_accepts(&guard, "u:pw"));
    assert_false(guard_accepts(&guard, ""));
    guard_release(&guard);
}

static void a_ticket_gives_the_login_once_and_expires(void **state)
{
    struct guard guard = {0};

    (void)state;
    guard_set_login(&guard, "u", "pw");
    char *first = guard_issue_ticket(&guard, 0), *second = guard_issue_ticket(&guard, 0);

    assert_null(guard_redeem_ticket(&guard, NULL, 1));
    assert_string_equal(guard_redeem_ticket(&guard, first, 1), "dTpwdw==");
    assert_null(guard_redeem_ticket(&guard, first, 2));
    assert_null(guard_redeem_ticket(&guard, second, 600000));
    free(first);
    free(second);
    guard_release(&guard);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_are_loopback_the_local_address_or_listed),
        cmocka_unit_test(origins_are_our_own_or_listed),
        cmocka_unit_test(only_a_whole_origin_can_be_listed),
        cmocka_unit_test(a_login_must_match_whole),
        cmocka_unit_test(a_ticket_gives_the_login_once_and_expires),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
