#include "unit.h"

#include "config/frontmatter.h"

static void expect(const char *text, const char *fields, const char *body)
{
    struct slice rest;
    json *parsed = frontmatter_parse(slice_of(text), &rest, NULL);
    char *written = json_text(parsed);

    assert_string_equal(written, fields);
    assert_true(slice_is(slice_trim(rest), body));
    free(written);
    json_free(parsed);
}

static void expect_error(const char *text, const char *fragment)
{
    struct error err = {0};
    struct slice body;

    assert_null(frontmatter_parse(slice_of(text), &body, &err));
    assert_non_null(strstr(err.message, fragment));
    error_release(&err);
}

TEST(values_keep_their_types)
{
    expect("---\na: 0.5\nb: true\nc: '1'\nd: [x, no]\ne:\nf: {g: nan}\n---\nBody",
           "{\"a\":0.5,\"b\":true,\"c\":\"1\",\"d\":[\"x\",\"no\"],\"f\":{\"g\":\"nan\"}}", "Body");
}

TEST(any_line_ending_reads_alike)
{
    expect("---\ra: b: c\rd: e\r---\rBody", "{\"a\":\"b: c\",\"d\":\"e\"}", "Body");
    expect("\xEF\xBB\xBF\r\n--- \r\na: b\r\n---\r\nBody\r\n", "{\"a\":\"b\"}", "Body");
}

TEST(a_bare_colon_is_text)
{
    expect("---\nd: Use when: \"asked\"\np:\n  bash: deny\n---\n",
           "{\"d\":\"Use when: \\\"asked\\\"\",\"p\":{\"bash\":\"deny\"}}", "");
}

TEST(frontmatter_is_optional)
{
    expect("Just text\n---\nmore", "{}", "Just text\n---\nmore");
    expect("---\n---\nBody", "{}", "Body");
}

TEST(faults_name_their_line)
{
    expect_error("---\na: b\n", "line 1");
    expect_error("---\na: b\n\tc: d\n---\n", "line 3");
    expect_error("---\njust words\n---\n", "key: value");
}

TEST(an_alias_of_its_own_parent_is_refused)
{
    expect_error("---\na: &x [*x, *x]\n---\n", "too deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_keep_their_types),
        cmocka_unit_test(any_line_ending_reads_alike),
        cmocka_unit_test(a_bare_colon_is_text),
        cmocka_unit_test(frontmatter_is_optional),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(an_alias_of_its_own_parent_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
