/* Picks a range of numbered lines out of text that arrives in pieces, in bounded memory. */
#pragma once

#include "base/buf.h"

enum { PAGE_MAX_LINE_BYTES = 2000 };

/* Set the first three and zero the rest. Lines count from 1. */
struct page {
    size_t first, max_lines, max_bytes;
    struct buf rows; /* "N: line", each with an LF */
    size_t shown;    /* how many */
    size_t total;    /* lines so far */
    bool full;
    bool repaired; /* a row held bytes that are not UTF-8 */
    bool mid_line;
    struct buf line;
};

void page_feed(struct page *page, struct slice text);
/* Counts a last line that lacks its ending. */
void page_end(struct page *page);
void page_release(struct page *page);
