/* Finding a model's idea of some lines in a file's view, and fitting its changes in. */
#pragma once

#include "tool/textfile.h"

/* A line without its ending, and what becomes of it: ' ' stays, '-' goes, '+' is new. */
struct hunk_line {
    char op;
    struct slice text;
};

struct hunk {
    VEC(struct hunk_line) lines;
};

/* Each forgives what the ones before it do, and more. */
enum leniency {
    MATCH_EXACT,
    MATCH_TRAILING_SPACE,
    MATCH_INDENTATION,
    MATCH_SPACING, /* also typographic quotes and dashes */
    MATCH_MIDDLE,  /* a few slips between a first and a last line that match */
};

enum { MATCH_MAX_CANDIDATES = 5 };

/* The lines of a view. Set `view` and `quotable`, and zero the rest. */
struct matcher {
    struct slice view;
    bool quotable; /* errors may show the file's lines */
    VEC(struct slice) lines;
    uint64_t *keys[MATCH_MIDDLE];
    uint32_t *last_lines[MATCH_MIDDLE]; /* hash tables from a key to its last line, from 1 */
};

/* Lines at which matches start, counted from 0. */
struct matches {
    VEC(size_t) starts;
    enum leniency leniency;
};

struct match_query {
    size_t from;  /* the first line to consider */
    size_t most;  /* matches to give; SIZE_MAX gives all that do not overlap */
    bool settles; /* an exact match makes later ones irrelevant */
    enum leniency loosest;
};

size_t matcher_line_count(struct matcher *matcher);
/* Where a line starts in the view; the line after the last is at its end. */
size_t matcher_offset(struct matcher *matcher, size_t line);
/* Where the hunk's old lines stand, at the strictest leniency that finds any. The caller frees
 * starts.at. */
struct matches matcher_find(struct matcher *matcher, const struct hunk *hunk,
                            struct match_query query);
/* Adds the splices that apply a hunk found at `start`. Lines that stay keep the file's text, and
 * new ones are indented to fit. Returns the line after the match. */
size_t matcher_apply(struct matcher *matcher, const struct hunk *hunk, size_t start,
                     struct splices *splices);
/* For errors: each appends numbered lines under a heading, if they may be shown. */
void matcher_show_nearest(struct buf *out, struct matcher *matcher, const struct hunk *hunk);
void matcher_show_candidates(struct buf *out, struct matcher *matcher,
                             const struct matches *matches);
void matcher_release(struct matcher *matcher);
