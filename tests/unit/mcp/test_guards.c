#include "unit.h"

#include "base/text.h"
#include "mcp/catalog.h"
#include "mcp/discover.h"
#include "mcp/tokens.h"

static void a_login_goes_only_to_safe_addresses(void **state)
{
    (void)state;
    assert_true(discover_may_visit("https://a.test/mcp", "https://login.test/token"));
    assert_true(discover_may_visit("http://a.test/mcp", "http://a.test:81/token"));
    assert_true(discover_may_visit("http://localhost:1/mcp", "http://127.0.0.1:2/token"));
    assert_false(discover_may_visit("https://a.test/mcp", "http://a.test/token"));
    assert_false(discover_may_visit("http://a.test/mcp", "http://b.test/token"));
    assert_false(discover_may_visit("https://a.test/mcp", "https://localhost/token"));
    assert_false(discover_may_visit("https://a.test/mcp", "file:///etc/passwd"));
}

static void a_token_is_asked_only_for_the_server_itself(void **state)
{
    (void)state;
    assert_true(discover_covers("https://a.test", "https://a.test/mcp?key=1"));
    assert_true(discover_covers("https://a.test/mcp/", "https://a.test/mcp"));
    assert_false(discover_covers("https://a.test/mc", "https://a.test/mcp"));
    assert_false(discover_covers("https://a.test/mcp/more", "https://a.test/mcp"));
    assert_false(discover_covers("https://b.test/mcp", "https://a.test/mcp"));
}

static void a_challenge_is_read_past_quoted_lookalikes(void **state)
{
    char *scope =
        challenge_value("Bearer error=x, note=\"a \\\" scope=no\", Scope=\"r w\"", "scope");

    (void)state;
    assert_string_equal(scope, "r w");
    assert_null(challenge_value("Bearer realm=\"open", "scope"));
    free(scope);
}

static void tools_get_names_and_schemas_that_providers_take(void **state)
{
    json *listed = json_build("[{name:'a.b'}, {name:'a/b', inputSchema:{anyOf:[]}}, {},"
                              "{name:'c', inputSchema:{properties:{list:{type:'array'}}}}]");
    json *entries = mcp_catalog_tools("21st", listed, false),
         *second = json_next(json_first(entries));

    (void)state;
    assert_int_equal(json_count(entries), 3);
    assert_string_equal(json_str(json_first(entries), "spec.name"), "_21st_a_b");
    assert_string_equal(json_str(json_first(entries), "permission"), "21st_a_b");
    assert_true(str_starts(json_str(second, "spec.name"), "_21st_a_b_"));
    assert_true(json_bool(second, "awkward", false));
    assert_non_null(json_at(json_last(entries), "spec.parameters.properties.list.items"));
    json_free(entries);
    json_free(listed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_login_goes_only_to_safe_addresses),
        cmocka_unit_test(a_token_is_asked_only_for_the_server_itself),
        cmocka_unit_test(a_challenge_is_read_past_quoted_lookalikes),
        cmocka_unit_test(tools_get_names_and_schemas_that_providers_take),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
