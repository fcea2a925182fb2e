#include "samples.h"

#include "tui/text/diff.h"
#include "tui/text/highlight.h"
#include "tui/text/markdown.h"

static void assert_shown(const char *text, int width, const char *expected)
{
    struct lines rows = {0};

    markdown_render(&rows, slice_of(text), width, PLAIN);
    assert_rows(&rows, expected);
}

static const struct span *span_of(const struct line *line, const char *word)
{
    struct line_step step = {0};

    while (line_next(line, &step) && !str_starts(line->text.data + step.at, word))
        ;
    assert_true(step.len);
    return &line->spans.at[step.span];
}

TEST(markup_becomes_style_and_links_keep_their_address)
{
    struct lines rows = {0};

    markdown_render(&rows, slice_of("**a** `b` ~~c~~ [d](http://e.test) http://f.test <g> ~h~"), 80,
                    PLAIN);
    assert_int_equal(span_of(rows.at, "a")->style.attrs, ATTR_BOLD);
    assert_int_equal(span_of(rows.at, "b")->style.role, ROLE_CODE);
    assert_int_equal(span_of(rows.at, "c")->style.attrs, ATTR_STRIKE);
    assert_string_equal(line_span_link(rows.at, span_of(rows.at, "d")), "http://e.test");
    assert_rows(&rows, "a b c d (http://e.test) http://f.test <g> ~h~\n");
    assert_shown("[a][1]\n\n[1]: http://a.test\n", 40, "[a][1]\n\n[1]: http://a.test\n");
}

TEST(lists_hang_and_count)
{
    assert_shown("Steps:\n1. one two three\n   - inner\n1. next\n\n- [x] done\n- [ ] open\n", 14,
                 "Steps:\n1. one two\n   three\n   ◦ inner\n2. next\n\n✓ done\n○ open\n");
    assert_shown("\n# T\ntext\n> a\n> b\n\n---\n\n", 5, "T\n\ntext\n\n│ a\n│ b\n\n─────\n");
}

TEST(code_is_kept_as_written_also_inside_lists)
{
    assert_shown("a\n````md\n```\n**b**\n\n```\n````\nc", 20,
                 "a\n\n  ```\n  **b**\n\n  ```\n\nc\n");
    assert_shown("1. run\n   ```sh\n   ls\n   ```\n   then\n2. stop\n", 20,
                 "1. run\n     ls\n   then\n2. stop\n");
    assert_shown("- ```\n  x\n  ```\n\nafter", 20, "•   x\n\nafter\n");
}

TEST(tables_are_aligned_folded_or_listed_to_fit)
{
    const char *table = "|Name|Size|\n|-|-:|\n|漢字 alpha beta|1|\n|`a\\|b`|22|\n";

    assert_shown(table, 40,
                 "Name            │ Size\n────────────────┼─────\n"
                 "漢字 alpha beta │    1\na|b             │   22\n");
    assert_shown(table, 17,
                 "Name       │ Size\n───────────┼─────\n漢字 alpha │    1\nbeta       │\n"
                 "───────────┼─────\na|b        │   22\n");
    assert_shown(table, 12, "Name: 漢字\n  alpha beta\nSize: 1\n\nName: a|b\nSize: 22\n");
}

TEST(unfinished_markup_is_not_guessed_at)
{
    const char *cases[][2] = {{"text\n-", "text\n"},
                              {"a **b", "a **b\n"},
                              {"```py", ""},
                              {"```\nx\n``", "  x\n"},
                              {"a\xe6\xbc", "a\n"}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct markdown *markdown = markdown_new(20, PLAIN);
        markdown_feed(markdown, slice_of(cases[i][0]));
        char *text = rows_text(markdown_rows(markdown, NULL));
        assert_string_equal(text, cases[i][1]);
        free(text);
        markdown_free(markdown);
    }
}

/* Returns the most rows that were ever unsettled. */
static size_t assert_streams(struct slice text, size_t step, int width)
{
    struct markdown *markdown = markdown_new(width, PLAIN);
    struct lines whole = {0};
    size_t settled = 0, checked = 0, most_open = 0;

    markdown_render(&whole, text, width, PLAIN);
    for (size_t at = 0; at < text.len + step; at += step) {
        if (at < text.len)
            markdown_feed(markdown, slice_part(text, at, at + step));
        else
            markdown_finish(markdown);
        const struct lines *rows = markdown_rows(markdown, &settled);

        assert_in_range(settled, checked, whole.len);
        for (; checked < settled; checked++) {
            assert_true(line_equal(&rows->at[checked], &whole.at[checked]));
            assert_sound(&rows->at[checked]);
            assert_true(rows->at[checked].width <= width);
        }
        most_open = MAX_OF(most_open, rows->len - settled);
    }
    assert_int_equal(settled, whole.len);
    lines_release(&whole);
    markdown_free(markdown);
    return most_open;
}

