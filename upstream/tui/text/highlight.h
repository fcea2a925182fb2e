/* Colours for source code, a line at a time. */
#pragma once

#include "tui/text/line.h"

struct language;

/* Carries comments and strings from one line to the next. All zeroes leaves text plain. */
struct highlighter {
    const struct language *language;
    const char *closer; /* what ends the open comment or string */
    enum role open_role;
};

/* `name` is a language as a fence names it, or a file's path. Unknown or NULL leaves text plain. */
struct highlighter highlighter_for(const char *name);
/* Appends one line of code. */
void highlight_line(struct highlighter *highlighter, struct line *out, struct slice code);
/* Appends all of `code`, folded at `width`; with line numbers unless `first_number` is 0. */
void highlight_code(struct lines *out, struct slice code, const char *name, int first_number,
                    int width);
