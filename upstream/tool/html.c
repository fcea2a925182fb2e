/* White space and opening marks are owed rather than written, and paid when text comes, so an
 * element without text leaves nothing. */
#include "tool/html_parse.h"

#include "base/net.h"
#include "base/text.h"

enum { MAX_DEPTH = 200, MAX_INDENT = 60, MAX_URL_BYTES = 2000, MAX_TEXT_BYTES = 16 << 20 };

struct writer {
    struct buf *out;
    char *base;
    bool plain;
    struct buf indent; /* what starts each line */
    struct buf marks;  /* owed before the next text */
    size_t bullet;     /* how much of the indent's end an owed list mark stands in for */
    int breaks;        /* line ends owed */
    bool space;
    int one_line; /* inside a link, a heading or a cell */
    int in_cell, in_list;
    int depth;
};

static void write_node(struct writer *writer, const GumboNode *node);

static bool is_element(const GumboNode *node)
{
    return node->type == GUMBO_NODE_ELEMENT;
}

static bool is_text(const GumboNode *node)
{
    return node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE ||
           node->type == GUMBO_NODE_CDATA;
}

static bool has_tag(const GumboNode *node, GumboTag tag)
{
    return is_element(node) && node->v.element.tag == tag;
}

static const char *attribute(const GumboNode *node, const char *name)
{
    const GumboAttribute *found =
        is_element(node) ? gumbo_get_attribute(&node->v.element.attributes, name) : NULL;

    return found ? found->value : NULL;
}

static const GumboNode *child(const GumboNode *node, size_t index)
{
    return is_element(node) && index < node->v.element.children.length
               ? node->v.element.children.data[index]
               : NULL;
}

static bool is_unseen(const GumboNode *node)
{
    static const GumboTag tags[] = {GUMBO_TAG_HEAD,   GUMBO_TAG_SCRIPT,   GUMBO_TAG_STYLE,
                                    GUMBO_TAG_SVG,    GUMBO_TAG_NOSCRIPT, GUMBO_TAG_IFRAME,
                                    GUMBO_TAG_SELECT, GUMBO_TAG_CANVAS};

    for (size_t i = 0; i < ARRAY_LEN(tags); i++)
        if (has_tag(node, tags[i]))
            return true;
    return attribute(node, "hidden") || str_is(attribute(node, "aria-hidden"), "true");
}

/* The node after `node` in document order, below `top`. */
static const GumboNode *next_node(const GumboNode *node, const GumboNode *top, bool enter)
{
    if (enter && child(node, 0))
        return child(node, 0);
    for (; node != top; node = node->parent)
        if (child(node->parent, node->index_within_parent + 1))
            return child(node->parent, node->index_within_parent + 1);
    return NULL;
}

static const GumboNode *find_tag(const GumboNode *top, GumboTag tag)
{
    const GumboNode *node = top;

    while (node && !has_tag(node, tag))
        node = next_node(node, top, true);
    return node;
}

static const GumboNode *find_main(const GumboNode *root)
{
    const GumboNode *node = root;

    while (node && !has_tag(node, GUMBO_TAG_MAIN) && !str_is(attribute(node, "role"), "main"))
        node = next_node(node, root, !is_unseen(node));
    return node;
}

static char *text_below(const GumboNode *top)
{
    struct buf text = {0};

    for (const GumboNode *node = top; node; node = next_node(node, top, !is_unseen(node)))
        buf_add_str(&text, is_text(node)                 ? node->v.text.text
                           : has_tag(node, GUMBO_TAG_BR) ? "\n"
                                                         : NULL);
    return buf_detach(&text);
}

static void owe_breaks(struct writer *writer, int count)
{
    if (writer->one_line)
        writer->space = true;
    else if (!writer->bullet)
        writer->breaks = MAX_OF(writer->breaks, writer->in_list ? 1 : count);
}

static void put(struct writer *writer, struct slice text)
{
    struct buf *out = writer->out;

    if (writer->breaks || !out->len) {
        buf_add_repeat(out, '\n', out->len ? writer->breaks : 0);
        buf_add(out, buf_str(&writer->indent),
                MIN_OF(writer->indent.len - writer->bullet, MAX_INDENT));
    } else if (writer->space && !slice_ends(buf_slice(out), " ")) {
        buf_add_char(out, ' ');
    }
    buf_add_slice(out, buf_slice(&writer->marks));
    buf_add_slice(out, text);
    buf_set_len(&writer->marks, 0);
    writer->bullet = 0;
    writer->breaks = 0;
    writer->space = false;
}