TEST(a_stream_settles_to_the_rows_of_the_whole_text)
{
    static const char *const marks[] = {"\n",  "\n",  "\n\n", "- ",   "1. ", "  ",    "    ",
                                        "> ",  "# ",  "```",  "```c", "**",  "|a|b|", "|-|-|",
                                        "[x]", ": y", "`",    "word", "===", "(u)",   "<p>"};

    for (int round = 0; round < 300; round++) {
        struct buf text = {0};

        for (int i = 0; i < 40; i++) {
            buf_add_str(&text, marks[next_number(ARRAY_LEN(marks))]);
            add_awkward_text(&text, next_number(8) == 0);
        }
        assert_streams(buf_slice(&text), 1 + round % 4, 2 + (int)next_number(40));
        buf_release(&text);
    }
}

TEST(only_a_bounded_tail_is_laid_out_again_however_long_the_block)
{
    const char *shapes[][2] = {{"```c\n", "int x = 1; /* code */\n"},
                               {"```\n", "unbroken"},
                               {"", "an endless sentence "},
                               {"", "a line with no blank one after it, ever\n"},
                               {"- top\n", "  - a nested item, one of very many like it\n"},
                               {"|a|b|\n|-|-|\n", "|a table's first cell|and its second cell|\n"}};

    for (size_t i = 0; i < ARRAY_LEN(shapes); i++) {
        struct buf text = {0};

        for (buf_add_str(&text, shapes[i][0]); text.len < 60000;)
            buf_add_str(&text, shapes[i][1]);
        assert_in_range(assert_streams(buf_slice(&text), 997, 80), 0, 220);
        buf_release(&text);
    }
}

TEST(deep_nesting_is_cut_off)
{
    struct buf text = {0};

    buf_add_repeat(&text, '>', 4000);
    buf_add_str(&text, "\n\n");
    buf_add_repeat(&text, '*', 2000);
    buf_add_str(&text, "a");
    buf_add_repeat(&text, '*', 2000);
    assert_streams(buf_slice(&text), 5000, 40);
    buf_release(&text);
}

TEST(highlighting_carries_comments_over_lines)
{
    struct lines rows = {0};

    highlight_code(&rows, slice_of("if (f('\"', 1)) /* a\nb */ int s = \"x\\\"y\";\n"), "src/A.C",
                   9, 80);
    assert_int_equal(span_of(&rows.at[0], "if")->style.role, ROLE_KEYWORD);
    assert_int_equal(span_of(&rows.at[0], "f(")->style.role, ROLE_FUNCTION);
    assert_int_equal(span_of(&rows.at[0], "1")->style.role, ROLE_NUMBER);
    assert_int_equal(span_of(&rows.at[1], "b")->style.role, ROLE_COMMENT);
    assert_int_equal(span_of(&rows.at[1], "int")->style.role, ROLE_TYPE);
    assert_int_equal(span_of(&rows.at[1], "y")->style.role, ROLE_STRING);
    assert_rows(&rows, " 9  if (f('\"', 1)) /* a\n10  b */ int s = \"x\\\"y\";\n");
}

TEST(diffs_are_numbered_and_can_be_cut_short)
{
    struct slice patch = slice_of("Index: q.sql\n===\n--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n"
                                  " select\n--- old\n+++ new\n@@ -10 +10,2 @@\n x\n+y\n");
    struct lines rows = {0};

    diff_render(&rows, patch, &(struct diff_view){.width = 30, .file_names = true});
    assert_int_equal(span_of(&rows.at[1], "select")->style.role, ROLE_KEYWORD);
    assert_int_equal(span_of(&rows.at[2], "old")->style.ground, GROUND_REMOVED);
    assert_rows(&rows, "q.sql\n  1   select\n  2 - -- old\n  2 + ++ new\n  ⋯\n 10   x\n 11 + y\n");
    diff_render(&rows, patch, &(struct diff_view){.width = 30, .max_lines = 1});
    assert_rows(&rows, "  1   select\n  … 4 more lines\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_becomes_style_and_links_keep_their_address),
        cmocka_unit_test(lists_hang_and_count),
        cmocka_unit_test(code_is_kept_as_written_also_inside_lists),
        cmocka_unit_test(tables_are_aligned_folded_or_listed_to_fit),
        cmocka_unit_test(unfinished_markup_is_not_guessed_at),
        cmocka_unit_test(a_stream_settles_to_the_rows_of_the_whole_text),
        cmocka_unit_test(only_a_bounded_tail_is_laid_out_again_however_long_the_block),
        cmocka_unit_test(deep_nesting_is_cut_off),
        cmocka_unit_test(highlighting_carries_comments_over_lines),
        cmocka_unit_test(diffs_are_numbered_and_can_be_cut_short),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
