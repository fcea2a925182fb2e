/* The editor's rows. The last column is kept free of words, for the caret or a space. */
#include <limits.h>

#include "tui/edit/state.h"

static struct grapheme shown_at(const struct editor *editor, size_t at, int column)
{
    struct slice text = buf_slice(&editor->draft.text);
    struct grapheme shown = grapheme_shown(slice_part(text, at, text.len), column);

    if (editor->options & EDITOR_MASKED)
        shown.width = 1;
    return shown;
}

/* Where the row after the one at `at` starts; past the text if there is none. */
static size_t next_row(const struct editor *editor, size_t at, int width)
{
    const struct buf *text = &editor->draft.text;
    size_t best = 0;

    for (int column = 0; at < text->len && text->data[at] != '\n';) {
        struct grapheme shown = shown_at(editor, at, column);
        bool space = text->data[at] == ' ' || text->data[at] == '\t';

        if (column && column + shown.width > width - !space)
            return best && shown.width < 2 ? best : at;
        column += shown.width;
        at += shown.len;
        if (column >= width)
            return at;
        if (space || shown.width > 1)
            best = at;
    }
    return at + 1;
}

static void fold(struct editor *editor)
{
    bool folds = editor->width && !(editor->options & EDITOR_ONE_LINE);

    if (editor->rows.len)
        return;
    for (size_t at = 0; at <= editor->draft.text.len;
         at = next_row(editor, at, folds ? editor->width : INT_MAX))
        *VEC_PUSH(editor->rows) = at;
}

static size_t row_end(const struct editor *editor, size_t row)
{
    return row + 1 < editor->rows.len ? editor->rows.at[row + 1] : editor->draft.text.len;
}

static size_t find_caret(const struct editor *editor, int *column)
{
    size_t row = editor->rows.len - 1;

    while (editor->rows.at[row] > editor->draft.caret)
        row--;
    *column = 0;
    for (size_t at = editor->rows.at[row]; at < editor->draft.caret;) {
        struct grapheme shown = shown_at(editor, at, *column);
        *column += shown.width;
        at += shown.len;
    }
    return row;
}

static size_t place_in_row(const struct editor *editor, size_t row, int goal)
{
    size_t at = editor->rows.at[row], end = row_end(editor, row);
    bool is_last = row + 1 == editor->rows.len;

    for (int column = 0; at < end;) {
        struct grapheme shown = shown_at(editor, at, column);

        if ((column += shown.width) > goal || (at + shown.len >= end && !is_last))
            break;
        at += shown.len;
    }
    return at;
}

/* A mark that is folded over two rows must not hold the caret back. */
static size_t outside_marks(const struct editor *editor, size_t at, int direction)
{
    const struct mark *mark = draft_mark_at(&editor->draft, at);

    return !mark || mark->from == at ? at : direction < 0 ? mark->from : mark->to;
}

bool editor_row_away(struct editor *editor, int direction, size_t *place)
{
    int column;

    fold(editor);
    size_t row = find_caret(editor, &column) + direction;
    if (row >= editor->rows.len)
        return false;
    if (editor->last_step != STEP_VERTICAL)
        editor->goal_column = column;
    *place = outside_marks(editor, place_in_row(editor, row, editor->goal_column), direction);
    return true;
}

void editor_point(struct editor *editor, int row, int column)
{
    fold(editor);
    size_t chosen = MIN_OF(editor->top_row + MAX_OF(row, 0), editor->rows.len - 1);

    editor->draft.caret =
        outside_marks(editor, place_in_row(editor, chosen, editor->left_column + column), 1);
    editor->anchor = NO_ANCHOR;
    editor->last_step = STEP_OTHER;
}

static void draw_row(const struct editor *editor, size_t row, struct line *out)
{
    const struct draft *draft = &editor->draft;
    size_t other = editor->anchor == NO_ANCHOR ? draft->caret : editor->anchor;

    for (size_t at = editor->rows.at[row], len;
         at < row_end(editor, row) && draft->text.data[at] != '\n'; at += len) {
        bool selected = at >= MIN_OF(draft->caret, other) && at < MAX_OF(draft->caret, other);
        struct style style = {draft_mark_at(draft, at) ? ROLE_ACCENT : ROLE_TEXT, 0,
                              selected ? GROUND_SELECTED : GROUND_NONE};

        len = shown_at(editor, at, out->width).len;
        line_add(out, style,
                 editor->options & EDITOR_MASKED ? slice_of("•")
                                                 : (struct slice){draft->text.data + at, len});
    }
}

/* Where a window of `size` over `total` starts, moved from `first` only to show `wanted`. */
static size_t scrolled(size_t first, size_t wanted, size_t size, size_t total)
{
    first = MIN_OF(first, MIN_OF(wanted, total > size ? total - size : 0));
    return wanted >= first + size ? wanted + 1 - size : first;
}

void editor_layout(struct editor *editor, struct lines *out, struct editor_view *view)
{
    int width = MAX_OF(view->width, 1), column;
    size_t height = MAX_OF(view->max_rows, 1);
    struct line whole = {0};

    if (width != editor->width)
        editor->rows.len = 0;
    editor->width = width;
    fold(editor);
    size_t caret_row = find_caret(editor, &column);

    editor->top_row = scrolled(editor->top_row, caret_row, height, editor->rows.len);
    for (size_t row = editor->top_row; row < MIN_OF(editor->rows.len, editor->top_row + height);
         row++) {
        line_clear(&whole);
        draw_row(editor, row, &whole);
        if (editor->options & EDITOR_ONE_LINE)
            editor->left_column =
                (int)scrolled(editor->left_column, column, width, whole.width + 1);
        if (!editor->draft.text.len) {
            line_str(&whole, STYLE(ROLE_MUTED, ATTR_FRAME), view->placeholder);
            line_truncate(&whole, width);
        }
        line_append_part(lines_push(out), &whole, editor->left_column, editor->left_column + width);
    }
    view->caret_row = (int)(caret_row - editor->top_row);
    view->caret_column = MIN_OF(column - editor->left_column, width - 1);
    line_release(&whole);
}
