#include "swap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/archive.h"
#include "base/checksum.h"
#include "base/file.h"
#include "base/installed.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "overlay.h"

#define SCRATCH "." OVERLAY_NAME "-update-"

enum { MAX_PROGRAM_BYTES = 100000000, ANSWER_MS = 20000 };

char *swap_version_of(const char *program, struct error *err)
{
    struct process_spec spec = {.argv =
                                    (const char *const[]){program, "update", "--current", NULL}};
    struct process_capture capture = {.max_bytes = 200, .timeout_ms = ANSWER_MS};
    int status = process_run(&spec, &capture, err);
    char *version = status == 0 ? slice_dup(slice_trim(buf_slice(&capture.out))) : NULL;

    if (status > 0)
        error_fill(err, ERROR_FAILED, "it exits with %d: %.300s", status, buf_str(&capture.errors));
    buf_release(&capture.out);
    buf_release(&capture.errors);
    return version;
}

int swap_check_owner(const char *program, struct error *err)
{
    if (!program)
        return error_set(err, "cannot find this program's file");
    const char *manager = installed_manager(program);
    char *folder = path_parent(program);
    int rc = 0;

    if (manager)
        rc = error_set(err, "%s belongs to %s; use that to update or remove it", program, manager);
    else if (access(folder, W_OK) < 0)
        rc = error_set(err,
                       "cannot write to %s (%s); run this as its owner, or install into a folder "
                       "of your own, such as ~/.local/bin",
                       folder, strerror(errno));
    free(folder);
    return rc;
}

void swap_sweep(const char *program, const char *keep)
{
    char *folder = path_parent(program);
    struct strv names = {0};

    folder_list(&names, folder, NULL);
    for (size_t i = 0; i < names.len; i++) {
        char *path = path_join(folder, names.at[i]);

        if (str_starts(names.at[i], SCRATCH) && !str_is(path, keep))
            unlink(path);
        free(path);
    }
    strv_release(&names);
    free(folder);
}

int swap_prepare(struct swap *swap, struct error *err)
{
    if (swap_check_owner(swap->program, err) < 0)
        return -1;
    char *folder = path_parent(swap->program);

    /* Named by its sum, a part of another release's archive is never resumed. */
    swap->archive = xasprintf("%s/" SCRATCH "%.16s", folder, swap->sum);
    swap->lock = open(folder, O_RDONLY | O_CLOEXEC);
    free(folder);
    if (flock(swap->lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return error_set_kind(err, ERROR_BUSY, "another update of %s is running", swap->program);
    swap_sweep(swap->program, swap->archive);
    return 0;
}

/* The new file gets the old one's permissions and, where that is allowed, its owner. */
static int write_entry(struct archive *archive, const char *path, const char *like,
                       struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
    struct stat old;
    char block[1 << 16];
    ssize_t len = 0;
    bool written = fd >= 0 && stat(like, &old) == 0;

    while (written && (len = archive_read(archive, block, sizeof(block), err)) > 0)
        written = fd_write_all(fd, (struct slice){block, (size_t)len}) == 0;
    if (len >= 0 && (!written || (fchown(fd, old.st_uid, old.st_gid) < 0 && errno != EPERM) ||
                     fchmod(fd, old.st_mode & 0777) < 0 || fsync(fd) < 0))
        len = error_errno(err, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    return len < 0 ? -1 : 0;
}

static int unpack(const struct swap *swap, const char *path, struct error *err)
{
    struct archive *archive = archive_open(swap->archive, err);
    struct archive_entry entry;
    int rc = archive ? 1 : -1;

    while (rc > 0 && (rc = archive_next(archive, &entry, err)) > 0)
        if (entry.is_file && str_is(entry.name, OVERLAY_NAME))
            break;
    if (rc == 0)
        rc = error_set(err, "its archive holds no file named " OVERLAY_NAME);
    else if (rc > 0 && entry.size > MAX_PROGRAM_BYTES)
        rc = error_set(err, "its program is over the limit of %d bytes", MAX_PROGRAM_BYTES);
    else if (rc > 0)
        rc = write_entry(archive, path, swap->program, err);
    archive_close(archive);
    return rc;
}

static int expect_version(const char *program, const char *wanted, struct error *err)
{
    char *version = swap_version_of(program, err);
    int rc = !version                  ? error_prefix(err, "its program does not run here")
             : str_is(version, wanted) ? 0
                                       : error_set(err, "its program says it is \"%s\"", version);

    free(version);
    return rc;
}

int swap_install(const struct swap *swap, struct error *err)
{
    char *sum = checksum_file(swap->archive, err), *fresh = xasprintf("%s.new", swap->archive);
    int rc = -1;

    if (sum && !str_is(sum, swap->sum))
        error_fill(err, ERROR_INVALID, "the download does not match SHA256SUMS; try again");
    else if (sum && unpack(swap, fresh, err) == 0 && expect_version(fresh, swap->version, err) == 0)
        rc = rename(fresh, swap->program) < 0 ? error_errno(err, "cannot replace %s", swap->program)
                                              : 0;
    if (rc < 0)
        error_fill_prefix(err, "%s was not installed", swap->version);
    else if (expect_version(swap->program, swap->version, err) < 0)
        rc = error_prefix(err, "%s is in place but faulty; run install.sh --force", swap->version);
    swap_sweep(swap->program, NULL);
    free(fresh);
    free(sum);
    return rc;
}

void swap_release(struct swap *swap)
{
    if (swap->lock > 0)
        close(swap->lock);
    free(swap->program);
    free(swap->version);
    free(swap->sum);
    free(swap->archive);
}
