/* Hashing and storing the files that nothing vouches for, on several threads. The smallest go
 * first, so that the limits fall on data rather than on source. */
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "project/snapshot_scan.h"

enum {
    MAX_NAMED_FILE_BYTES = 32 << 20,
    MAX_BYTES_IN_GIT = 512 << 20, /* of the content that a snapshot does not borrow from git */
    MAX_BYTES_OUTSIDE_GIT = 128 << 20,
    /* Larger files leave the last of the room to the source files of later turns. */
    SMALL_FILE_BYTES = 256 << 10,
    RESERVED_BYTES = 32 << 20,
    MAX_MS = 5000,
    MAX_THREADS = 8,
    FILES_PER_THREAD = 32,
};

struct task {
    struct item *item;
    const char *skipped; /* why */
};

struct batch {
    struct scan *scan;
    VEC(struct task) tasks;
    atomic_size_t next;
    atomic_llong room;
    int64_t deadline_ms;
    atomic_bool failed;
    struct error *err; /* belongs to the thread that sets `failed` */
};

static long long room_needed(const struct item *item)
{
    return item->size + (item->size > SMALL_FILE_BYTES ? RESERVED_BYTES : 0);
}

static bool take_room(struct batch *batch, const struct item *item)
{
    if (atomic_fetch_sub(&batch->room, item->size) >= room_needed(item))
        return true;
    batch->room += item->size;
    return false;
}

static void store(struct batch *batch, struct task *task, struct slice content)
{
    struct item *item = task->item;
    struct error err = {0};
    git_oid id;

    item->size = (uint32_t)content.len;
    item->hashed = true;
    item->cached = item->settled;
    if (item->lent && git_odb_hash(&id, content.data, content.len, GIT_OBJECT_BLOB) == 0 &&
        git_oid_equal(&id, &item->id))
        return;
    if (!item->named && !take_room(batch, item))
        task->skipped = "over the total size of a snapshot";
    else if (vault_put(batch->scan->vault, &item->id, content, &err) == 0)
        item->owned = true;
    else if (!atomic_exchange(&batch->failed, true))
        error_fill(batch->err, ERROR_FAILED, "%s", err.message);
    error_release(&err);
}

static void do_task(struct batch *batch, struct task *task, struct buf *content)
{
    struct item *item = task->item;
    char *path = vault_path(batch->scan->vault, item);

    if (item->size > (item->named ? MAX_NAMED_FILE_BYTES : SCAN_MAX_FILE_BYTES))
        task->skipped = item->named ? "over 32 MB" : "over 8 MB";
    else if (!item->named && !item->lent && batch->room < room_needed(item))
        task->skipped = "over the total size of a snapshot";
    else if (!item->named && clock_steady_ms() > batch->deadline_ms)
        task->skipped = "no time was left to save it";
    else if (item_read(content, item, path, NULL) < 0)
        task->skipped = "unreadable";
    else
        store(batch, task, buf_slice(content));
    free(path);
}

static void *work(void *arg)
{
    struct batch *batch = arg;
    const atomic_bool *cancelled = batch->scan->cancelled;
    struct buf content = {0};
    size_t at;

    while (!batch->failed && (at = batch->next++) < batch->tasks.len) {
        if (!cancelled || !*cancelled)
            do_task(batch, &batch->tasks.at[at], &content);
        else if (!atomic_exchange(&batch->failed, true))
            error_fill(batch->err, ERROR_FAILED, "the snapshot was cancelled");
    }
    buf_release(&content);
    return NULL;
}

static void work_in_parallel(struct batch *batch)
{
    size_t cores = (size_t)MAX_OF(sysconf(_SC_NPROCESSORS_ONLN), 1), started = 0;
    size_t helpers = MIN_OF(MIN_OF(cores, MAX_THREADS) - 1, batch->tasks.len / FILES_PER_THREAD);
    pthread_t threads[MAX_THREADS];

    while (started < helpers && pthread_create(&threads[started], NULL, work, batch) == 0)
        started++;
    work(batch);
    while (started)
        pthread_join(threads[--started], NULL);
}

static int compare_sizes(const void *a, const void *b)
{
    uint32_t left = ((const struct task *)a)->item->size;
    uint32_t right = ((const struct task *)b)->item->size;

    return (left > right) - (left < right);
}

int scan_contents(struct scan *scan, struct items *items, struct error *err)
{
    struct batch batch = {.scan = scan, .deadline_ms = clock_steady_ms() + MAX_MS, .err = err};
    long long room = scan->vault->repo.root ? MAX_BYTES_IN_GIT : MAX_BYTES_OUTSIDE_GIT;

    VEC_EACH (item, items->list) {
        room -= item->owned ? item->size : 0;
        if (item_has_content(item) && !item->hashed)
            VEC_PUSH(batch.tasks)->item = item;
    }
    batch.room = room;
    if (batch.tasks.len)
        qsort(batch.tasks.at, batch.tasks.len, sizeof(struct task), compare_sizes);
    work_in_parallel(&batch);
    VEC_EACH (task, batch.tasks) {
        if (task->skipped) {
            item_skip(task->item);
            scan_note(scan, task->item->path, task->skipped);
        }
    }
    free(batch.tasks.at);
    return batch.failed ? -1 : 0;
}
