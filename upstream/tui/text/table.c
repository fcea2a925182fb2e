/* Tables: columns as wide as their content, the widest squeezed and folded until the table fits.
 * Where even that leaves no room, each row becomes a list of headings and values. */
#include <cmark-gfm-core-extensions.h>

#include "tui/text/blocks.h"
#include "tui/text/wrap.h"

enum { GAP = 3, MIN_FOLDED_WIDTH = 6 };

struct table {
    VEC(struct lines) cells; /* row by row, the headings first */
    size_t columns;
    const uint8_t *alignments;
    int *widths;
};

static void read_cells(struct table *table, cmark_node *node, struct style style)
{
    for (cmark_node *row = cmark_node_first_child(node); row; row = cmark_node_next(row)) {
        cmark_node *cell = cmark_node_first_child(row);
        struct style own = style;

        own.attrs |= table->cells.len ? 0 : ATTR_BOLD;
        for (size_t i = 0; i < table->columns; i++, cell = cmark_node_next(cell)) {
            struct lines *lines = VEC_PUSH(table->cells);

            inlines_render(lines, cell, own);
            VEC_EACH (line, *lines)
                table->widths[i] = MAX_OF(table->widths[i], line->width);
        }
    }
}

static int capped_width(const struct table *table, int cap)
{
    int total = GAP * ((int)table->columns - 1);

    for (size_t i = 0; i < table->columns; i++)
        total += MIN_OF(table->widths[i], cap);
    return total;
}

static bool fit(struct table *table, int width)
{
    int cap = width;

    while (cap >= MIN_FOLDED_WIDTH && capped_width(table, cap) > width)
        cap--;
    for (size_t i = 0; i < table->columns; i++)
        table->widths[i] = MIN_OF(table->widths[i], cap);
    return cap >= MIN_FOLDED_WIDTH;
}

static void add_rule(struct lines *out, const struct table *table)
{
    struct line *row = lines_push(out);

    for (size_t i = 0; i < table->columns; i++) {
        line_str(row, STYLE(ROLE_BORDER), i ? "─┼─" : "");
        line_repeat(row, STYLE(ROLE_BORDER), "─", table->widths[i]);
    }
}

static void add_row(struct lines *out, const struct table *table, const struct lines *cells)
{
    struct lines *folded = xcalloc(table->columns, sizeof(*folded));
    size_t height = 0;

    for (size_t i = 0; i < table->columns; i++) {
        VEC_EACH (line, cells[i])
            wrap_line(&folded[i], line, &(struct wrap){table->widths[i]});
        height = MAX_OF(height, folded[i].len);
    }
    for (size_t level = 0; level < height; level++) {
        struct line *row = lines_push(out);

        for (size_t i = 0; i < table->columns; i++) {
            const struct line *text = level < folded[i].len ? &folded[i].at[level] : NULL;
            int spare = table->widths[i] - (text ? text->width : 0);
            int before = table->alignments[i] == 'r'   ? spare
                         : table->alignments[i] == 'c' ? spare / 2
                                                       : 0;

            line_str(row, STYLE(ROLE_BORDER), i ? " │ " : "");
            line_repeat(row, STYLE(ROLE_TEXT), " ", before);
            if (text)
                line_append(row, text);
            line_repeat(row, STYLE(ROLE_TEXT), " ", i + 1 < table->columns ? spare - before : 0);
        }
    }
    for (size_t i = 0; i < table->columns; i++)
        lines_release(&folded[i]);
    free(folded);
}

static void add_grid(struct lines *out, const struct table *table)
{
    bool folds = false;

    for (size_t i = table->columns; i < table->cells.len; i++)
        folds |= table->cells.at[i].len > 1 ||
                 table->cells.at[i].at[0].width > table->widths[i % table->columns];
    for (size_t i = 0; i < table->cells.len; i += table->columns) {
        if (i == table->columns || (i && folds))
            add_rule(out, table);
        add_row(out, table, &table->cells.at[i]);
    }
}

static void add_records(struct lines *out, const struct table *table, int width)
{
    struct line field = {0}, indent = {0};
    bool has_body = table->cells.len > table->columns;

    line_pad(&indent, STYLE(ROLE_TEXT, ATTR_FRAME), 2);
    for (size_t i = has_body ? table->columns : 0; i < table->cells.len; i++) {
        if (i > table->columns && i % table->columns == 0)
            lines_push(out);
        line_clear(&field);
        if (has_body) {
            line_append(&field, &table->cells.at[i % table->columns].at[0]);
            line_str(&field, STYLE(ROLE_MUTED), ":");
        }
        VEC_EACH (line, table->cells.at[i]) {
            line_str(&field, STYLE(ROLE_TEXT), field.width ? " " : "");
            line_append(&field, line);
        }
        wrap_line(out, &field, &(struct wrap){width, NULL, &indent});
    }
    line_release(&field);
    line_release(&indent);
}

void table_render(struct lines *out, cmark_node *node, int width, struct style style)
{
    struct table table = {.columns = cmark_gfm_extensions_get_table_columns(node),
                          .alignments = cmark_gfm_extensions_get_table_alignments(node)};

    if (!table.columns)
        return;
    table.widths = xcalloc(table.columns, sizeof(*table.widths));
    read_cells(&table, node, style);
    if (fit(&table, width))
        add_grid(out, &table);
    else
        add_records(out, &table, width);
    VEC_EACH (cell, table.cells)
        lines_release(cell);
    free(table.cells.at);
    free(table.widths);
}
