#include "base/locked.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>

#include "base/text.h"

static char *_Atomic store;

void locked_declare(const char *path)
{
    if (!store)
        store = xstrdup(path);
}

int guarded_openat(int folder, const char *name, const char *path, int flags)
{
    static const char *const endings[] = {"", "-wal", "-shm", ".claims", NULL};
    const char *stem = store;

    if (stem && str_starts(path, stem) && str_among(path + strlen(stem), endings)) {
        errno = EBUSY;
        return -1;
    }
    return openat(folder, name, flags);
}

int guarded_open(const char *path, int flags)
{
    return guarded_openat(AT_FDCWD, path, path, flags);
}
