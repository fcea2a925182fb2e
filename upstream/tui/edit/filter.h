/* Narrowing a list by what the user types. The letters of each word of the query must appear in
 * order, in either case. */
#pragma once

#include "tui/text/line.h"

/* Fills `order`, which has room for `count`, with the indexes of the labels that match, best first,
 * and returns how many do. Ties, and all labels for a blank query, keep their order. */
size_t filter_rank(size_t *order, const char *const *labels, size_t count, const char *query);
/* Appends `label` with the letters that the query matches in bold. */
void filter_show(struct line *out, struct style style, const char *label, const char *query);
