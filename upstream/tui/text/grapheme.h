/* What a reader takes for one character, and the cells that a terminal gives it. */
#pragma once

#include "base/buf.h"

struct grapheme {
    size_t len; /* in bytes; at least 1 unless the text is empty */
    int width;  /* 1 or 2; 0 for controls, invisible characters and marks with no base */
};

/* The first grapheme of `text`. An invalid byte is one of its own. */
struct grapheme grapheme_first(struct slice text);
/* Where the grapheme that ends at `at` starts. */
size_t grapheme_before(struct slice text, size_t at);
/* The cells that line_add gives `text` at the start of a line. */
int text_width(struct slice text);
