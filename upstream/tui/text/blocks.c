#include "tui/text/blocks.h"

#include <cmark-gfm-core-extensions.h>
#include <ctype.h>

#include "base/text.h"
#include "tui/text/wrap.h"

enum { MAX_DEPTH = 24, MIN_INNER_WIDTH = 8, CODE_MARGIN = 2 };

/* Where the blocks of one container go. */
struct box {
    struct lines *rows;
    int width;
    struct style style;
    int depth, list_depth;
};

static void add_blocks(struct box box, cmark_node *parent, bool tight);

/* Moves rows into a box behind a prefix, or without it where that would leave no room. */
static void add_behind(struct box box, struct lines *inner, const struct line *first,
                       const struct line *rest)
{
    if (!inner->len)
        lines_push(inner);
    VEC_EACH (row, *inner) {
        const struct line *prefix = row == inner->at ? first : rest;
        struct line *whole = lines_push(box.rows);

        if (prefix->width + row->width <= box.width)
            line_append(whole, prefix);
        line_append(whole, row);
        whole->joint = row->joint;
    }
    lines_release(inner);
}

static struct box inner_box(struct box box, struct lines *rows, int margin)
{
    box.rows = rows;
    box.width -= box.width - margin >= MIN_INNER_WIDTH ? margin : 0;
    box.depth++;
    return box;
}

static void add_code_line(struct box box, struct highlighter *highlighter, struct slice code)
{
    struct line line = {0}, margin = {0};
    size_t first = box.rows->len;

    line_pad(&margin, STYLE(ROLE_TEXT, ATTR_FRAME), CODE_MARGIN);
    highlight_line(highlighter, &line, code);
    wrap_line(box.rows, &line, &(struct wrap){box.width, &margin, &margin, true});
    for (size_t i = first; i < box.rows->len; i++) {
        line_pad(&box.rows->at[i], STYLE(ROLE_TEXT, ATTR_FRAME), box.width);
        line_underlay(&box.rows->at[i], GROUND_PANEL);
    }
    line_release(&line);
    line_release(&margin);
}

struct highlighter blocks_highlighter(struct slice info)
{
    size_t len = 0;

    info = slice_trim(info);
    while (len < info.len && !isspace((unsigned char)info.data[len]) &&
           !strchr(",:{", info.data[len]))
        len++;
    char *name = xstrndup(info.data, len);
    struct highlighter highlighter = highlighter_for(name);

    free(name);
    return highlighter;
}

static void add_code(struct box box, cmark_node *node)
{
    struct highlighter highlighter = blocks_highlighter(slice_of(cmark_node_get_fence_info(node)));

    for (struct slice rest = slice_of(cmark_node_get_literal(node)), line;
         slice_line(&rest, &line);)
        add_code_line(box, &highlighter, line);
}

static void add_text(struct box box, cmark_node *node)
{
    struct lines lines = {0};
    int level = cmark_node_get_heading_level(node);

    if (level && level <= 2 && box.style.role == ROLE_TEXT)
        box.style.role = ROLE_HEADING;
    box.style.attrs |= level ? ATTR_BOLD : 0;
    inlines_render(&lines, node, box.style);
    VEC_EACH (line, lines)
        wrap_line(box.rows, line, &(struct wrap){box.width});
    lines_release(&lines);
}

static void add_quote(struct box box, cmark_node *node)
{
    struct lines rows = {0};
    struct line bar = {0};

    line_str(&bar, STYLE(ROLE_BORDER, ATTR_FRAME), "│ ");
    box.style.role = ROLE_QUOTE;
    add_blocks(inner_box(box, &rows, bar.width), node, false);
    add_behind(box, &rows, &bar, &bar);
    line_release(&bar);
}

/* `number` is negative in a bulleted list. */
static void add_item(struct box box, cmark_node *item, int number, bool tight)
{
    bool is_task = str_is(cmark_node_get_type_string(item), "tasklist");
    struct line marker = {0}, indent = {0};
    struct lines rows = {0};

    if (number >= 0)
        line_printf(&marker, STYLE(ROLE_BULLET), "%d. ", number);
    else if (!is_task)
        line_str(&marker, STYLE(ROLE_BULLET), box.list_depth ? "◦ " : "• ");
    if (is_task && cmark_gfm_extensions_get_tasklist_item_checked(item))
        line_str(&marker, STYLE(ROLE_SUCCESS), "✓ ");
    else if (is_task)
        line_str(&marker, STYLE(ROLE_BULLET), "○ ");
    line_pad(&indent, STYLE(ROLE_TEXT, ATTR_FRAME), marker.width);
    box.list_depth++;
    add_blocks(inner_box(box, &rows, marker.width), item, tight);
    add_behind(box, &rows, &marker, &indent);
    line_release(&marker);
    line_release(&indent);
}

