#include "samples.h"

#include <unistd.h>

#include "base/file.h"
#include "tui/edit/filter.h"
#include "tui/edit/recall.h"
#include "tui/term/keymap.h"

#define LONG_PASTE "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

/* `names` are separated by spaces. */
static bool press(struct editor *editor, const char *names)
{
    bool handled = true;
    struct key key;

    for (struct slice rest = slice_of(names), name; slice_split(&rest, ' ', &name);) {
        assert_true(key_parse(&key, name));
        handled = editor_key(editor, key);
    }
    return handled;
}

static void assert_sent(const struct editor *editor, const char *expected)
{
    char *text = editor_expanded(editor);

    assert_string_equal(text, expected);
    free(text);
}

TEST(readline_keys_kill_and_yank)
{
    struct editor *editor = editor_new(0);

    editor_set(editor, "one two three");
    press(editor, "ctrl+w ctrl+w ctrl+a ctrl+y");
    assert_sent(editor, "two threeone ");
    press(editor, "ctrl+k ctrl+y alt+y");
    assert_sent(editor, "two threetwo three");
    press(editor, "alt+shift+b x");
    assert_sent(editor, "two threetwo x");
    editor_free(editor);
}

TEST(undo_goes_back_by_words_and_restores_a_cleared_draft)
{
    struct editor *editor = editor_new(0);

    press(editor, "a b space c d");
    editor_set(editor, NULL);
    press(editor, "ctrl+- ctrl+-");
    assert_sent(editor, "ab");
    press(editor, "ctrl+.");
    assert_sent(editor, "ab cd");
    editor_free(editor);
}

TEST(backspace_takes_a_whole_grapheme)
{
    struct editor *editor = editor_new(0);

    editor_set(editor, "x🇩🇪🇫🇷e\u0301👨\u200d👩\u200d👧");
    press(editor, "backspace backspace backspace");
    assert_sent(editor, "x🇩🇪");
    editor_free(editor);
}

TEST(a_long_paste_is_a_mark_that_survives_editing_and_can_be_opened)
{
    struct editor *editor = editor_new(0);

    editor_paste(editor, slice_of(LONG_PASTE));
    assert_string_equal(editor_text(editor), "[Pasted 9 lines]");
    press(editor, "backspace ctrl+- ctrl+u a ctrl+y left b");
    assert_sent(editor, "ab" LONG_PASTE);
    press(editor, "<leader>p backspace backspace");
    assert_string_equal(editor_text(editor), "ab1\n2\n3\n4\n5\n6\n7\n8\n");
    editor_free(editor);
}

TEST(an_attachment_goes_with_its_mark)
{
    struct editor *editor = editor_new(0);

    editor_attach(editor, "[Image 1]", json_number(1));
    editor_attach(editor, "[Image 2]", json_number(2));
    press(editor, "left backspace");
    json *saved = editor_save(editor);
    editor_set(editor, "[Image 1]");
    editor_restore(editor, saved);
    json *values = editor_attachments(editor);
    assert_int_equal(json_count(values), 1);
    assert_int_equal(json_int(json_first(values), NULL, 0), 2);
    json_free(values);
    json_free(saved);
    editor_free(editor);
}

TEST(the_caret_moves_through_folded_rows_and_leaves_the_edges_to_the_caller)
{
    struct editor *editor = editor_new(0);
    struct editor_view view = {8, 2};
    struct lines rows = {0};

    editor_set(editor, "one two three\n漢字漢字漢");
    editor_layout(editor, &rows, &view);
    assert_rows(&rows, "漢字漢\n字漢\n");
    assert_int_equal(view.caret_column, 4);
    assert_false(press(editor, "down"));
    assert_true(press(editor, "up up up"));
    assert_int_equal(editor_caret(editor), 4);
    assert_false(press(editor, "up"));
    editor_layout(editor, &rows, &view);
    assert_rows(&rows, "one two\nthree\n");
    editor_free(editor);
}

TEST(a_secret_is_one_row_of_dots)
{
    struct editor *editor = editor_new(EDITOR_MASKED);
    struct editor_view view = {5, 3};
    struct lines rows = {0};

    editor_paste(editor, slice_of("secret-key\r\n"));
    editor_layout(editor, &rows, &view);
    assert_rows(&rows, "••••\n");
    assert_int_equal(view.caret_column, 4);
    assert_sent(editor, "secret-key");
    editor_free(editor);
}

