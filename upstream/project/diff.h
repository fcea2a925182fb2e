/* Comparing two texts by lines. Safe on any thread. */
#pragma once

#include "base/buf.h"

enum { DIFF_MAX_UNCHANGED_BYTES = 10000 };

struct diff {
    char *patch; /* unified, behind the header that OpenCode's clients parse */
    size_t header_len, additions, deletions;
};

/* If either side holds a NUL, the patch is the header alone. */
struct diff diff_unified(const char *name, struct slice before, struct slice after);
/* The same for reading, not for applying: where a line starts or ends with more unchanged bytes
 * than the limit, as in a minified file, "…" stands for most of them. */
struct diff diff_abridged(const char *name, struct slice before, struct slice after);

/* Lines that were replaced; they count from 0. */
struct diff_run {
    size_t old_start, old_count, new_start, new_count;
};

struct diff_runs {
    VEC(struct diff_run) list;
};

/* In order; the caller frees list.at. */
struct diff_runs diff_lines(struct slice before, struct slice after);
/* Takes up to `count` lines off *rest and returns them with their endings. */
struct slice diff_take_lines(struct slice *rest, size_t count);
