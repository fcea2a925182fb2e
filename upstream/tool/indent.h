/* Indenting a hunk's new lines as the file does, where the model indented the old ones otherwise.
 */
#pragma once

#include "tool/match.h"

struct indenter;

/* For a hunk that matched `lines` at `start`. Borrows their text; release it with free(). */
NEVER_NULL struct indenter *indenter_new(const struct hunk *hunk, const struct slice *lines,
                                         size_t count, size_t start);
/* Tells it of each old line in turn, so that nearer ones count for more. */
void indenter_pass(struct indenter *indenter, struct slice sent, struct slice found);
/* Appends a new line and an LF. */
void indenter_add(const struct indenter *indenter, struct buf *out, struct slice line);
