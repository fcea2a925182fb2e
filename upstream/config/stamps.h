/* How the paths that a load looked at stood, present or not. */
#pragma once

#include <sys/stat.h>

#include "base/alloc.h"

struct stamp {
    char *path;
    int failure; /* the errno of looking, or 0 */
    bool is_link;
    struct stat status; /* of what a link leads to */
};

struct stamps {
    VEC(struct stamp) list;
};

/* Looks at a path and remembers it. The result is good until the next call. */
NEVER_NULL const struct stamp *stamps_take(struct stamps *stamps, const char *path);
bool stamp_is_absent(const struct stamp *stamp);
bool stamps_changed(const struct stamps *stamps);
void stamps_free(struct stamps *stamps);
