#include "base/json_scan.h"
#include "unit.h"

static void expect_same(struct json_scanner *scanner, struct slice text)
{
    json *parsed = json_parse(text, NULL);
    const json *scanned = json_scan(scanner, text);
    json *copy = json_copy(scanned);

    assert_int_equal(scanned != NULL, parsed != NULL);
    assert_true(json_equal(copy, parsed));
    assert_true(json_equal(json_last(scanned), json_last(parsed)));
    json_free(copy);
    json_free(parsed);
}

TEST(it_agrees_with_the_parser_on_whole_cut_and_damaged_text)
{
    static const char *const samples[] = {
        "{\"a\": [1, 20, {\"b\":null}], \"\":\"x\\n\\\"\\\\\\/\", \"c\":true, "
        "\"d\":false,\"e\":{}} ",
        "[-1, 0.5, 1e3, 12345678901234567890, \"\\u00e9\\ud83d\\u0000\", []]",
    };
    static const char damage[] = "\"\\,:{}[]0eun- \n";
    struct json_scanner scanner = {0};

    for (size_t i = 0; i < ARRAY_LEN(samples); i++) {
        char *text = xstrdup(samples[i]);
        size_t len = strlen(text);

        for (size_t at = 0; at < len; at++) {
            expect_same(&scanner, (struct slice){text, at + 1});
            for (size_t k = 0; k < sizeof(damage); k++) {
                text[at] = damage[k];
                expect_same(&scanner, (struct slice){text, len});
            }
            text[at] = samples[i][at];
        }
        free(text);
    }
    json_scanner_release(&scanner);
}

TEST(large_and_deep_values_are_read_too)
{
    struct json_scanner scanner = {0};
    struct buf text = {0};

    buf_add_repeat(&text, '[', 300);
    buf_add_repeat(&text, ']', 300);
    assert_non_null(json_scan(&scanner, buf_slice(&text)));
    buf_add_repeat(&text, '[', 100000);
    assert_null(json_scan(&scanner, slice_part(buf_slice(&text), 600, text.len)));
    buf_release(&text);
    json_scanner_release(&scanner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_the_parser_on_whole_cut_and_damaged_text),
        cmocka_unit_test(large_and_deep_values_are_read_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
