#include "unit.h"

#include "base/jsonc.h"

static void expect_parsed(const char *text, const char *expected)
{
    json *value = jsonc_parse(slice_of(text), NULL);
    char *written = json_text(value);

    assert_string_equal(written, expected);
    free(written);
    json_free(value);
}

static struct strv path_of(const char *keys)
{
    struct strv path = {0};
    struct slice rest = slice_of(keys), key;

    while (slice_split(&rest, '.', &key))
        strv_take(&path, slice_dup(key));
    return path;
}

static void expect_set(const char *before, const char *keys, const char *value, const char *after)
{
    struct strv path = path_of(keys);
    struct buf text = {0};
    json *parsed = value ? json_parse(slice_of(value), NULL) : NULL;

    buf_add_str(&text, before);
    jsonc_set(&text, &path, parsed);
    assert_string_equal(buf_str(&text), after);
    json_free(parsed);
    buf_release(&text);
    strv_release(&path);
}

TEST(comments_and_trailing_commas_are_dropped)
{
    expect_parsed("\xEF\xBB\xBF// a\r\n{\"a\": [1, /* , */ ], /* b\n*/ \"b\": 2, // c\n}//",
                  "{\"a\":[1],\"b\":2}");
}

TEST(strings_are_left_whole)
{
    expect_parsed("[\"c:\\\\\", \"git status // x\", \"\\\"/*,]\"]",
                  "[\"c:\\\\\",\"git status // x\",\"\\\"/*,]\"]");
}

TEST(stray_commas_and_open_comments_are_errors)
{
    expect_parsed("[,]", "null");
    expect_parsed("[1,,]", "null");
    expect_parsed("{} /* open", "null");
}

TEST(errors_count_the_lines_of_comments)
{
    struct error err = {0};

    assert_null(jsonc_parse(slice_of("{ /* a\nb */\n  oops }"), &err));
    assert_non_null(strstr(err.message, "line 3"));
    error_release(&err);
}

TEST(a_key_is_found_at_its_own_depth)
{
    struct slice text = slice_of("{\n\"x\": {\"b\": [\"}\"]},\n// \"a\": 1\n\"a\": {\n\"b\": 1}}");
    struct strv path = path_of("a.b.missing");

    assert_int_equal(jsonc_line(text, &path), 5);
    strv_release(&path);
}

TEST(setting_changes_only_the_value)
{
    expect_set("{\"a\": /* x */ {\"b\": 1 /* y */,},}", "a.b", "\"z\"",
               "{\"a\": /* x */ {\"b\": \"z\" /* y */,},}");
    expect_set("{\"p\": {env:P}, \"a\": 1}", "a", "2", "{\"p\": {env:P}, \"a\": 2}");
}

TEST(a_new_key_goes_last_in_the_style_of_the_file)
{
    expect_set("{\r\n\t\"a\": 1 // one\r\n}", "b", "2",
               "{\r\n\t\"a\": 1, // one\r\n\t\"b\": 2\r\n}");
    expect_set("{\n  \"a\": 1,\n}", "b.c", "2", "{\n  \"a\": 1,\n  \"b\": {\n    \"c\": 2\n  }\n}");
    expect_set("// empty", "a", "1", "// empty\n{\n  \"a\": 1\n}\n");
}

TEST(removing_takes_one_comma_along)
{
    expect_set("{\n  \"a\": 1,\n  \"b\": 2\n}", "a", NULL, "{\n  \"b\": 2\n}");
    expect_set("{\n  \"a\": 1, // one\n  \"b\": 2\n}", "b", NULL, "{\n  \"a\": 1 // one\n}");
    expect_set("{\"a\": 1}", "a.b", NULL, "{\"a\": 1}");
}

TEST(removing_a_repeated_key_does_not_revive_the_earlier_one)
{
    expect_set("{\"a\":1,\"b\":2,\"a\":3}", "a", NULL, "{\"b\":2}");
}

TEST(whatever_the_parser_skips_an_edit_skips_too)
{
    expect_set("{\f\"a\"\v: 1\x01}", "a", "2", "{\f\"a\"\v: 2\x01}");
    expect_set("\xEF\xBB\xBF\xEF\xBB\xBF{\"a\": 1}", "a", "2",
               "\xEF\xBB\xBF\xEF\xBB\xBF{\"a\": 2}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_and_trailing_commas_are_dropped),
        cmocka_unit_test(strings_are_left_whole),
        cmocka_unit_test(stray_commas_and_open_comments_are_errors),
        cmocka_unit_test(errors_count_the_lines_of_comments),
        cmocka_unit_test(a_key_is_found_at_its_own_depth),
        cmocka_unit_test(setting_changes_only_the_value),
        cmocka_unit_test(a_new_key_goes_last_in_the_style_of_the_file),
        cmocka_unit_test(removing_takes_one_comma_along),
        cmocka_unit_test(removing_a_repeated_key_does_not_revive_the_earlier_one),
        cmocka_unit_test(whatever_the_parser_skips_an_edit_skips_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