static void do_something(struct editor *editor)
{
    static const char *const keys[] = {
        "left",   "right",  "up",       "down",       "backspace",    "delete",    "ctrl+w",
        "alt+d",  "ctrl+k", "ctrl+u",   "ctrl+y",     "alt+y",        "ctrl+-",    "ctrl+.",
        "ctrl+j", "\u0301", "shift+up", "shift+left", "ctrl+shift+d", "<leader>p", "x"};
    struct buf text = {0};

    add_awkward_text(&text, 4);
    if (next_number(4))
        press(editor, keys[next_number(ARRAY_LEN(keys))]);
    else if (next_number(4))
        editor_paste(editor, next_number(6) ? buf_slice(&text) : slice_of(LONG_PASTE));
    else
        editor_point(editor, (int)next_number(5), (int)next_number(20));
    buf_release(&text);
}

TEST(any_run_of_keys_keeps_the_text_valid_and_the_caret_in_view)
{
    for (unsigned round = 0; round < 30; round++) {
        struct editor *editor = editor_new(round % 3);

        for (int step = 0; step < 150; step++) {
            struct editor_view view = {1 + (int)next_number(20), 4};
            struct lines rows = {0};

            do_something(editor);
            assert_true(utf8_valid(slice_of(editor_text(editor) + editor_caret(editor))));
            editor_layout(editor, &rows, &view);
            assert_in_range(view.caret_row, 0, rows.len - 1);
            assert_in_range(view.caret_column, 0, view.width - 1);
            VEC_EACH (row, rows) {
                assert_sound(row);
                assert_true(row->width <= view.width);
            }
            lines_release(&rows);
        }
        editor_free(editor);
    }
}

TEST(history_is_shared_between_instances_and_gives_the_draft_back)
{
    char folder[] = "/tmp/recall-XXXXXX", *path = xasprintf("%s/history", mkdtemp(folder));
    struct recall *one = recall_new(path), *other = recall_new(path);
    struct editor *editor = editor_new(0);

    file_replace(path, slice_of("{\"text\":\"cut sh"), 0600, NULL);
    editor_paste(editor, slice_of(LONG_PASTE));
    recall_add(one, editor);
    editor_set(editor, "second");
    recall_add(other, editor);
    editor_set(editor, "draft");
    assert_true(recall_older(one, editor));
    assert_sent(editor, "second");
    assert_true(recall_older(one, editor));
    assert_sent(editor, LONG_PASTE);
    assert_false(recall_older(one, editor));
    while (recall_newer(one, editor))
        ;
    assert_sent(editor, "draft");
    editor_free(editor);
    recall_free(one);
    recall_free(other);
    folder_remove(folder, NULL);
    free(path);
}

TEST(the_filter_prefers_whole_words_and_starts)
{
    const char *labels[] = {"/renew",  "/themes",       "/next-window",
                            "/newest", "Start NEW one", "/new"};
    size_t order[ARRAY_LEN(labels)];

    assert_int_equal(filter_rank(order, labels, ARRAY_LEN(labels), "new"), 5);
    assert_memory_equal(order, ((size_t[]){5, 3, 4, 0, 2}), 5 * sizeof(size_t));
    assert_int_equal(filter_rank(order, labels, ARRAY_LEN(labels), "one start"), 1);
    assert_int_equal(filter_rank(order, labels, ARRAY_LEN(labels), " "), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readline_keys_kill_and_yank),
        cmocka_unit_test(undo_goes_back_by_words_and_restores_a_cleared_draft),
        cmocka_unit_test(backspace_takes_a_whole_grapheme),
        cmocka_unit_test(a_long_paste_is_a_mark_that_survives_editing_and_can_be_opened),
        cmocka_unit_test(an_attachment_goes_with_its_mark),
        cmocka_unit_test(the_caret_moves_through_folded_rows_and_leaves_the_edges_to_the_caller),
        cmocka_unit_test(a_secret_is_one_row_of_dots),
        cmocka_unit_test(any_run_of_keys_keeps_the_text_valid_and_the_caret_in_view),
        cmocka_unit_test(history_is_shared_between_instances_and_gives_the_draft_back),
        cmocka_unit_test(the_filter_prefers_whole_words_and_starts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
