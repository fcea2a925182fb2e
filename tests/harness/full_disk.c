/* Preloaded into the program, to make chosen calls fail as on a full disk. See disk.py.
 *
 * It counts every call that may need room in a folder below $FULL_DISK_ROOT. The counter and the
 * range of calls that fail are in the file $FULL_DISK_PLAN, so a test can change them at any time.
 */
#ifdef __linux__
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static struct {
    atomic_int count, first, last;
    char failed[PATH_MAX + 32]; /* the first call that failed */
} * plan;
static char root[PATH_MAX];

__attribute__((constructor)) static void start(void)
{
    const char *file = getenv("FULL_DISK_PLAN");
    int fd = REAL(open)(file ? file : "", O_RDWR);

    snprintf(root, sizeof(root), "%s", getenv("FULL_DISK_ROOT"));
    plan = mmap(NULL, sizeof(*plan), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (plan == MAP_FAILED)
        abort();
    close(fd);
    unsetenv("LD_PRELOAD"); /* the commands that the program runs are not under test */
}

static bool fails(const char *call, const char *path)
{
    if (!plan || (*path == '/' && strncmp(path, root, strlen(root)) != 0))
        return false;
    int number = ++plan->count;
    if (number < plan->first || number > plan->last)
        return false;
    if (number == plan->first)
        snprintf(plan->failed, sizeof(plan->failed), "%s %s", call, path);
    errno = ENOSPC;
    return true;
}

static bool fails_on(const char *call, int fd)
{
    char link[32], path[PATH_MAX] = "";

    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    /* Output that the test collects in a file is not on this disk. */
    return fd > STDERR_FILENO && readlink(link, path, sizeof(path) - 1) > 0 && *path == '/' &&
           fails(call, path);
}

static bool fails_to_make(const char *call, const char *path)
{
    return access(path, F_OK) < 0 && fails(call, path);
}

/* As a disk that fills, a write that fails first lets half of its bytes through. */
ssize_t write(int fd, const void *bytes, size_t len)
{
    if (!fails_on("write", fd))
        return REAL(write)(fd, bytes, len);
    if (plan->count == plan->first && plan->last > plan->first && len > 1)
        return REAL(write)(fd, bytes, len / 2);
    return -1;
}

#define OPEN(name)                                                                                 \
    int name(const char *path, int flags, ...)                                                     \
    {                                                                                              \
        va_list args;                                                                              \
        va_start(args, flags);                                                                     \
        int mode = va_arg(args, int);                                                              \
        va_end(args);                                                                              \
        return (flags & O_CREAT) && fails_to_make("create", path) ? -1                             \
                                                                  : REAL(name)(path, flags, mode); \
    }

#define WRAP(type, name, parameters, arguments, failure)                                           \
    type name parameters                                                                           \
    {                                                                                              \
        return (failure) ? -1 : REAL(name) arguments;                                              \
    }

/* clang-format off */
OPEN(open)
OPEN(open64)
WRAP(ssize_t, pwrite, (int fd, const void *bytes, size_t len, off_t at), (fd, bytes, len, at), fails_on("write", fd))
WRAP(ssize_t, pwrite64, (int fd, const void *bytes, size_t len, off64_t at), (fd, bytes, len, at), fails_on("write", fd))
WRAP(int, fsync, (int fd), (fd), fails_on("sync", fd))
WRAP(int, fdatasync, (int fd), (fd), fails_on("sync", fd))
WRAP(int, mkostemp, (char *path, int flags), (path, flags), fails("create", path))
WRAP(int, mkostemp64, (char *path, int flags), (path, flags), fails("create", path))
WRAP(int, mkstemp, (char *path), (path), fails("create", path))
WRAP(int, mkdir, (const char *path, mode_t mode), (path, mode), fails_to_make("mkdir", path))
WRAP(int, rename, (const char *from, const char *to), (from, to), fails_to_make("rename", to))
WRAP(int, link, (const char *from, const char *to), (from, to), fails("link", to))
WRAP(int, symlink, (const char *target, const char *path), (target, path), fails("symlink", path))
/* clang-format on */
#endif