static void write_words(struct writer *writer, const char *text)
{
    while (*text) {
        size_t len = strcspn(text, writer->in_cell ? " \t\r\n\f|" : " \t\r\n\f");

        if (len)
            put(writer, (struct slice){text, len});
        else if (*text == '|')
            put(writer, slice_of("\\|"));
        else
            writer->space = true;
        text += MAX_OF(len, 1);
    }
}

static void write_children(struct writer *writer, const GumboNode *node)
{
    for (size_t i = 0; child(node, i); i++)
        write_node(writer, child(node, i));
}

/* Writes the element's children, or else `text`, between two marks. */
static void write_marked(struct writer *writer, const GumboNode *node, const char *text,
                         const char *opening, const char *closing)
{
    size_t owed = writer->marks.len, written = writer->out->len;

    buf_add_str(&writer->marks, writer->plain ? NULL : opening);
    writer->one_line++;
    if (text)
        write_words(writer, text);
    else
        write_children(writer, node);
    writer->one_line--;
    if (writer->out->len == written)
        buf_set_len(&writer->marks, owed);
    else if (!writer->plain)
        buf_add_str(writer->out, closing);
}

/* "](URL)", or NULL for a target that a model could not fetch. */
static char *link_end(const struct writer *writer, const char *target)
{
    if (writer->plain || str_blank(target) || *target == '#' || strlen(target) > MAX_URL_BYTES)
        return NULL;
    char *url = url_resolve(writer->base, target), *end = url ? xasprintf("](%s)", url) : NULL;

    free(url);
    return end;
}

static void write_link(struct writer *writer, const GumboNode *node)
{
    char *end = link_end(writer, attribute(node, "href"));

    if (end)
        write_marked(writer, node, NULL, "[", end);
    else
        write_children(writer, node);
    free(end);
}

static void write_image(struct writer *writer, const GumboNode *node)
{
    const char *alt = attribute(node, "alt");
    char *end = link_end(writer, attribute(node, "src"));

    write_marked(writer, node, alt ? alt : "", end ? "![" : "", end);
    free(end);
}

/* A run of at least `least` backticks that `text` does not hold. */
static char *fence_for(const char *text, size_t least)
{
    struct buf fence = {0};

    text_fence(&fence, text, least);
    return buf_detach(&fence);
}

static void write_code(struct writer *writer, const GumboNode *node)
{
    char *text = text_below(node), *fence = fence_for(text, 1);
    char *opening = xasprintf("%s%s", fence, fence[1] ? " " : "");
    char *closing = xasprintf("%s%s", fence[1] ? " " : "", fence);

    write_marked(writer, node, text, opening, closing);
    free(closing);
    free(opening);
    free(fence);
    free(text);
}

static struct slice language_of(const GumboNode *pre)
{
    const GumboNode *code = find_tag(pre, GUMBO_TAG_CODE);
    const char *classes = attribute(code ? code : pre, "class");
    const char *at = classes ? strstr(classes, "language-") : NULL;

    at = at ? at + strlen("language-") : "";
    return (struct slice){at, strcspn(at, " \t\n`")};
}

static void write_pre(struct writer *writer, const GumboNode *node)
{
    char *text = text_below(node), *fence = fence_for(text, 3);
    struct slice rest = slice_of(text), line;

    owe_breaks(writer, 2);
    if (!writer->plain) {
        put(writer, slice_of(fence));
        buf_add_slice(writer->out, language_of(node));
        writer->breaks = 1;
    }
    for (; slice_line(&rest, &line) && writer->out->len < MAX_TEXT_BYTES; writer->breaks = 1)
        put(writer, line);
    if (!writer->plain)
        put(writer, slice_of(fence));
    owe_breaks(writer, 2);
    free(fence);
    free(text);
}

