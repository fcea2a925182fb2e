/* Changing several of the user's files, all or none. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

enum save_action { SAVE_CREATE, SAVE_REPLACE, SAVE_REMOVE };

struct save {
    enum save_action action;
    const char *path;    /* resolved; only one that is removed may be a symlink */
    struct slice before; /* what a replaced file holds now */
    struct slice after;
    mode_t mode; /* of a created file; 0 leaves it to the umask */
};

/* A replaced file keeps its mode, owner, attributes and hard links. Missing folders are made. After
 * a failure, a full disk included, everything is as it was. Blocks. */
int save_files(const struct save *saves, size_t count, struct error *err);
