/* What each key does in the editor: a motion, and what is done with the text that it crosses. */
#include <ctype.h>

#include "tui/edit/state.h"
#include "tui/term/keymap.h"

enum { KILLS_KEPT = 16 };

typedef size_t (*motion_fn)(const struct draft *draft, size_t at);

static size_t line_start(const struct draft *draft, size_t at)
{
    while (at && draft->text.data[at - 1] != '\n')
        at--;
    return at;
}

static size_t line_end(const struct draft *draft, size_t at)
{
    return at + strcspn(buf_str(&draft->text) + at, "\n");
}

/* At the edge already, these two cross the line end. */
static size_t back_to_line_start(const struct draft *draft, size_t at)
{
    return MIN_OF(line_start(draft, at), draft_previous(draft, at));
}

static size_t on_to_line_end(const struct draft *draft, size_t at)
{
    size_t end = line_end(draft, at);

    return end > at ? end : draft_next(draft, at);
}

static size_t text_start(const struct draft *draft, size_t at)
{
    (void)draft, (void)at;
    return 0;
}

static size_t text_end(const struct draft *draft, size_t at)
{
    (void)at;
    return draft->text.len;
}

static bool in_word(const struct draft *draft, size_t at)
{
    unsigned char byte = draft->text.data[at];

    return byte >= 0x80 || isalnum(byte) || byte == '_' || draft_mark_at(draft, at);
}

static size_t word_forward(const struct draft *draft, size_t at)
{
    while (at < draft->text.len && !in_word(draft, at))
        at = draft_next(draft, at);
    while (at < draft->text.len && in_word(draft, at))
        at = draft_next(draft, at);
    return at;
}

static size_t word_backward(const struct draft *draft, size_t at)
{
    while (at && !in_word(draft, at - 1))
        at = draft_previous(draft, at);
    while (at && in_word(draft, at - 1))
        at = draft_previous(draft, at);
    return at;
}

enum effect { MOVE, SELECT, ERASE, KILL };

static const struct action {
    const char *name;
    enum effect effect;
    motion_fn motion; /* NULL goes `rows` up or down */
    int rows;
} actions[] = {
    {"input_move_left", MOVE, draft_previous},
    {"input_move_right", MOVE, draft_next},
    {"input_move_up", MOVE, NULL, -1},
    {"input_move_down", MOVE, NULL, 1},
    {"input_line_home", MOVE, line_start},
    {"input_line_end", MOVE, line_end},
    {"input_buffer_home", MOVE, text_start},
    {"input_buffer_end", MOVE, text_end},
    {"input_word_forward", MOVE, word_forward},
    {"input_word_backward", MOVE, word_backward},
    {"input_select_left", SELECT, draft_previous},
    {"input_select_right", SELECT, draft_next},
    {"input_select_up", SELECT, NULL, -1},
    {"input_select_down", SELECT, NULL, 1},
    {"input_select_line_home", SELECT, line_start},
    {"input_select_line_end", SELECT, line_end},
    {"input_select_buffer_home", SELECT, text_start},
    {"input_select_buffer_end", SELECT, text_end},
    {"input_select_word_forward", SELECT, word_forward},
    {"input_select_word_backward", SELECT, word_backward},
    {"input_backspace", ERASE, draft_previous},
    {"input_delete", ERASE, draft_next},
    {"input_delete_to_line_end", KILL, on_to_line_end},
    {"input_delete_to_line_start", KILL, back_to_line_start},
    {"input_delete_word_forward", KILL, word_forward},
    {"input_delete_word_backward", KILL, word_backward},
};

/* Kills that follow each other are kept as one piece. */
static void kill_text(struct editor *editor, size_t from, size_t to)
{
    struct draft piece = {0};

    if (from == to)
        return;
    draft_add_part(&piece, &editor->draft, from, to);
    if (editor->last_step == STEP_KILL && editor->kills.len) {
        struct draft *latest = &editor->kills.at[editor->kills.len - 1];
        size_t at = from < editor->draft.caret ? 0 : latest->text.len;

        draft_splice(latest, at, at, &piece);
        draft_release(&piece);
    } else {
        stack_push(&editor->kills, &piece, KILLS_KEPT);
    }
    editor_change(editor, from, to, &(struct draft){0}, STEP_KILL);
}

static void kill_line(struct editor *editor)
{
    const struct draft *draft = &editor->draft;
    size_t from = line_start(draft, draft->caret), to = line_end(draft, draft->caret);

    kill_text(editor, to == draft->text.len && from ? from - 1 : from, draft_next(draft, to));
}

static void yank(struct editor *editor, bool older)
{
    if (!editor->kills.len || (older && editor->last_step != STEP_YANK))
        return;
    editor->yank_age = older ? (editor->yank_age + 1) % editor->kills.len : 0;
    const struct draft *piece = &editor->kills.at[editor->kills.len - 1 - editor->yank_age];

    if (older)
        editor->anchor = editor->yank_from;
    editor_put(editor, piece, STEP_YANK);
    editor->yank_from = editor->draft.caret - piece->text.len;
}

static bool perform(struct editor *editor, const struct action *action)
{
    size_t caret = editor->draft.caret, place;

    if (action->motion)
        place = action->motion(&editor->draft, caret);
    else if (!editor_row_away(editor, action->rows, &place))
        return false;
    if (action->effect == MOVE || action->effect == SELECT) {
        editor->anchor = action->effect == MOVE        ? NO_ANCHOR
                         : editor->anchor == NO_ANCHOR ? caret
                                                       : editor->anchor;
        editor->draft.caret = place;
        editor->last_step = action->motion ? STEP_OTHER : STEP_VERTICAL;
        return true;
    }
    if (editor->anchor != NO_ANCHOR && editor->anchor != caret)
        place = editor->anchor;
    if (action->effect == KILL)
        kill_text(editor, MIN_OF(caret, place), MAX_OF(caret, place));
    else
        editor_change(editor, MIN_OF(caret, place), MAX_OF(caret, place), &(struct draft){0},
                      STEP_ERASE);
    return true;
}

static void type(struct editor *editor, uint32_t code)
{
    struct draft typed = {0};

    key_write_character(&typed.text, code);
    editor_put(editor, &typed, STEP_TYPE);
    draft_release(&typed);
}

bool editor_key(struct editor *editor, struct key key)
{
    if (key_is_text(key)) {
        type(editor, key.code);
        return true;
    }
    for (size_t i = 0; i < ARRAY_LEN(actions); i++)
        if (key_does(key, actions[i].name))
            return perform(editor, &actions[i]);
    if (key_does(key, "input_newline") && !(editor->options & EDITOR_ONE_LINE))
        editor_insert(editor, slice_of("\n"));
    else if (key_does(key, "input_delete_line"))
        kill_line(editor);
    else if (key_does(key, "input_yank") || key_does(key, "input_yank_older"))
        yank(editor, !key_does(key, "input_yank"));
    else if (key_does(key, "input_undo"))
        editor_travel(editor, &editor->done, &editor->undone);
    else if (key_does(key, "input_redo"))
        editor_travel(editor, &editor->undone, &editor->done);
    else
        return key_does(key, "input_paste_expand") && editor_expand_paste(editor);
    return true;
}