static void write_item(struct writer *writer, const GumboNode *node, const char *mark)
{
    size_t indent = writer->indent.len, owed = writer->marks.len, bullet = writer->bullet;
    size_t written = writer->out->len;

    owe_breaks(writer, 1);
    buf_add_str(&writer->marks, mark);
    buf_add_repeat(&writer->indent, ' ', strlen(mark));
    writer->bullet += strlen(mark);
    write_node(writer, node);
    buf_set_len(&writer->indent, indent);
    if (writer->out->len == written) {
        buf_set_len(&writer->marks, owed);
        writer->bullet = bullet;
    }
}

static void write_list(struct writer *writer, const GumboNode *node)
{
    int64_t number;

    if (!str_to_int(attribute(node, "start"), &number) || number > INT32_MAX)
        number = 1;
    owe_breaks(writer, 2);
    writer->in_list++;
    for (size_t i = 0; child(node, i); i++) {
        if (!has_tag(child(node, i), GUMBO_TAG_LI) || writer->one_line) {
            write_node(writer, child(node, i));
            continue;
        }
        char *mark = has_tag(node, GUMBO_TAG_OL) ? xasprintf("%lld. ", (long long)number++) : NULL;

        write_item(writer, child(node, i), mark ? mark : "- ");
        free(mark);
    }
    writer->in_list--;
    owe_breaks(writer, 2);
}

static void write_quote(struct writer *writer, const GumboNode *node)
{
    size_t indent = writer->indent.len;

    owe_breaks(writer, 2);
    buf_add_str(&writer->indent, writer->plain || writer->bullet ? NULL : "> ");
    write_children(writer, node);
    buf_set_len(&writer->indent, indent);
    owe_breaks(writer, 2);
}

static size_t write_row(struct writer *writer, const GumboNode *row)
{
    size_t cells = 0;

    owe_breaks(writer, 1);
    put(writer, slice_of("|"));
    writer->one_line++;
    writer->in_cell++;
    for (size_t i = 0; child(row, i); i++) {
        if (!is_element(child(row, i)))
            continue;
        writer->space = true;
        write_node(writer, child(row, i));
        writer->space = true;
        put(writer, slice_of("|"));
        cells++;
    }
    writer->one_line--;
    writer->in_cell--;
    return cells;
}

/* A table that holds another, or a block of code, is a page's layout and not data. */
static bool is_layout(const GumboNode *table)
{
    for (const GumboNode *node = child(table, 0); node; node = next_node(node, table, true))
        if (has_tag(node, GUMBO_TAG_TABLE) || has_tag(node, GUMBO_TAG_PRE))
            return true;
    return false;
}

static void write_table(struct writer *writer, const GumboNode *table)
{
    bool first = true, enter = true;

    owe_breaks(writer, 2);
    for (const GumboNode *node = table; node; node = next_node(node, table, enter)) {
        enter = !has_tag(node, GUMBO_TAG_TR) && !has_tag(node, GUMBO_TAG_CAPTION);
        if (has_tag(node, GUMBO_TAG_CAPTION))
            write_node(writer, node);
        if (!has_tag(node, GUMBO_TAG_TR) || is_unseen(node))
            continue;
        size_t cells = write_row(writer, node);

        if (first && !writer->plain) {
            owe_breaks(writer, 1);
            put(writer, slice_of("|"));
            while (cells--)
                buf_add_str(writer->out, " --- |");
        }
        first = false;
    }
    owe_breaks(writer, 2);
}

/* How many line ends set an element off. */
static int breaks_around(GumboTag tag)
{
    switch (tag) {
    case GUMBO_TAG_P:
    case GUMBO_TAG_ARTICLE:
    case GUMBO_TAG_SECTION:
    case GUMBO_TAG_FIGURE:
    case GUMBO_TAG_DL:
    case GUMBO_TAG_HR:
    case GUMBO_TAG_TABLE:
        return 2;
    case GUMBO_TAG_DIV:
    case GUMBO_TAG_BR:
    case GUMBO_TAG_LI:
    case GUMBO_TAG_DT:
    case GUMBO_TAG_DD:
    case GUMBO_TAG_TR:
    case GUMBO_TAG_TD:
    case GUMBO_TAG_TH:
    case GUMBO_TAG_HEADER:
    case GUMBO_TAG_FOOTER:
    case GUMBO_TAG_NAV:
    case GUMBO_TAG_ASIDE:
    case GUMBO_TAG_FORM:
    case GUMBO_TAG_DETAILS:
    case GUMBO_TAG_SUMMARY:
    case GUMBO_TAG_FIGCAPTION:
        return 1;
    default:
        return 0;
    }
}

