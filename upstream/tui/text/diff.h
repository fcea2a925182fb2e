/* Unified diffs as numbered, highlighted rows. */
#pragma once

#include "tui/text/line.h"

struct diff_view {
    const char *path; /* chooses the language; NULL takes it from the patch's headers */
    int width;
    size_t max_lines; /* of the patch; a last row counts the rest. 0 is no limit */
    bool file_names;  /* a row naming each file */
    /* Optional: is told of each line of code once its rows are there, and may append more. A side
     * that lacks the line has the number 0. */
    void (*after_line)(void *arg, size_t first_row, long old, long new);
    void *arg;
};

void diff_render(struct lines *out, struct slice patch, const struct diff_view *view);
