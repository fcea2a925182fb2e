/* The log has a line "begin" for each piece of work started and "ID SECONDS BYTES" for each one
 * finished. Clean-up keeps the newest of those, marks the blobs that they reach and removes the
 * rest. Its limits lie below the ones that set it off, so it runs seldom. */
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "project/snapshot_store.h"

enum {
    DAY_SECONDS = 24 * 60 * 60,
    KEPT_SECONDS = 30 * DAY_SECONDS,
    DUE_SECONDS = 37 * DAY_SECONDS,
    MAX_FILE_BYTES = 256 << 20,
};
#define KEPT_BYTES (1LL << 30)
#define DUE_BYTES (2LL << 30)

struct record {
    struct slice line;
    git_oid id;
    long long seconds, bytes;
};

struct log {
    struct buf text;
    VEC(struct record) records;
    bool due;
};

static int append(struct vault *vault, const char *line, struct error *err)
{
    char *path = path_join(vault->folder, "log");
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), rc = 0;

    if (fd < 0 || fd_write_all(fd, slice_of(line)) < 0)
        rc = error_errno(err, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    free(path);
    return rc;
}

/* The line break in front sets off whatever a full disk has cut short. */
int vault_begin(struct vault *vault, struct error *err)
{
    return append(vault, "\nbegin", err);
}

int vault_commit(struct vault *vault, const git_oid *id, struct error *err)
{
    char *line = xasprintf("\n%s %lld %zu", git_oid_tostr_s(id), (long long)time(NULL),
                           (size_t)vault->written);
    int rc = append(vault, line, err);

    free(line);
    return rc;
}

static void log_read(struct log *log, const char *path)
{
    struct slice rest;
    struct record record;
    long long bytes = 0;
    size_t begun = 0;

    if (file_read(&log->text, path, MAX_FILE_BYTES, NULL) < 0)
        return;
    for (rest = buf_slice(&log->text); slice_line(&rest, &record.line);) {
        char *end;

        begun += slice_is(record.line, "begin");
        if (record.line.len <= GIT_OID_HEXSZ || git_oid_fromstr(&record.id, record.line.data) < 0)
            continue;
        record.seconds = strtoll(record.line.data + GIT_OID_HEXSZ, &end, 10);
        record.bytes = *end == ' ' ? strtoll(end, NULL, 10) : 0;
        bytes += record.bytes;
        log->due |= time(NULL) - record.seconds > DUE_SECONDS;
        *VEC_PUSH(log->records) = record;
    }
    log->due |= bytes > DUE_BYTES || begun > log->records.len;
}

static size_t first_kept(const struct log *log)
{
    size_t first = log->records.len;
    long long bytes = 0;

    /* The last two are a turn's, which is kept however large it was. */
    while (
        first && time(NULL) - log->records.at[first - 1].seconds <= KEPT_SECONDS &&
        ((bytes += log->records.at[first - 1].bytes) <= KEPT_BYTES || log->records.len - first < 2))
        first--;
    return first;
}

/* Says whether it was not marked before. */
static bool mark(struct map *marks, const git_oid *id)
{
    return !map_put(marks, git_oid_tostr_s(id), marks);
}

static void mark_contents(struct map *contents, struct items *items)
{
    VEC_EACH (item, items->list)
        mark(contents, &item->id);
    items_release(items);
}

/* Lists are marked apart, since a file's content might equal one. */
struct marks {
    struct map lists, contents;
};

static void mark_snapshot(struct vault *vault, struct marks *marks, const git_oid *id)
{
    struct items pieces = {0}, files = {0};

    if (mark(&marks->lists, id))
        vault_load(vault, &pieces, &(struct item){.id = *id}, NULL);
    VEC_EACH (piece, pieces.list) {
        if (mark(&marks->lists, &piece->id))
            vault_load(vault, &files, piece, NULL);
        mark_contents(&marks->contents, &files);
    }
    items_release(&pieces);
}

static void sweep(const char *objects, const struct marks *marks)
{
    struct strv groups = {0}, names = {0};

    folder_list(&groups, objects, NULL);
    for (size_t i = 0; i < groups.len; i++) {
        char *group = path_join(objects, groups.at[i]);

        /* What is no folder is an object that was being written. */
        if (folder_list(&names, group, NULL) < 0)
            unlink(group);
        for (size_t j = 0; j < names.len; j++) {
            char *id = xasprintf("%s%s", groups.at[i], names.at[j]);
            char *path = path_join(group, names.at[j]);

            if (!map_get(&marks->lists, id) && !map_get(&marks->contents, id))
                unlink(path);
            free(id);
            free(path);
        }
        strv_release(&names);
        free(group);
    }
    strv_release(&groups);
}

static void collect(struct vault *vault, const struct log *log, const char *log_path)
{
    char *stamps = path_join(vault->folder, "stamps"),
         *objects = path_join(vault->folder, "objects");
    struct buf kept = {0}, bytes = {0};
    struct items cached = {0};
    struct marks marks = {0};

    for (size_t i = first_kept(log); i < log->records.len; i++) {
        buf_printf(&kept, "\nbegin\n%.*s", SLICE_ARGS(log->records.at[i].line));
        mark_snapshot(vault, &marks, &log->records.at[i].id);
    }
    /* The next snapshot takes the cache's word that these are stored. */
    if (file_read(&bytes, stamps, MAX_FILE_BYTES, NULL) == 0)
        items_decode(&cached, buf_slice(&bytes), true);
    mark_contents(&marks.contents, &cached);
    sweep(objects, &marks);
    file_replace(log_path, buf_slice(&kept), 0600, NULL);
    map_release(&marks.lists, NULL);
    map_release(&marks.contents, NULL);
    buf_release(&kept);
    buf_release(&bytes);
    free(stamps);
    free(objects);
}

static bool is_disused(const char *log_path)
{
    struct stat info;

    return stat(log_path, &info) == 0 && time(NULL) - info.st_mtime > DUE_SECONDS;
}

/* The cache and the objects go before the lock file, which lets a newcomer in. */
static void remove_if_disused(const char *folder)
{
    static const char *const parts[] = {"stamps", "objects", "log", "lock"};
    char *log_path = path_join(folder, "log"), *lock_path = path_join(folder, "lock");
    int lock = is_disused(log_path) ? open(lock_path, O_RDWR | O_CLOEXEC) : -1;

    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0 && is_disused(log_path)) {
        for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
            char *part = path_join(folder, parts[i]);

            folder_remove(part, NULL);
            free(part);
        }
        rmdir(folder);
    }
    if (lock >= 0)
        close(lock);
    free(log_path);
    free(lock_path);
}

static void remove_disused_vaults(const struct vault *vault)
{
    char *parent = path_parent(vault->folder);
    struct strv names = {0};

    folder_list(&names, parent, NULL);
    for (size_t i = 0; i < names.len; i++) {
        char *folder = path_join(parent, names.at[i]);

        remove_if_disused(folder);
        free(folder);
    }
    strv_release(&names);
    free(parent);
}

void vault_clean(struct vault *vault)
{
    char *path = path_join(vault->folder, "log");
    struct log log = {0};

    if (flock(vault->lock, LOCK_EX | LOCK_NB) == 0)
        log_read(&log, path);
    if (log.due)
        collect(vault, &log, path);
    flock(vault->lock, LOCK_UN);
    remove_disused_vaults(vault);
    free(log.records.at);
    buf_release(&log.text);
    free(path);
}
