#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/locked.h"
#include "base/path.h"
#include "base/text.h"

static int read_all(struct buf *out, int fd, const char *path, size_t max_bytes, struct error *err)
{
    struct stat info;

    if (fstat(fd, &info) < 0)
        return error_errno(err, "cannot read %s", path);
    if (!S_ISREG(info.st_mode))
        return error_set_kind(err, ERROR_INVALID, "cannot read %s: it is %s", path,
                              S_ISDIR(info.st_mode) ? "a folder" : "not a regular file");
    for (size_t total = 0, size = info.st_size; MAX_OF(total, size) <= max_bytes;) {
        size_t room = total <= size ? size - total + 1 : 65536;
        ssize_t len = read(fd, buf_reserve(out, room), room);

        if (len == 0)
            return 0;
        if (len < 0 && errno != EINTR)
            return error_errno(err, "cannot read %s", path);
        total += MAX_OF(len, 0);
        buf_set_len(out, out->len + MAX_OF(len, 0));
    }
    return error_set_kind(err, ERROR_INVALID, "cannot read %s: it is over the limit of %zu bytes",
                          path, max_bytes);
}

int file_read(struct buf *out, const char *path, size_t max_bytes, struct error *err)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    int fd = guarded_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    if (fd < 0)
        return error_errno(err, "cannot read %s", path);
    int rc = read_all(out, fd, path, max_bytes, err);
    close(fd);
    return rc;
}

int fd_write_all(int fd, struct slice bytes)
{
    while (bytes.len) {
        ssize_t len = write(fd, bytes.data, bytes.len);

        if (len >= 0)
            bytes = slice_part(bytes, len, bytes.len);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){fd, POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return -1;
    }
    return 0;
}

int file_replace(const char *path, struct slice bytes, mode_t mode, struct error *err)
{
    char *real = *path == '/' ? path_real(path) : xstrndup(path, strlen(path));
    char *folder = path_parent(real), *draft = path_join(folder, ".new-XXXXXX");
    int rc = folder_make(folder, mode & 077 ? 0777 : 0700, err);

    if (rc == 0) {
        int fd = mkostemp(draft, O_CLOEXEC);

        if (fd < 0 || fchmod(fd, mode) < 0 || fd_write_all(fd, bytes) < 0 || fsync(fd) < 0 ||
            rename(draft, real) < 0)
            rc = error_errno(err, "cannot write %s", path);
        if (fd >= 0)
            close(fd);
        if (fd >= 0 && rc < 0)
            unlink(draft);
    }
    free(draft);
    free(folder);
    free(real);
    return rc;
}

bool file_exists(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && !S_ISDIR(info.st_mode);
}

bool folder_exists(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

int folder_make(const char *path, mode_t mode, struct error *err)
{
    if (folder_exists(path))
        return 0;
    char *parent = path_parent(path);
    int rc = str_is(parent, path) ? 0 : folder_make(parent, mode, err);

    free(parent);
    if (rc == 0 && mkdir(path, mode) < 0 && !(errno == EEXIST && folder_exists(path)))
        return error_errno(err, "cannot create the folder %s", path);
    return rc;
}

int folder_list(struct strv *out, const char *path, struct error *err)
{
    DIR *folder = opendir(path);

    if (!folder)
        return error_errno(err, "cannot list %s", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!str_is(entry->d_name, ".") && !str_is(entry->d_name, ".."))
            strv_add(out, entry->d_name);
    closedir(folder);
    strv_sort(out);
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

int folder_remove(const char *path, struct error *err)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT)
        return error_errno(err, "cannot remove %s", path);
    return 0;
}

int file_lock(const char *path, struct error *err)
{
    char *folder = path_parent(path), *lock = xasprintf("%s.lock", path);
    int fd = -1;

    if (folder_make(folder, 0700, err) == 0) {
        fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (fd < 0)
            error_fill_errno(err, "cannot create %s", lock);
        /* Any other failure means a file system without locks; the write is still atomic. */
        while (fd >= 0 && flock(fd, LOCK_EX) < 0 && errno == EINTR)
            ;
    }
    free(lock);
    free(folder);
    return fd;
}
