#include "base/text.h"
#include "tui/edit/state.h"

enum {
    UNDO_STEPS = 200,
    STACK_MAX_BYTES = 8 << 20,
    PASTE_SHOWN_LINES = 8,
    PASTE_SHOWN_BYTES = 1200,
};

struct editor *editor_new(unsigned options)
{
    struct editor *editor = xcalloc(1, sizeof(*editor));

    editor->options = options & EDITOR_MASKED ? options | EDITOR_ONE_LINE : options;
    editor->anchor = NO_ANCHOR;
    return editor;
}

static void stack_release(draft_stack *stack)
{
    VEC_EACH (draft, *stack)
        draft_release(draft);
    free(stack->at);
    *stack = (draft_stack){0};
}

void editor_free(struct editor *editor)
{
    if (!editor)
        return;
    draft_release(&editor->draft);
    stack_release(&editor->done);
    stack_release(&editor->undone);
    stack_release(&editor->kills);
    free(editor->rows.at);
    free(editor);
}

static size_t weight(const struct draft *draft)
{
    enum { MARK_BYTES = 256 << 10 }; /* a guess at what a paste or an image keeps alive */

    return draft->text.len + draft->marks.len * MARK_BYTES;
}

void stack_push(draft_stack *stack, struct draft *draft, size_t most)
{
    size_t bytes = 0;

    *VEC_PUSH(*stack) = *draft;
    *draft = (struct draft){0};
    VEC_EACH (each, *stack)
        bytes += weight(each);
    while (stack->len > most || (stack->len > 1 && bytes > STACK_MAX_BYTES)) {
        bytes -= weight(&stack->at[0]);
        draft_release(&stack->at[0]);
        VEC_REMOVE(*stack, 0);
    }
}

static void after_change(struct editor *editor, enum step step)
{
    editor->anchor = NO_ANCHOR;
    editor->last_step = step;
    editor->rows.len = 0;
}

void editor_change(struct editor *editor, size_t from, size_t to, const struct draft *with,
                   enum step step)
{
    /* Undo takes back a word, or a run of erased characters. */
    bool joins = step == editor->last_step &&
                 (step == STEP_ERASE || (step == STEP_TYPE && *buf_str(&with->text) != ' '));

    if (from == to && !with->text.len)
        return;
    if (!joins) {
        struct draft before = {.caret = editor->draft.caret};
        draft_add_part(&before, &editor->draft, 0, editor->draft.text.len);
        stack_push(&editor->done, &before, UNDO_STEPS);
    }
    stack_release(&editor->undone);
    draft_splice(&editor->draft, from, to, with);
    after_change(editor, step);
}

void editor_travel(struct editor *editor, draft_stack *from, draft_stack *to)
{
    if (!from->len)
        return;
    stack_push(to, &editor->draft, UNDO_STEPS);
    editor->draft = from->at[--from->len];
    after_change(editor, STEP_OTHER);
}

void editor_put(struct editor *editor, const struct draft *with, enum step step)
{
    size_t caret = editor->draft.caret,
           other = editor->anchor == NO_ANCHOR ? caret : editor->anchor;

    editor_change(editor, MIN_OF(caret, other), MAX_OF(caret, other), with, step);
}

static char line_end(const struct editor *editor)
{
    return editor->options & EDITOR_ONE_LINE ? ' ' : '\n';
}

void editor_replace(struct editor *editor, size_t from, size_t to, struct slice text)
{
    struct slice whole = buf_slice(&editor->draft.text);
    struct draft with = {0};

    to = utf8_boundary(whole, MIN_OF(to, whole.len));
    draft_add_text(&with, text, line_end(editor));
    editor_change(editor, utf8_boundary(whole, MIN_OF(from, to)), to, &with, STEP_OTHER);
    draft_release(&with);
}