static bool is_ordered(cmark_node *node)
{
    return cmark_node_get_list_type(node) == CMARK_ORDERED_LIST;
}

static void add_list(struct box box, cmark_node *list)
{
    int number = is_ordered(list) ? cmark_node_get_list_start(list) : -1;
    bool tight = cmark_node_get_list_tight(list);

    for (cmark_node *item = cmark_node_first_child(list); item; item = cmark_node_next(item)) {
        if (!tight && cmark_node_previous(item))
            lines_push(box.rows);
        add_item(box, item, number < 0 ? number : number++, tight);
    }
}

static void add_block(struct box box, cmark_node *node)
{
    cmark_node_type type = cmark_node_get_type(node);

    if (box.depth > MAX_DEPTH)
        line_str(lines_push(box.rows), STYLE(ROLE_MUTED), "…");
    else if (type == CMARK_NODE_LIST)
        add_list(box, node);
    else if (type == CMARK_NODE_BLOCK_QUOTE)
        add_quote(box, node);
    else if (type == CMARK_NODE_CODE_BLOCK)
        add_code(box, node);
    else if (type == CMARK_NODE_THEMATIC_BREAK)
        line_repeat(lines_push(box.rows), STYLE(ROLE_BORDER), "─", box.width);
    else if (type == CMARK_NODE_HTML_BLOCK)
        wrap_text(box.rows, box.style, slice_of(cmark_node_get_literal(node)),
                  &(struct wrap){box.width});
    else if (str_is(cmark_node_get_type_string(node), "table"))
        table_render(box.rows, node, box.width, box.style);
    else
        add_text(box, node);
}

/* A list stays with the line that leads into it. */
static bool hangs_on(cmark_node *previous, cmark_node *node)
{
    return cmark_node_get_type(node) == CMARK_NODE_LIST &&
           cmark_node_get_type(previous) == CMARK_NODE_PARAGRAPH &&
           cmark_node_get_start_line(node) == cmark_node_get_end_line(previous) + 1;
}

static void add_blocks(struct box box, cmark_node *parent, bool tight)
{
    for (cmark_node *node = cmark_node_first_child(parent); node; node = cmark_node_next(node)) {
        if (!tight && cmark_node_previous(node) && !hangs_on(cmark_node_previous(node), node))
            lines_push(box.rows);
        add_block(box, node);
    }
}

static cmark_node *parse(struct slice text)
{
    static const char *const extensions[] = {"table", "strikethrough", "autolink", "tasklist"};
    cmark_parser *parser =
        cmark_parser_new(CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE | CMARK_OPT_VALIDATE_UTF8);

    cmark_gfm_core_extensions_ensure_registered();
    for (size_t i = 0; i < ARRAY_LEN(extensions); i++)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(extensions[i]));
    cmark_parser_feed(parser, text.data, text.len);
    cmark_node *document = cmark_parser_finish(parser);

    cmark_parser_free(parser);
    return document;
}

/* Rows go to `indented` first if the page has an indent. */
static struct box open_page(const struct page *page, struct lines *indented)
{
    struct box box = {page->rows, page->width, page->base, .list_depth = page->indent > 0};

    return page->indent ? inner_box(box, indented, page->indent) : box;
}

static void close_page(const struct page *page, struct lines *indented)
{
    struct line indent = {0};

    if (!indented->len)
        return;
    line_pad(&indent, STYLE(ROLE_TEXT, ATTR_FRAME), page->indent);
    add_behind((struct box){page->rows, page->width}, indented, &indent, &indent);
    line_release(&indent);
}

void blocks_add_code(const struct page *page, struct highlighter *highlighter, struct slice code)
{
    struct lines indented = {0};

    add_code_line(open_page(page, &indented), highlighter, code);
    close_page(page, &indented);
}

void blocks_render(struct page *page, struct slice text)
{
    cmark_node *document = parse(text);
    cmark_node *first = cmark_node_first_child(document), *last = cmark_node_last_child(document);
    struct lines indented = {0};

    /* Only "1." again and again is counted up: any other number may be meant. */
    if (!page->indent && page->next_number && is_ordered(first) &&
        cmark_node_get_list_start(first) == 1)
        cmark_node_set_list_start(first, page->next_number);
    add_blocks(open_page(page, &indented), document, false);
    close_page(page, &indented);
    if (!page->indent) {
        page->next_number = is_ordered(last) ? cmark_node_get_list_start(last) : 0;
        for (cmark_node *item = is_ordered(last) ? cmark_node_first_child(last) : NULL; item;
             item = cmark_node_next(item))
            page->next_number++;
    }
    cmark_node_free(document);
}
