/* The lines of one file's patch, and comments' hold on them. */
#pragma once

#include "base/json.h"
#include "project/changes.h"

struct patch_line {
    struct slice text; /* with its mark: "@", " ", "+", "-" or "\" */
    int64_t old, new;  /* 0 on a side that lacks it */
};

struct patch_lines {
    VEC(struct patch_line) list;
};

/* They point into the change. The caller frees list.at. */
struct patch_lines lines_of(const struct change *change);
/* The patch from its first hunk on, and what precedes that. */
struct slice lines_hunks(const struct change *change);
struct slice lines_header(const struct change *change);

/* Records in a comment, which has `side`, `line` and perhaps `endLine`, what those lines and their
 * neighbours hold. Fails, naming the lines there are, unless both ends are in the patch. */
int lines_anchor(json *comment, const struct change *change, struct error *err);
/* Moves an anchored comment to where its lines are now; false if they have left. */
bool lines_follow(json *comment, const struct change *change);
