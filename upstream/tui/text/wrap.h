/* Folding text into rows. A width below 2 counts as 2. */
#pragma once

#include "tui/text/line.h"

struct wrap {
    int width;                       /* of a whole row, its prefix included */
    const struct line *first, *rest; /* put before the first and the later rows; may be NULL */
    bool anywhere;                   /* for code: break at the edge and keep every space */
};

/* Appends at least one row, breaking at spaces and between wide characters where it can. */
void wrap_line(struct lines *out, const struct line *line, const struct wrap *wrap);
/* The same for each line of any text. Empty text gives no rows. */
void wrap_text(struct lines *out, struct style style, struct slice text, const struct wrap *wrap);
