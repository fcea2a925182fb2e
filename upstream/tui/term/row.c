#include "tui/term/row.h"

#include "base/text.h"
#include "tui/text/theme.h"

enum { MAX_BRIDGE = 4 }; /* unchanged cells that cost less to write than to jump over */

struct cell {
    const char *text, *link;
    uint8_t len; /* 0 for the right half of a wide character */
    uint8_t width;
    struct style style;
};

struct pen {
    struct buf *out;
    int column; /* -1 if unknown */
    bool styled;
    struct style style;
    const char *link;
};

static const struct cell blank = {" ", NULL, 1, 1};

/* Returns whether the row has a grapheme that the terminal may draw at another width. */
static bool spread(struct cell *cells, const struct line *line, int columns)
{
    bool disputed = false;
    int end = 0;

    for (struct line_step step = {0};
         line && line_next(line, &step) && step.column + step.width <= columns;) {
        const struct span *span = &line->spans.at[step.span];
        struct slice text = {line->text.data + step.at, step.len};

        cells[end++] = (struct cell){text.data, span->link ? line_span_link(line, span) : NULL,
                                     step.len, step.width, span->style};
        if (step.width > 1)
            cells[end++] = (struct cell){"", .style = span->style};
        disputed |= step.len > 1 && grapheme_is_disputed(text);
    }
    while (end < columns)
        cells[end++] = blank;
    return disputed;
}

static bool same_cell(const struct cell *a, const struct cell *b)
{
    return a->len == b->len && *a->text == *b->text && style_equal(a->style, b->style) &&
           (a->len < 2 || memcmp(a->text, b->text, a->len) == 0) &&
           (a->link == b->link || str_is(a->link, b->link));
}

static void move_to(struct pen *pen, int column)
{
    if (pen->column == column)
        return;
    if (column)
        buf_printf(pen->out, "\033[%dG", column + 1);
    else
        buf_add_char(pen->out, '\r');
    pen->column = column;
}

static void set_link(struct pen *pen, const char *link)
{
    if (link != pen->link && !str_is(link, pen->link))
        buf_printf(pen->out, "\033]8;;%s\033\\", link ? link : "");
    pen->link = link;
}

static void lift(struct pen *pen)
{
    set_link(pen, NULL);
    if (pen->styled)
        buf_add_str(pen->out, "\033[m");
    pen->styled = false;
}

static void write_cell(struct pen *pen, const struct cell *cell, int column)
{
    bool disputed = cell->len > 1 && grapheme_is_disputed((struct slice){cell->text, cell->len});

    move_to(pen, column);
    if (!pen->styled || !style_equal(pen->style, cell->style))
        theme_write_style(pen->out, cell->style);
    pen->styled = true;
    pen->style = cell->style;
    set_link(pen, cell->link);
    if (disputed && cell->width > 1) /* fills both cells, should the terminal use only one */
        buf_printf(pen->out, "  \033[%dG", column + 1);
    buf_add(pen->out, cell->text, cell->len);
    pen->column = disputed ? -1 : column + cell->width;
}

static void erase_from(struct pen *pen, int column)
{
    lift(pen);
    move_to(pen, column);
    buf_add_str(pen->out, "\033[K");
}

int row_inked_width(const struct line *line)
{
    size_t end = line->text.len;

    for (size_t i = line->spans.len; i-- > 0 && theme_is_blank(line->spans.at[i].style);) {
        size_t start = i ? line->spans.at[i - 1].end : 0;

        while (end > start && line->text.data[end - 1] == ' ')
            end--;
        if (end > start)
            break;
    }
    return line->width - (int)(line->text.len - end);
}

static bool changes_soon(const struct cell *old, const struct cell *new, int from, int end)
{
    for (int column = from; column < MIN_OF(end, from + MAX_BRIDGE); column++)
        if (!same_cell(&old[column], &new[column]))
            return true;
    return false;
}

void row_paint(struct buf *out, const struct line *shown, const struct line *wanted, int columns)
{
    struct cell *old = xmalloc(sizeof(*old) * columns * 2), *new = old + columns;
    struct pen pen = {out, -1};
    int inked = MIN_OF(row_inked_width(wanted), columns);
    bool old_disputed = spread(old, shown, columns), new_disputed = spread(new, wanted, columns);
    bool whole = !shown || old_disputed || new_disputed;

    if (whole)
        erase_from(&pen, 0);
    for (int column = 0; column < inked; column++)
        if (new[column].len && (whole || !same_cell(&old[column], &new[column]) ||
                                (pen.column == column && changes_soon(old, new, column, inked))))
            write_cell(&pen, &new[column], column);
    if (inked < columns && (whole ? new_disputed : row_inked_width(shown) > inked))
        erase_from(&pen, inked);
    lift(&pen);
    free(old);
}
