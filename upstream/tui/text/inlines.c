#include <strings.h>

#include "base/text.h"
#include "tui/text/blocks.h"

enum { MAX_DEPTH = 24 };

struct inlines {
    struct lines *out;
    struct style style;
    const char *url;
    int depth;
};

static struct line *current(const struct inlines *inlines)
{
    return &inlines->out->at[inlines->out->len - 1];
}

static void add_text(const struct inlines *inlines, const char *text)
{
    line_link(current(inlines), inlines->style, slice_of(text), inlines->url);
}

static void add_children(struct inlines inlines, cmark_node *parent);

/* The address is shown too, unless it is the label: a label can claim anything. */
static void add_link(struct inlines inlines, cmark_node *node)
{
    cmark_node *label = cmark_node_first_child(node);
    const char *url = cmark_node_get_url(node);
    const char *text = label && !cmark_node_next(label) ? cmark_node_get_literal(label) : NULL;
    bool is_bare = text && str_ends(url, text) &&
                   (str_is(url, text) || strchr("/:", url[strlen(url) - strlen(text) - 1])) &&
                   strlen(url) - strlen(text) <= strlen("https://");
    struct style aside = {ROLE_MUTED, 0, inlines.style.ground};

    inlines.url = url;
    inlines.style.role = ROLE_LINK;
    inlines.style.attrs |= ATTR_UNDERLINE;
    add_children(inlines, node);
    if (is_bare || str_blank(url))
        return;
    line_str(current(&inlines), aside, label ? " (" : "(");
    line_link(current(&inlines), aside, slice_of(url), url);
    line_str(current(&inlines), aside, ")");
}

static bool is_break_tag(const char *html)
{
    return !strcasecmp(html, "<br>") || !strcasecmp(html, "<br/>") || !strcasecmp(html, "<br />");
}

static void add_node(struct inlines inlines, cmark_node *node)
{
    cmark_node_type type = cmark_node_get_type(node);
    const char *literal = cmark_node_get_literal(node);

    if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK ||
        (type == CMARK_NODE_HTML_INLINE && is_break_tag(literal))) {
        lines_push(inlines.out);
    } else if (type == CMARK_NODE_LINK || type == CMARK_NODE_IMAGE) {
        add_link(inlines, node);
    } else if (literal) {
        if (type == CMARK_NODE_CODE)
            inlines.style.role = ROLE_CODE;
        add_text(&inlines, literal);
    } else {
        inlines.style.attrs |= type == CMARK_NODE_STRONG ? ATTR_BOLD
                               : type == CMARK_NODE_EMPH ? ATTR_ITALIC
                                                         : ATTR_STRIKE;
        add_children(inlines, node);
    }
}

static void add_children(struct inlines inlines, cmark_node *parent)
{
    if (++inlines.depth > MAX_DEPTH) {
        add_text(&inlines, "…");
        return;
    }
    for (cmark_node *node = cmark_node_first_child(parent); node; node = cmark_node_next(node))
        add_node(inlines, node);
}

void inlines_render(struct lines *out, cmark_node *parent, struct style style)
{
    lines_push(out);
    add_children((struct inlines){out, style}, parent);
}
