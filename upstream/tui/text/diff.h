/* Unified diffs as numbered, highlighted rows. */
#pragma once

#include "tui/text/line.h"

struct diff_view {
    const char *path; /* chooses the language; NULL takes it from the patch's headers */
    int width;
    size_t max_lines; /* of the patch; a last row counts the rest. 0 is no limit */
    bool file_names;  /* a row naming each file */
};

void diff_render(struct lines *out, struct slice patch, const struct diff_view *view);
