#include "tui/term/screen.h"

#include "tui/term/row.h"
#include "tui/term/terminal.h"
#include "tui/text/theme.h"

enum { MIN_SCROLLED_ROWS = 3 };

struct frame {
    struct lines rows;
    int columns;
    int cursor_row, cursor_column; /* the row is -1 while the cursor is hidden */
};

/* Two frames take turns, so that their rows keep their memory. */
static struct frame frames[2], *built = &frames[0], *shown = &frames[1];
static bool building;
static unsigned shown_generation; /* of the theme; 0 if what the terminal shows is unknown */

void screen_begin_sized(int rows, int columns)
{
    lines_truncate(&built->rows, rows);
    VEC_EACH (row, built->rows)
        line_clear(row);
    while (built->rows.len < (size_t)rows)
        lines_push(&built->rows);
    built->columns = columns;
    built->cursor_row = built->cursor_column = -1;
    building = true;
}

void screen_begin(void)
{
    screen_begin_sized(terminal_rows(), terminal_columns());
}

struct line *screen_row(int row)
{
    struct frame *frame = building ? built : shown;

    return row >= 0 && (size_t)row < frame->rows.len ? &frame->rows.at[row] : NULL;
}

/* Appends `width` cells of `line`, from its column `from`. */
static void add_cells(struct line *row, const struct line *line, int from, int width,
                      enum ground ground)
{
    static struct line piece;

    if (line && !from && line->width <= width && ground == GROUND_NONE) {
        int end = row->width + width;

        line_append(row, line);
        line_pad(row, STYLE(ROLE_TEXT), end);
        return;
    }
    line_clear(&piece);
    if (line && !from && line->width <= width)
        line_append(&piece, line);
    else if (line)
        line_append_part(&piece, line, from, from + width);
    line_pad(&piece, STYLE(ROLE_TEXT), width);
    line_underlay(&piece, ground);
    line_append(row, &piece);
}

void screen_put(int row, int column, int width, const struct line *line, enum ground ground)
{
    struct line *target = screen_row(row), under = {0};
    int from = MAX_OF(column, 0), to = MIN_OF(column + width, built->columns);

    if (!target || !building || from >= to)
        return;
    if (target->width > from) {
        under = *target;
        *target = (struct line){.joint = under.joint};
        line_append_part(target, &under, 0, from);
    }
    if (line && line->joint != JOINT_NEWLINE)
        target->joint = line->joint;
    line_pad(target, STYLE(ROLE_TEXT, ATTR_FRAME), from);
    add_cells(target, line, from - column, to - from, ground);
    line_append_part(target, &under, to, under.width);
    line_release(&under);
}

void screen_cursor(int row, int column)
{
    if (!screen_row(row))
        return;
    built->cursor_row = row;
    built->cursor_column = MAX_OF(MIN_OF(column, built->columns - 1), 0);
}

/* Rows that were `by` rows lower in the last frame. They lie above `end`, in either. */
struct scroll {
    int by, end, rows;
};

/* `first` is the first row that has changed. */
static struct scroll find_scroll(int first)
{
    const struct line *old = shown->rows.at, *new = built->rows.at;
    int count = (int)built->rows.len;
    struct scroll best = {0};

    for (int by = 1; count - first - by > best.rows && best.rows < count / 4 + MIN_SCROLLED_ROWS;
         by++) {
        struct scroll tried = {by};

        for (int i = first; i + by < count; i++)
            if (line_equal(&new[i], &old[i + by]) && !line_equal(&new[i], &old[i]))
                tried = (struct scroll){by, i + by + 1, tried.rows + 1};
        best = tried.rows > best.rows ? tried : best;
    }
    return best;
}

/* Lets the terminal move what has only moved up, as text does while it streams. Deleting lines,
 * unlike scrolling, puts nothing into any terminal's history. */
static void scroll_shown(struct buf *out)
{
    struct line *old = shown->rows.at;
    int first = 0, count = (int)built->rows.len;

    while (first < count && line_equal(&old[first], &built->rows.at[first]))
        first++;
    struct scroll scroll = find_scroll(first);

    if (scroll.rows < MIN_SCROLLED_ROWS)
        return;
    buf_printf(out, "\033[%d;%dr\033[%dH\033[%dM\033[r", first + 1, scroll.end, first + 1,
               scroll.by);
    for (int i = first; i < scroll.end; i++) {
        struct line gone = old[i];

        if (i + scroll.by < scroll.end) {
            old[i] = old[i + scroll.by];
            old[i + scroll.by] = gone;
        } else {
            line_clear(&old[i]);
        }
    }
}

void screen_render(struct buf *out)
{
    bool known = shown_generation == theme_generation() && shown->columns == built->columns &&
                 shown->rows.len == built->rows.len;
    bool changed = !known || shown->cursor_row != built->cursor_row ||
                   shown->cursor_column != built->cursor_column;
    size_t start = out->len;

    buf_add_str(out, FRAME_START);
    VEC_EACH (row, built->rows)
        line_pad(row, STYLE(ROLE_TEXT), built->columns);
    if (known)
        scroll_shown(out);
    for (size_t i = 0; i < built->rows.len; i++) {
        if (known && line_equal(&shown->rows.at[i], &built->rows.at[i]))
            continue;
        changed = true;
        buf_printf(out, "\033[%zuH", i + 1);
        row_paint(out, known ? &shown->rows.at[i] : NULL, &built->rows.at[i], built->columns);
    }
    if (built->cursor_row >= 0)
        buf_printf(out, "\033[%d;%dH" SHOW_CURSOR, built->cursor_row + 1, built->cursor_column + 1);
    buf_add_str(out, FRAME_END);
    if (!changed)
        buf_set_len(out, start);

    struct frame *spare = shown;
    shown = built;
    built = spare;
    building = false;
    shown_generation = theme_generation();
}

void screen_end(void)
{
    struct buf out = {0};

    screen_render(&out);
    terminal_write(buf_slice(&out));
    buf_release(&out);
}

void screen_invalidate(void)
{
    shown_generation = 0;
}

void screen_release(void)
{
    lines_release(&frames[0].rows);
    lines_release(&frames[1].rows);
    screen_invalidate();
}
