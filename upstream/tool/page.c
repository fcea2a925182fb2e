#include "tool/page.h"

#include "base/text.h"
#include "tool/textfile.h"

static bool wants_next_line(const struct page *page)
{
    return !page->full && page->total + 1 >= page->first;
}

static void add_row(struct page *page)
{
    struct slice line = buf_slice(&page->line);
    size_t len = page->rows.len;

    line.len -= slice_ends(line, "\r");
    text_add_numbered(&page->rows, page->total + 1, line, PAGE_MAX_LINE_BYTES);
    if (page->shown && page->rows.len > page->max_bytes) {
        buf_set_len(&page->rows, len);
        page->full = true;
    } else {
        page->repaired |= line.len <= PAGE_MAX_LINE_BYTES && !utf8_valid(line);
        page->full = ++page->shown >= page->max_lines;
    }
    buf_set_len(&page->line, 0);
}

static void end_line(struct page *page)
{
    if (wants_next_line(page))
        add_row(page);
    page->total++;
    page->mid_line = false;
}

void page_feed(struct page *page, struct slice text)
{
    while (text.len) {
        const char *lf = memchr(text.data, '\n', text.len);
        size_t len = lf ? (size_t)(lf - text.data) : text.len;

        /* A little more than is shown, to tell that the line goes on. */
        if (wants_next_line(page))
            buf_add(&page->line, text.data, MIN_OF(len, PAGE_MAX_LINE_BYTES + 4 - page->line.len));
        page->mid_line = true;
        if (lf)
            end_line(page);
        text = slice_part(text, len + 1, text.len);
    }
}

void page_end(struct page *page)
{
    if (page->mid_line)
        end_line(page);
}

void page_release(struct page *page)
{
    buf_release(&page->rows);
    buf_release(&page->line);
}
