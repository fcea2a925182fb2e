/* The lists of files that snapshots are made of. */
#pragma once

#include <sys/stat.h>

#include "base/buf.h"
#include "project/libgit.h"

/* These numbers are stored. */
enum item_kind {
    ITEM_ABSENT,
    ITEM_FILE,
    ITEM_LINK,
    ITEM_FOLDER,
    ITEM_SKIPPED, /* there, but not saved; its id holds its stamp, so that a change shows */
    ITEM_UNSEEN,  /* nothing is known of this path and those below it, but what other items say */
    ITEM_LIST,    /* a stored list that starts with this path */
};

struct item {
    char *path; /* from the top folder, or absolute if outside it */
    uint64_t stamp;
    git_oid id; /* of its content or, for a link, its target */
    uint32_t size;
    uint16_t mode;
    uint8_t kind;
    bool hashed : 1;  /* `id` is set */
    bool lent : 1;    /* `id` is a committed blob that git has for this path, perhaps converted */
    bool owned : 1;   /* our store has the content */
    bool settled : 1; /* so old that a further change would alter the stamp */
    bool cached : 1;  /* belongs in the cache of stamps */
    bool named : 1;   /* a tool changes it, so the limits are wider */
};

struct items {
    VEC(struct item) list;
};

/* The kind, mode, size and stamp of a file. */
struct item item_of(const struct stat *info);
/* As item_of for whatever is at a path, which may be nothing. The item's path is not set. */
struct item item_at(const char *path);
/* Marks it as there but not saved. */
void item_skip(struct item *item);
/* Replaces `out` with the content of a file or the target of a link. */
int item_read(struct buf *out, const struct item *item, const char *path, struct error *err);
bool item_has_content(const struct item *item);
bool item_equal(const struct item *a, const struct item *b);

/* Adds an item with a copy of `path`. */
NEVER_NULL struct item *items_add(struct items *items, struct item item, const char *path);
/* Moves all of `more` over. */
void items_take(struct items *items, struct items *more);
void items_sort(struct items *items);
/* These two need sorted lists. items_cover says whether the path or a folder above it is listed. */
struct item *items_find(const struct items *items, const char *path);
bool items_cover(const struct items *items, const char *path);
void items_release(struct items *items);

/* With `local`, also the stamp and `owned`. */
void item_encode(struct buf *out, const struct item *item, bool local);
/* Adds the items in `bytes`; false if they are damaged. */
bool items_decode(struct items *out, struct slice bytes, bool local);
