/* What a reader takes for one character, and the cells that a terminal gives it. */
#pragma once

#include "base/buf.h"

enum { TAB_WIDTH = 4 };

struct grapheme {
    size_t len; /* in bytes; at least 1 unless the text is empty */
    int width;  /* 1 or 2; 0 for controls, invisible characters and marks with no base */
};

/* The first grapheme of `text`. An invalid byte is one of its own. */
struct grapheme grapheme_first(struct slice text);
/* Where the grapheme that ends at `at` starts. */
size_t grapheme_before(struct slice text, size_t at);
/* Whether `after` might go on with the last grapheme of `before`, were they put together. */
bool grapheme_may_join(struct slice before, struct slice after);
/* Whether terminals disagree about this grapheme's width. */
bool grapheme_is_disputed(struct slice grapheme);
/* The cells that line_add gives the first grapheme of `text` at a column. */
struct grapheme grapheme_shown(struct slice text, int column);
/* The cells that line_add gives `text` at the start of a line. */
int text_width(struct slice text);
