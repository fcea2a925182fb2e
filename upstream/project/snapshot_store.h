/* Where one project's snapshots are kept: git blobs in `objects`, a `log` of the snapshots taken,
 * and `stamps`, a cache of what was hashed.
 *
 * A snapshot is a blob that lists lists: first the unseen paths, then the sorted files in pieces of
 * a few hundred. Pieces end at paths chosen by their hash, so a change rewrites only its own piece,
 * and the first snapshot writes a few dozen blobs where git's trees would need one a folder. */
#pragma once

#include <stdatomic.h>

#include "project/project.h"
#include "project/repo.h"
#include "project/snapshot_list.h"

struct vault {
    const char *top; /* the folder whose files it holds */
    char *folder;
    struct repo repo; /* the user's; all zeroes outside git */
    git_odb *own, *theirs;
    int lock;
    atomic_size_t written; /* bytes of content, before compression */
};

/* Waits out a clean-up, and holds off the next. Close it whether or not this fails. */
int vault_open(struct vault *vault, const struct project *project, struct error *err);
void vault_close(struct vault *vault);
/* Where an item is on disk. */
NEVER_NULL char *vault_path(const struct vault *vault, const struct item *item);
/* An item's path for a resolved one. */
NEVER_NULL const char *vault_key(const struct vault *vault, const char *path);

/* Safe on several threads. */
int vault_put(struct vault *vault, git_oid *id, struct slice bytes, struct error *err);
/* Replaces `out` with an item's content, from our objects or the user's. */
int vault_get(struct vault *vault, struct buf *out, const struct item *item, struct error *err);
/* Copies an item's content from the user's objects if only they have it. That it is gone from there
 * is no failure. */
int vault_keep(struct vault *vault, const struct item *item, struct error *err);

/* A snapshot, or a part of one. All three are sorted. */
struct listing {
    struct items files, unseen;
    struct items pieces; /* ITEM_LIST; set by listing_open */
};

int listing_save(struct vault *vault, git_oid *id, const struct listing *listing,
                 struct error *err);
/* Loads `unseen` and `pieces`. Release the listing whether or not this fails. */
int listing_open(struct vault *vault, struct listing *listing, const char *id, struct error *err);
/* Adds the items of an ITEM_LIST. */
int vault_load(struct vault *vault, struct items *out, const struct item *list, struct error *err);
/* What a listing with the right pieces loaded says of a path; the kind may be ITEM_UNSEEN. */
struct item listing_state(const struct listing *listing, const char *path);
void listing_release(struct listing *listing);

/* A path on which two snapshots differ. Both items have it as their path. */
struct difference {
    struct item from, to;
};

struct comparison {
    VEC(struct difference) list; /* sorted */
    struct listing from, to;
};

/* Release the comparison whether or not this fails. */
int comparison_make(struct vault *vault, struct comparison *out, const char *from, const char *to,
                    struct error *err);
void comparison_release(struct comparison *comparison);

/* The log, and clean-up: snapshot_clean.c. Work is announced before anything is written, so that
 * what an interrupted run left can be found. */
int vault_begin(struct vault *vault, struct error *err);
int vault_commit(struct vault *vault, const git_oid *id, struct error *err);
/* Drops old snapshots and leftovers if there are any and nobody else has the vault open. Only
 * vault_close may follow. */
void vault_clean(struct vault *vault);
