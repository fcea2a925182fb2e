/* Whatever needs room or may be refused is staged first, in ways that are undone without writing.
 *
 * A file is replaced by renaming a copy over it, unless the copy could not be the same file to
 * everyone else: then it grows by its new tail when staged and is overwritten where it is. */
#include "project/save.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/path.h"

struct stage {
    const struct save *save;
    char *spare; /* the new copy, or where a removed file waits */
    bool created, grown, overwritten;
    struct strv folders; /* made for it, outermost first */
};

static char *spare_name(const char *path)
{
    char *folder = path_parent(path);
    struct buf name = {0};

    buf_printf(&name, "%s/.tmp-", folder);
    random_word(&name, 10);
    free(folder);
    return buf_detach(&name);
}

/* Writes and closes. Like the other static functions here, it fails with errno set. */
static int write_at(int fd, size_t offset, struct slice bytes)
{
    int cause;

    if (fd < 0)
        return -1;
    if (lseek(fd, (off_t)offset, SEEK_SET) >= 0 && fd_write_all(fd, bytes) == 0)
        return close(fd);
    cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static int write_in_place(const char *path, size_t offset, struct slice bytes)
{
    return write_at(open(path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC), offset, bytes);
}

static int make_folders(struct stage *stage)
{
    const char *path = stage->save->path;

    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = xstrndup(path, (size_t)(slash - path));
        bool missing = !file_exists(folder) && !folder_exists(folder);
        int rc = missing ? mkdir(folder, 0777) : 0;

        if (missing && rc == 0)
            strv_add(&stage->folders, folder);
        free(folder);
        if (rc < 0)
            return -1;
    }
    return 0;
}

static int stage_creation(struct stage *stage)
{
    const struct save *save = stage->save;
    int fd;

    if (make_folders(stage) < 0)
        return -1;
    fd = open(save->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, save->mode ? 0600 : 0666);
    stage->created = fd >= 0;
    if (write_at(fd, 0, save->after) < 0)
        return -1;
    return save->mode ? chmod(save->path, save->mode) : 0;
}

static bool has_attributes(const char *path)
{
#ifdef __APPLE__
    return listxattr(path, NULL, 0, 0) > 0;
#else
    return listxattr(path, NULL, 0) > 0;
#endif
}

/* Opens an empty file that can take the place of `old`, or gives -1: with errno set if there was
 * no room for one, and otherwise 0. */
static int open_copy(struct stage *stage, const struct stat *old)
{
    struct stat copy;
    int fd;

    if (old->st_nlink > 1 || has_attributes(stage->save->path)) {
        errno = 0;
        return -1;
    }
    stage->spare = spare_name(stage->save->path);
    fd = open(stage->spare, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* A file on another device than its folder is mounted there, and cannot be renamed over. */
    if (fd >= 0 && fstat(fd, &copy) == 0 && copy.st_dev == old->st_dev &&
        fchown(fd, old->st_uid, old->st_gid) == 0 && fchmod(fd, old->st_mode & 07777) == 0)
        return fd;
    int cause = fd < 0 && (errno == ENOSPC || errno == EDQUOT) ? errno : 0;

    if (fd >= 0) {
        close(fd);
        unlink(stage->spare);
    }
    str_set(&stage->spare, NULL);
    errno = cause;
    return -1;
}

static int stage_replacement(struct stage *stage)
{
    const struct save *save = stage->save;
    struct stat old;
    int fd;

    /* A rename would get past a file's write protection. */
    if (lstat(save->path, &old) < 0 || access(save->path, W_OK) < 0)
        return -1;
    fd = open_copy(stage, &old);
    if (fd >= 0)
        return write_at(fd, 0, save->after);
    /* Where overwriting takes room, as on btrfs and APFS, it could fail halfway. */
    if (errno)
        return -1;
    stage->grown = true;
    return write_in_place(save->path, save->before.len,
                          slice_part(save->after, save->before.len, SIZE_MAX));
}

static int stage_one(struct stage *stage)
{
    if (stage->save->action == SAVE_CREATE)
        return stage_creation(stage);
    if (stage->save->action == SAVE_REPLACE)
        return stage_replacement(stage);
    stage->spare = spare_name(stage->save->path);
    if (rename(stage->save->path, stage->spare) == 0)
        return 0;
    str_set(&stage->spare, NULL);
    return -1;
}

static int commit_one(struct stage *stage)
{
    const struct save *save = stage->save;

    if (save->action != SAVE_REPLACE)
        return 0;
    if (stage->spare && rename(stage->spare, save->path) == 0) {
        stage->overwritten = true;
        return 0;
    }
    /* EBUSY: a file that is mounted from the same device. */
    if (stage->spare && errno != EBUSY)
        return -1;
    stage->overwritten = true;
    if (write_in_place(save->path, 0, save->after) < 0)
        return -1;
    return truncate(save->path, (off_t)save->after.len);
}

static int undo_one(struct stage *stage)
{
    const struct save *save = stage->save;
    int rc = 0;

    if (stage->created)
        rc = unlink(save->path);
    if (stage->overwritten)
        rc = write_in_place(save->path, 0, save->before);
    if (rc == 0 && (stage->overwritten || stage->grown))
        rc = truncate(save->path, (off_t)save->before.len);
    for (size_t i = stage->folders.len; i-- > 0;)
        rmdir(stage->folders.at[i]);
    if (save->action == SAVE_REMOVE && stage->spare) {
        rc = rename(stage->spare, save->path);
        str_set(&stage->spare, NULL);
    }
    return rc;
}

static int run_phase(struct stage *stages, size_t count, int (*step)(struct stage *stage),
                     struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        const struct save *save = stages[i].save;

        if (step(&stages[i]) < 0)
            return error_errno(err, "cannot %s %s",
                               save->action == SAVE_REMOVE ? "delete" : "write", save->path);
    }
    return 0;
}

int save_files(const struct save *saves, size_t count, struct error *err)
{
    struct stage *stages = xcalloc(count + 1, sizeof(*stages));
    int rc;

    for (size_t i = 0; i < count; i++)
        stages[i].save = &saves[i];
    rc = run_phase(stages, count, stage_one, err);
    if (rc == 0)
        rc = run_phase(stages, count, commit_one, err);
    for (size_t i = count; i-- > 0;) {
        bool touched = stages[i].overwritten || saves[i].action == SAVE_REMOVE;

        if (rc < 0 && undo_one(&stages[i]) < 0 && touched)
            error_fill_prefix(err, "%s could not be put back as it was", saves[i].path);
        if (stages[i].spare)
            unlink(stages[i].spare);
        free(stages[i].spare);
        strv_release(&stages[i].folders);
    }
    free(stages);
    return rc;
}