static void write_element(struct writer *writer, const GumboNode *node)
{
    GumboTag tag = node->v.element.tag;

    if (tag >= GUMBO_TAG_H1 && tag <= GUMBO_TAG_H6) {
        owe_breaks(writer, 2);
        write_marked(writer, node, NULL, writer->one_line ? "" : &"###### "[GUMBO_TAG_H6 - tag],
                     "");
        owe_breaks(writer, 2);
    } else if (tag == GUMBO_TAG_A) {
        write_link(writer, node);
    } else if (tag == GUMBO_TAG_IMG) {
        write_image(writer, node);
    } else if (tag == GUMBO_TAG_STRONG || tag == GUMBO_TAG_B) {
        write_marked(writer, node, NULL, "**", "**");
    } else if (tag == GUMBO_TAG_EM || tag == GUMBO_TAG_I) {
        write_marked(writer, node, NULL, "*", "*");
    } else if (tag == GUMBO_TAG_DEL || tag == GUMBO_TAG_S) {
        write_marked(writer, node, NULL, "~~", "~~");
    } else if (tag == GUMBO_TAG_PRE && !writer->one_line) {
        write_pre(writer, node);
    } else if (tag == GUMBO_TAG_CODE || tag == GUMBO_TAG_PRE) {
        write_code(writer, node);
    } else if (tag == GUMBO_TAG_UL || tag == GUMBO_TAG_OL) {
        write_list(writer, node);
    } else if (tag == GUMBO_TAG_BLOCKQUOTE) {
        write_quote(writer, node);
    } else if (tag == GUMBO_TAG_TABLE && !writer->one_line && !is_layout(node)) {
        write_table(writer, node);
    } else if (breaks_around(tag)) {
        owe_breaks(writer, breaks_around(tag));
        write_children(writer, node);
        owe_breaks(writer, breaks_around(tag));
    } else {
        write_children(writer, node);
    }
}

static void write_node(struct writer *writer, const GumboNode *node)
{
    if (is_text(node))
        write_words(writer, node->v.text.text);
    if (!is_element(node) || is_unseen(node) || writer->out->len > MAX_TEXT_BYTES)
        return;
    if (writer->depth == MAX_DEPTH) {
        char *text = text_below(node);

        write_words(writer, text);
        free(text);
        return;
    }
    writer->depth++;
    write_element(writer, node);
    writer->depth--;
}

/* The page's title, unless the text opens with a heading of its own. */
static void add_title(struct buf *out, const GumboNode *head, const struct buf *text, bool plain)
{
    const GumboNode *title = find_tag(head, GUMBO_TAG_TITLE);
    char *words = title ? text_below(title) : NULL;
    char *line = words ? text_one_line(words, MAX_URL_BYTES) : NULL;

    if (!str_blank(line) && !str_starts(buf_str(text), plain ? line : "# "))
        buf_printf(out, "%s%s%s", plain ? "" : "# ", line, text->len ? "\n\n" : "");
    free(line);
    free(words);
}

int html_to_text(struct buf *out, struct slice html, const struct html_options *options,
                 struct error *err)
{
    struct document *document = document_parse(html, options->cancelled, err);

    if (!document)
        return -1;
    const GumboNode *root = document_root(document), *content = find_main(root);
    const GumboNode *head = find_tag(root, GUMBO_TAG_HEAD), *base = find_tag(head, GUMBO_TAG_BASE);
    struct buf text = {0};
    struct writer writer = {&text, base ? url_resolve(options->url, attribute(base, "href")) : NULL,
                            options->plain};

    if (!writer.base || strlen(writer.base) > MAX_URL_BYTES)
        str_set(&writer.base, options->url);
    if (content)
        write_node(&writer, content);
    if (!text.len)
        write_node(&writer, root);
    add_title(out, head, &text, options->plain);
    buf_add_slice(out, buf_slice(&text));
    buf_release(&text);
    buf_release(&writer.indent);
    buf_release(&writer.marks);
    free(writer.base);
    document_free(document);
    return 0;
}
