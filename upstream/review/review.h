/* A review at one moment: a target's diff, which never changes once loaded. The last few are kept,
 * so that a comment lands on the lines that its writer saw. Loop thread only. */
#pragma once

#include "base/map.h"
#include "review/target.h"

struct review_diff {
    struct target target;
    struct changes changes;
    struct map by_path;
};

struct review {
    char *root;
    char *asked, *asked_part; /* the targets as they were typed */
    char version[17];
    struct review_diff whole, part;
    const struct review_diff *shown; /* one of those two */
    int holders;
};

/* The review is lent; with NULL comes an error to release. */
typedef void (*review_fn)(void *arg, struct review *review, struct error *err);

/* `options` has `target`, `part` and `version`, each optional. The project is lent until `done`,
 * which may come at once. A version that is no longer to be had gives ERROR_BUSY. */
void review_open(const struct project *project, const json *options, review_fn done, void *arg);
NEVER_NULL struct review *review_hold(struct review *review);
void review_drop(struct review *review);

/* The file with that path or, failing that, renamed from it; or NULL. */
const struct change *review_find(const struct review_diff *diff, const char *path);
/* A File of docs/api.md. */
NEVER_NULL json *review_file(const struct change *change);
/* Changes when the file's diff does, and not when it is staged or committed. */
NEVER_NULL char *review_file_hash(const struct change *change);