void editor_insert(struct editor *editor, struct slice text)
{
    struct draft with = {0};

    draft_add_text(&with, text, line_end(editor));
    editor_put(editor, &with, STEP_OTHER);
    draft_release(&with);
}

void editor_set(struct editor *editor, const char *text)
{
    editor_replace(editor, 0, editor->draft.text.len, slice_of(text));
}

static void put_mark(struct editor *editor, const char *label, json *value, bool is_paste)
{
    struct draft with = {0};

    draft_add_mark(&with, slice_of(label), value, is_paste);
    editor_put(editor, &with, STEP_OTHER);
    draft_release(&with);
}

void editor_attach(struct editor *editor, const char *label, json *value)
{
    put_mark(editor, label, value, false);
}

bool editor_expand_paste(struct editor *editor)
{
    const struct mark *chosen = NULL;

    VEC_EACH (mark, editor->draft.marks)
        if (mark->payload->is_paste && (!chosen || mark->from <= editor->draft.caret))
            chosen = mark;
    if (chosen)
        editor_replace(editor, chosen->from, chosen->to,
                       slice_of(json_str(chosen->payload->value, NULL)));
    return chosen != NULL;
}

static bool was_just_pasted(const struct editor *editor, const char *text)
{
    const struct mark *mark = draft_mark_at(&editor->draft, editor->draft.caret - 1);

    return mark && mark->payload->is_paste && json_is(mark->payload->value, NULL, text);
}

void editor_paste(struct editor *editor, struct slice text)
{
    struct draft clean = {0};

    draft_add_text(&clean, editor->options & EDITOR_ONE_LINE ? slice_trim(text) : text,
                   line_end(editor));
    text = buf_slice(&clean.text);
    size_t lines = slice_count(text, '\n') + !slice_ends(text, "\n");

    if (editor->options & EDITOR_ONE_LINE ||
        (lines <= PASTE_SHOWN_LINES && text.len <= PASTE_SHOWN_BYTES)) {
        editor_put(editor, &clean, STEP_OTHER);
    } else if (was_just_pasted(editor, text.data)) {
        size_t caret = editor->draft.caret;
        editor_replace(editor, draft_previous(&editor->draft, caret), caret, text);
    } else {
        char *label = lines > 1 ? xasprintf("[Pasted %zu lines]", lines)
                                : xasprintf("[Pasted %zu characters]", utf8_count(text));
        put_mark(editor, label, json_slice(text), true);
        free(label);
    }
    draft_release(&clean);
}

const char *editor_text(const struct editor *editor)
{
    return buf_str(&editor->draft.text);
}

size_t editor_caret(const struct editor *editor)
{
    return editor->draft.caret;
}

char *editor_expanded(const struct editor *editor)
{
    struct slice text = buf_slice(&editor->draft.text);
    struct buf out = {0};
    size_t done = 0;

    VEC_EACH (mark, editor->draft.marks)
        if (mark->payload->is_paste) {
            buf_add_slice(&out, slice_part(text, done, mark->from));
            buf_add_str(&out, json_str(mark->payload->value, NULL));
            done = mark->to;
        }
    buf_add_slice(&out, slice_part(text, done, text.len));
    return buf_detach(&out);
}

json *editor_attachments(const struct editor *editor)
{
    json *list = json_array();

    VEC_EACH (mark, editor->draft.marks)
        if (!mark->payload->is_paste)
            json_append(list, json_copy(mark->payload->value));
    return list;
}

bool editor_has_paste(const struct editor *editor)
{
    VEC_EACH (mark, editor->draft.marks)
        if (mark->payload->is_paste)
            return true;
    return false;
}

json *editor_save(const struct editor *editor)
{
    return draft_to_json(&editor->draft);
}

void editor_restore(struct editor *editor, const json *draft)
{
    struct draft with = {0};

    draft_from_json(&with, draft, line_end(editor));
    editor_change(editor, 0, editor->draft.text.len, &with, STEP_OTHER);
    draft_release(&with);
}
