/* For the Markdown files: laying out a piece of text that is parsed as a whole. */
#pragma once

#include <cmark-gfm.h>

#include "tui/text/highlight.h"

struct page {
    struct lines *rows;
    int width;
    struct style base;
    int indent;
    int next_number; /* for an ordered list that goes on from an earlier piece, or 0 */
};

/* Leaves in page->next_number what a list that ends the text would go on with. */
void blocks_render(struct page *page, struct slice text);
/* Appends the rows of one line of a code block. */
void blocks_add_code(const struct page *page, struct highlighter *highlighter, struct slice code);
/* From what follows a fence, such as "js title=x". */
struct highlighter blocks_highlighter(struct slice info);

/* Appends a line, not yet folded, for each line of the text inside `parent`. */
void inlines_render(struct lines *out, cmark_node *parent, struct style style);
void table_render(struct lines *out, cmark_node *node, int width, struct style style);
