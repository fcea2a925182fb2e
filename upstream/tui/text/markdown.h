/* Markdown (GitHub's kind) as rows of a given width. No blank row comes first or last. */
#pragma once

#include "tui/text/line.h"

/* `base` is the style of ordinary text, such as ROLE_MUTED for reasoning. */
void markdown_render(struct lines *out, struct slice text, int width, struct style base);

/* A text that is still arriving. Feeding only stores bytes; layout happens when rows are asked for,
 * and covers little more than what came since. For another width, make a new one. */
struct markdown;

NEVER_NULL struct markdown *markdown_new(int width, struct style base);
void markdown_free(struct markdown *markdown);
/* The text may be cut anywhere. */
void markdown_feed(struct markdown *markdown, struct slice text);
/* The rows so far, lent until the next call. The first *settled of them will never change, so an
 * inline view may commit them. `settled` may be NULL. */
NEVER_NULL const struct lines *markdown_rows(struct markdown *markdown, size_t *settled);
/* Says that no more will come, which settles every row. */
void markdown_finish(struct markdown *markdown);
