#include "config/stamps.h"

#include <errno.h>

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

static void look(struct stamp *stamp)
{
    int rc = lstat(stamp->path, &stamp->status);

    stamp->is_link = rc == 0 && S_ISLNK(stamp->status.st_mode);
    if (stamp->is_link)
        rc = stat(stamp->path, &stamp->status);
    stamp->failure = rc < 0 ? errno : 0;
}

const struct stamp *stamps_take(struct stamps *stamps, const char *path)
{
    struct stamp *stamp = VEC_PUSH(stamps->list);

    stamp->path = xstrdup(path);
    look(stamp);
    return stamp;
}

bool stamp_is_absent(const struct stamp *stamp)
{
    return !stamp->is_link && (stamp->failure == ENOENT || stamp->failure == ENOTDIR);
}

/* The change time also moves with the mode, and no editor can set it back. */
static bool same_status(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

bool stamps_changed(const struct stamps *stamps)
{
    VEC_EACH (then, stamps->list) {
        struct stamp now = {.path = then->path};

        look(&now);
        if (now.failure != then->failure || now.is_link != then->is_link ||
            (!now.failure && !same_status(&now.status, &then->status)))
            return true;
    }
    return false;
}

void stamps_free(struct stamps *stamps)
{
    if (!stamps)
        return;
    VEC_EACH (stamp, stamps->list)
        free(stamp->path);
    free(stamps->list.at);
    free(stamps);
}
