#include "unit.h"

#include "base/file.h"
#include "base/text.h"
#include "tool/output.h"

static char scratch[] = "/tmp/output-XXXXXX";
static struct config config;

static struct call new_call(int max_lines, int max_bytes)
{
    json_free(config.values);
    config.values = json_build("{tool_output:{max_lines:i, max_bytes:i}}", max_lines, max_bytes);
    return (struct call){.config = &config, .session_id = "ses_test", .handle = 7};
}

#define BYTES(text)                                                                                \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

TEST(output_is_cleaned_wherever_it_is_cut)
{
    static const struct {
        struct slice input;
        const char *clean;
    } cases[] = {
        {BYTES("a\tb\n\né"), "a\tb\n\né"},
        {BYTES("x\n\033[1;31mred\033[0m\033(B\n"), "x\nred\n"},
        {BYTES("\033]0;title\aa\033]8;;url\033\\b"), "ab"},
        {BYTES("top\n10%\r50%\r\033[K100%\r\nnext\r"), "top\n100%\nnext"},
        {BYTES("|\033[1G/\033[2K\033[1Gdone\n"), "done\n"},
        {BYTES("aé\bb"), "ab"},
        {BYTES("a\0b\rc\xff\a"), "a␀b␍c\xEF\xBF\xBD␇"},
        {BYTES("\033]never ends\nb\033"), "␛]never ends\nb␛"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        for (size_t cut = 0; cut < cases[i].input.len; cut++) {
            struct call call = new_call(100, 1000);
            struct output *output = output_new(&call);

            output_add(output, slice_part(cases[i].input, 0, cut));
            output_add(output, slice_part(cases[i].input, cut, SIZE_MAX));
            call.output = output_finish(output);
            assert_string_equal(call.output, cases[i].clean);
            assert_false(json_bool(call.metadata, "truncated", true));
            call_release(&call);
        }
    }
}

TEST(too_many_lines_keep_both_ends_and_are_saved)
{
    struct call call = new_call(4, 1000);
    struct buf saved = {0};

    call.output = xstrdup("1\n2\n3\n4\n");
    output_limit(&call);
    assert_string_equal(call.output, "1\n2\n3\n4\n");
    str_set(&call.output, "1\n2\n3\n4\n5\n6");
    output_limit(&call);
    assert_string_equal(
        call.output, "1\n2\n[4 bytes left out, from line 3; read_tool_result #7 has it all]\n5\n6");
    assert_int_equal(file_read(&saved, json_str(call.metadata, "outputPath"), 100, NULL), 0);
    assert_string_equal(saved.data, "1\n2\n3\n4\n5\n6");
    output_forget(call.session_id);
    assert_false(file_exists(json_str(call.metadata, "outputPath")));
    buf_release(&saved);
    call_release(&call);
}

TEST(a_long_line_is_cut_between_characters)
{
    for (int max_bytes = 20; max_bytes < 28; max_bytes++) {
        struct call call = new_call(100, max_bytes);
        struct output *output = output_new(&call);

        for (int i = 0; i < 50000; i++) {
            output_add(output, slice_of("\xE2\x82"));
            output_add(output, slice_of("\xAC"));
        }
        call.output = output_finish(output);
        assert_true(utf8_valid(slice_of(call.output)));
        assert_true(str_starts(call.output, "€€€") && str_ends(call.output, "€€€"));
        assert_null(strstr(call.output, "\xEF\xBF\xBD"));
        call_release(&call);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_is_cleaned_wherever_it_is_cut),
        cmocka_unit_test(too_many_lines_keep_both_ends_and_are_saved),
        cmocka_unit_test(a_long_line_is_cut_between_characters),
    };

    if (!mkdtemp(scratch))
        return 1;
    setenv("XDG_DATA_HOME", scratch, 1);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    folder_remove(scratch, NULL);
    return failed;
}
