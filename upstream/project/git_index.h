/* The user's git index, read only to learn which files git holds already. libgit2's reader is not
 * used: it refuses several current formats and takes longer than a whole snapshot. */
#pragma once

#include <sys/stat.h>

#include "project/repo.h"

/* Lent for one call. */
struct indexed {
    const char *path;
    const unsigned char *id; /* 20 bytes */
    uint64_t stamp; /* the file's stat_stamp when git hashed it; 0 if that proves nothing */
    bool committed; /* and so safe from `git gc` */
};

/* Calls `fn` for each checked-out file and symlink, in the order of strcmp. An index that is
 * missing, damaged, split or not SHA-1 has none. */
void git_index_each(const struct repo *repo, void (*fn)(void *arg, const struct indexed *file),
                    void *arg);
/* A digest of what changes whenever a file does; never 0. */
uint64_t stat_stamp(const struct stat *info);
/* When the file or its attributes last changed. */
struct timespec stat_changed(const struct stat *info);

/* Whether the settings, or the attributes that lie outside the work tree, may make git store other
 * bytes than a file has. */
bool git_may_convert(const struct repo *repo);
/* The same for one attributes file. */
bool git_attributes_convert(const char *path);
