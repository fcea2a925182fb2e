#include "samples.h"

#include "tui/term/input.h"
#include "tui/term/keymap.h"

static void record(void *arg, const struct input *input)
{
    struct buf *log = arg;

    if (input->kind == INPUT_KEY)
        key_write(log, input->key);
    else if (input->kind == INPUT_PASTE)
        buf_printf(log, "<%.*s>", SLICE_ARGS(input->text));
    else if (input->kind == INPUT_MOUSE)
        buf_printf(log, "mouse%d@%d,%d", input->mouse, input->row, input->column);
    else if (input->kind == INPUT_BACKGROUND)
        buf_printf(log, "#%06x", input->rgb);
    else if (input->kind == INPUT_FOCUS)
        buf_add_str(log, input->focused ? "in" : "out");
    else
        buf_add_str(log, input->kind == INPUT_PASTE_REFUSED ? "refused" : "extended");
    buf_add_char(log, ' ');
}

static char *decode(struct slice bytes, size_t cut)
{
    struct input_parser parser = {0};
    struct buf log = {0};

    input_feed(&parser, slice_part(bytes, 0, cut), record, &log);
    if (input_feed(&parser, slice_part(bytes, cut, bytes.len), record, &log))
        input_flush(&parser, record, &log);
    input_parser_release(&parser);
    return buf_detach(&log);
}

static void assert_decodes(const char *bytes, const char *expected)
{
    for (size_t cut = 0; cut <= strlen(bytes); cut++) {
        char *log = decode(slice_of(bytes), cut);
        assert_string_equal(log, expected);
        free(log);
    }
}

TEST(keys_decode_however_they_are_cut)
{
    assert_decodes("aZ漢\x01\x7f\t\x1f", "a Z 漢 ctrl+a backspace tab ctrl+- ");
    assert_decodes("\033[A\033OB\033[1;5C\033[3~\033[Z\033[15;2~",
                   "up down ctrl+right delete shift+tab shift+f5 ");
    assert_decodes("\033b\033F\033\x7f\033\x04", "alt+b alt+shift+f alt+backspace ctrl+alt+d ");
    assert_decodes("\033\033", "esc esc ");
    assert_decodes("\033[27u\033[99;69u\033[1089::99;5u\033[27;2;65~\033[57414u\033[57441u",
                   "esc ctrl+c ctrl+c A enter ");
}

TEST(every_way_to_ask_for_a_newline_is_one_key)
{
    assert_decodes("\033[13;2u\033[27;2;13~\033\r\n", "shift+enter shift+enter alt+enter ctrl+j ");
}

TEST(reports_and_answers_are_not_typed)
{
    assert_decodes("\033[<0;3;2M\033[<32;4;2M\033[<0;4;2m\033[<65;1;1M\033[<2;1;1M\033[M !\"",
                   "mouse0@1,2 mouse1@1,3 mouse2@1,3 mouse4@0,0 mouse0@1,0 ");
    assert_decodes(
        "\033[I\033]11;rgb:ffff/8080/00\033\\\033]11;rgb:1/2/3\a\033[?5u\033[?62;4c\033[O",
        "in #ff8000 #112233 extended out ");
}

TEST(a_marked_paste_is_one_event)
{
    assert_decodes("\033[200~a\rb\r\n\033[A\x03漢\033[201~\r", "<a\nb\n\033[A\x03漢> enter ");
    assert_decodes("\033[200~never ends", "<never ends> ");
}

TEST(a_paste_without_markers_submits_nothing)
{
    const char *text = "one\rtwo\r\r\tthree\r";

    for (size_t cut = 0; cut <= strlen(text); cut++) {
        char *log = decode(slice_of(text), cut);
        assert_false(str_holds(log, "enter"));
        assert_true(str_ends(log, "\ntwo\n\n\tthree\n> "));
        free(log);
    }
}

TEST(fast_typing_still_submits)
{
    assert_decodes("hi\r", "h i enter ");
    assert_decodes("\r\r", "enter enter ");
}

TEST(an_oversized_paste_is_refused_whole)
{
    struct buf bytes = {0};

    buf_add_str(&bytes, "\033[200~");
    buf_add_repeat(&bytes, '\r', PASTE_MAX_BYTES + 1);
    buf_add_str(&bytes, "\033[201~x");
    char *log = decode(buf_slice(&bytes), 1000);
    assert_string_equal(log, "refused x ");
    free(log);
    buf_release(&bytes);
}

TEST(noise_gives_only_valid_text)
{
    static const char alphabet[] = "\033\033\033[[]O;:<?019~uMm\a\\\r\xe6\xbc\xff";

    for (int round = 0; round < 5000; round++) {
        char bytes[24];
        for (size_t i = 0; i < sizeof(bytes); i++)
            bytes[i] = alphabet[next_number(sizeof(alphabet))];
        char *log = decode((struct slice){bytes, sizeof(bytes)}, next_number(sizeof(bytes)));
        assert_true(utf8_valid(slice_of(log)));
        free(log);
    }
}

TEST(every_default_binding_parses)
{
    for (const struct key_default *row = key_defaults; row->action; row++)
        assert_int_equal(keymap_bind(row->action, row->keys, NULL), 0);
}

TEST(the_leader_marks_one_key)
{
    struct key leader = {'x', MOD_CTRL}, first = {'n'}, second = {'n'};

    assert_true(keymap_lead(&leader));
    assert_false(keymap_lead(&first));
    assert_false(keymap_lead(&second));
    assert_true(key_does(first, "session_new"));
    assert_false(key_does(second, "session_new"));
}

TEST(hints_name_a_key_that_the_terminal_can_send)
{
    assert_string_equal(keymap_hint("session_new"), "ctrl+x n");
    assert_string_equal(keymap_hint("input_newline"), "ctrl+j");
    keymap_set_extended(true);
    assert_string_equal(keymap_hint("input_newline"), "shift+enter");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_decode_however_they_are_cut),
        cmocka_unit_test(every_way_to_ask_for_a_newline_is_one_key),
        cmocka_unit_test(reports_and_answers_are_not_typed),
        cmocka_unit_test(a_marked_paste_is_one_event),
        cmocka_unit_test(a_paste_without_markers_submits_nothing),
        cmocka_unit_test(fast_typing_still_submits),
        cmocka_unit_test(an_oversized_paste_is_refused_whole),
        cmocka_unit_test(noise_gives_only_valid_text),
        cmocka_unit_test(every_default_binding_parses),
        cmocka_unit_test(the_leader_marks_one_key),
        cmocka_unit_test(hints_name_a_key_that_the_terminal_can_send),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
