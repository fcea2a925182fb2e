#include "samples.h"

#include "tui/text/wrap.h"

TEST(widths_follow_graphemes)
{
    const struct {
        const char *text;
        int width;
    } cases[] = {{"abc", 3},      {"漢字。", 6}, {"e\u0301", 1}, {"👨\u200d👩\u200d👧", 2},
                 {"👍🏽", 2}, {"❤", 1},      {"❤\ufe0f", 2}, {"🇩🇪🇫🇷", 4},
                 {"a\u200bb", 2}, {"a\tb", 5},   {"\033[m", 3},  {"\u202e", 0}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct line line = {0};
        line_str(&line, PLAIN, cases[i].text);
        assert_int_equal(line.width, cases[i].width);
        assert_int_equal(text_width(slice_of(cases[i].text)), cases[i].width);
        line_release(&line);
    }
}

TEST(escapes_become_symbols)
{
    struct line line = {0};

    line_add(&line, PLAIN, (struct slice){"\033]52;c\a\0\xc2\x9b\xff\r!", 13});
    assert_string_equal(line.text.data, "␛]52;c␇␀\ufffd\ufffd!");
    line_release(&line);
}

TEST(a_link_cannot_end_its_own_sequence_or_run_a_script)
{
    struct line line = {0};

    line_link(&line, PLAIN, slice_of("a"), "https://example.test/\033\\\a b?x=1");
    line_link(&line, PLAIN, slice_of("b"), "javascript:alert(1)");
    assert_string_equal(line_span_link(&line, &line.spans.at[0]),
                        "https://example.test/%1B%5C%07%20b?x=1");
    assert_null(line_span_link(&line, &line.spans.at[1]));
    line_release(&line);
}

TEST(cutting_never_splits_a_wide_character)
{
    struct line line = {0}, part = {0};

    line_str(&line, PLAIN, "漢字漢");
    line_append_part(&part, &line, 1, 5);
    assert_string_equal(part.text.data, " 字 ");
    line_truncate(&line, 4);
    assert_string_equal(line.text.data, "漢…");
    line_release(&line);
    line_release(&part);
}

TEST(copied_text_leaves_out_the_frame)
{
    struct line line = {0};
    struct buf text = {0};

    line_str(&line, STYLE(ROLE_BORDER, ATTR_FRAME), "│ ");
    line_str(&line, PLAIN, "  code  ");
    line_copy_text(&text, &line, 0, 80);
    assert_string_equal(text.data, "  code");
    buf_release(&text);
    line_release(&line);
}

TEST(wrapping_breaks_at_spaces_and_keeps_punctuation_with_its_word)
{
    struct lines rows = {0};

    wrap_text(&rows, PLAIN, slice_of("one two  three\n\n  abcdefghij\n漢字漢。字"),
              &(struct wrap){7});
    assert_int_equal(rows.at[1].joint, JOINT_SPACE);
    assert_int_equal(rows.at[4].joint, JOINT_NONE);
    assert_rows(&rows, "one two\nthree\n\n  abcde\nfghij\n漢字\n漢。字\n");
}

TEST(any_text_stays_sound_through_every_operation)
{
    for (int round = 0; round < 1500; round++) {
        struct line line = {0}, part = {0};
        struct lines rows = {0};
        int width = 2 + (int)next_number(12), from = (int)next_number(6), total = 0;

        for (int pieces = 0; pieces < 6; pieces++) {
            struct buf text = {0};
            add_awkward_text(&text, next_number(6));
            line_add(&line, STYLE(next_number(2)), buf_slice(&text));
            buf_release(&text);
        }
        assert_sound(&line);
        wrap_line(&rows, &line, &(struct wrap){width, .anywhere = round % 2});
        VEC_EACH (row, rows) {
            assert_sound(row);
            assert_true(row->width <= width);
            total += row->width;
        }
        assert_true(round % 2 ? total == line.width : total <= line.width);
        line_append_part(&part, &line, from, from + width);
        assert_int_equal(part.width, MAX_OF(MIN_OF(width, line.width - from), 0));
        line_append(&part, &line);
        line_mark(&part, from, from + width, GROUND_MATCH);
        assert_sound(&part);
        line_truncate(&line, width);
        assert_sound(&line);
        assert_true(line.width <= width);
        line_release(&line);
        line_release(&part);
        lines_release(&rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(widths_follow_graphemes),
        cmocka_unit_test(escapes_become_symbols),
        cmocka_unit_test(a_link_cannot_end_its_own_sequence_or_run_a_script),
        cmocka_unit_test(cutting_never_splits_a_wide_character),
        cmocka_unit_test(copied_text_leaves_out_the_frame),
        cmocka_unit_test(wrapping_breaks_at_spaces_and_keeps_punctuation_with_its_word),
        cmocka_unit_test(any_text_stays_sound_through_every_operation),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
