/* The live region is found by counting rows up from the cursor, so nothing is asked of the
 * terminal. After a resize the count assumes that it has folded our rows to its new width. Rows
 * that it pushed off the top cannot be erased then; they are remembered, and erased if it grows
 * again. */
#include "tui/term/scrollback.h"

#include "base/identity.h"
#include "tui/term/row.h"
#include "tui/term/terminal.h"
#include "tui/text/theme.h"
#include "tui/text/wrap.h"

static struct {
    struct lines queued, shown;
    VEC(int) stranded; /* the widths of the rows pushed off the top */
    int rows, columns;
    int row, column; /* where the cursor is in the live region */
    bool cursor_shown;
    unsigned generation;
} region;

void scrollback_commit(const struct line *line)
{
    line_append(lines_push(&region.queued), line);
}

static void move_to_row(struct buf *out, int row)
{
    if (row < region.row)
        buf_printf(out, "\033[%dA", region.row - row);
    else /* line feeds, which scroll where they must */
        buf_add_repeat(out, '\n', row - region.row);
    region.row = row;
}

/* In two parts: some terminals take an erase from the top left corner for a cleared screen, and
 * copy what it held to their history. */
static void erase_down(struct buf *out)
{
    buf_add_str(out, "\r\033[K\033[C\033[J\r");
}

static void erase_region(struct buf *out)
{
    move_to_row(out, 0);
    erase_down(out);
    lines_truncate(&region.shown, 0);
    region.column = 0;
}

static int folded_height(int width, int columns)
{
    return width <= columns || env_get("XTERM_VERSION") ? 1 : (width + columns - 1) / columns;
}

static void account_for_resize(int rows, int columns)
{
    int above = folded_height(region.column + 1, columns) - 1;

    for (int i = 0; i < region.row; i++)
        *VEC_PUSH(region.stranded) = row_inked_width(&region.shown.at[i]);
    while (region.stranded.len && above < rows - 1) {
        int *width = &region.stranded.at[region.stranded.len - 1];
        int height = folded_height(*width, columns), reached = MIN_OF(height, rows - 1 - above);

        above += reached;
        *width = (height - reached) * columns;
        region.stranded.len -= reached == height;
    }
    region.row = above;
}

static void print_queued(struct buf *out, int columns)
{
    struct lines folded = {0};

    VEC_EACH (line, region.queued)
        wrap_line(&folded, line, &(struct wrap){columns, .anywhere = true});
    VEC_EACH (line, folded) {
        row_paint(out, NULL, line, columns);
        buf_add_str(out, "\r\n");
    }
    lines_release(&folded);
    lines_release(&region.queued);
    region.stranded.len = 0;
}

static void paint_live(struct buf *out, const struct line *live, size_t count, int columns)
{
    for (size_t i = 0; i < count; i++) {
        struct line wanted = {0};
        bool is_new = i == region.shown.len;
        struct line *shown = is_new ? lines_push(&region.shown) : &region.shown.at[i];

        line_append_part(&wanted, &live[i], 0, columns);
        if (is_new || !line_equal(shown, &wanted)) {
            move_to_row(out, (int)i);
            row_paint(out, is_new ? NULL : shown, &wanted, columns);
        }
        line_release(shown);
        *shown = wanted;
    }
    if (count < region.shown.len) {
        move_to_row(out, (int)count);
        erase_down(out);
        lines_truncate(&region.shown, count);
    }
}

void scrollback_render(struct buf *out, const struct lines *live, int cursor_row, int cursor_column,
                       int rows, int columns)
{
    size_t start = out->len, count = MIN_OF(live->len, (size_t)rows), skipped = live->len - count;
    bool resized = region.rows && (rows != region.rows || columns != region.columns);

    buf_add_str(out, FRAME_START);
    size_t unchanged = out->len;
    if (resized)
        account_for_resize(rows, columns);
    if (resized || region.queued.len || region.generation != theme_generation())
        erase_region(out);
    if (region.queued.len)
        print_queued(out, columns);
    paint_live(out, count ? live->at + skipped : NULL, count, columns);

    int row = cursor_row - (int)skipped;
    bool visible = row >= 0 && (size_t)row < count;
    int column = visible ? MAX_OF(MIN_OF(cursor_column, columns - 1), 0) : 0;

    move_to_row(out, visible ? row : 0);
    bool changed =
        out->len > unchanged || column != region.column || visible != region.cursor_shown;
    buf_printf(out, "\033[%dG%s" FRAME_END, column + 1, visible ? SHOW_CURSOR : "");
    if (!changed)
        buf_set_len(out, start);
    region.column = column;
    region.cursor_shown = visible;
    region.rows = rows;
    region.columns = columns;
    region.generation = theme_generation();
}

void scrollback_paint(const struct lines *live, int cursor_row, int cursor_column)
{
    struct buf out = {0};

    if (!terminal_is_ours())
        return;
    scrollback_render(&out, live, cursor_row, cursor_column, terminal_rows(), terminal_columns());
    terminal_write(buf_slice(&out));
    buf_release(&out);
}

void scrollback_leave(struct buf *out)
{
    if (region.shown.len)
        erase_region(out);
    region.stranded.len = 0;
    region.rows = 0;
}

void scrollback_release(void)
{
    lines_release(&region.queued);
    lines_release(&region.shown);
    free(region.stranded.at);
    memset(&region, 0, sizeof(region));
}
