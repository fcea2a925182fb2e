#include "project/snapshot_scan.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "project/git_index.h"
#include "project/walk.h"

enum {
    MAX_NOTES = 20,
    MAX_CACHE_BYTES = 256 << 20,
    /* A folder outside git is not known to be a project, and may be anything. */
    MAX_ENTRIES_OUTSIDE_GIT = 20000,
    MAX_MS_OUTSIDE_GIT = 1000,
    /* Up to here hashing each file once is quick, and so git's word is not taken for it. */
    MAX_CHECKED_FILES = 5000,
    MAX_CHECKED_BYTES = 32 << 20,
};

void scan_note(struct scan *scan, const char *path, const char *reason)
{
    if (scan->skipped_count++ < MAX_NOTES)
        strv_take(scan->skipped, xasprintf("%s (%s)", path, reason));
}

void scan_end_notes(struct scan *scan)
{
    if (scan->skipped_count > MAX_NOTES)
        strv_take(scan->skipped, xasprintf("%zu more", scan->skipped_count - MAX_NOTES));
}

/* What one thread of the walk has found. */
struct haul {
    _Alignas(WALK_CACHE_LINE_BYTES) struct items files;
    struct items unseen, closed;
};

struct walker {
    struct strv own_folders;
    struct haul hauls[WALK_MAX_THREADS];
};

static const struct item unseen_item = {.kind = ITEM_UNSEEN};

static void visit_ignored(void *arg, const struct walk_entry *entry)
{
    struct walker *walker = arg;

    items_add(&walker->hauls[entry->thread].unseen, unseen_item, entry->relative);
}

static bool visit(void *arg, const struct walk_entry *entry)
{
    struct walker *walker = arg;
    struct haul *haul = &walker->hauls[entry->thread];
    bool folder = entry->kind == WALK_FOLDER;
    struct stat info;

    if (folder && strv_has(&walker->own_folders, entry->path)) {
        visit_ignored(arg, entry);
    } else if (walk_stat(entry, &info) == 0 && (!folder || access(entry->path, R_OK | X_OK) == 0)) {
        items_add(&haul->files, item_of(&info), entry->relative);
        return true;
    } else if (errno != ENOENT) {
        items_add(&haul->closed, unseen_item, entry->relative);
    }
    return false;
}

static void add_own_folders(struct strv *folders)
{
    static const enum root roots[] = {ROOT_DATA, ROOT_STATE, ROOT_CACHE};

    for (size_t i = 0; i < ARRAY_LEN(roots); i++) {
        char *folder = root_path(roots[i], NULL);

        strv_take(folders, path_real(folder));
        free(folder);
    }
}

/* After this the snapshot holds only files that git tracks or that tools name. */
static void give_up_walking(struct scan *scan, const char *reason)
{
    listing_release(&scan->listing);
    items_add(&scan->listing.unseen, unseen_item, "");
    scan_note(scan,
              scan->vault->repo.root ? "untracked files that commands change"
                                     : "files that commands change",
              reason);
}

static bool is_too_wide(const struct scan *scan, const struct strv *own_folders)
{
    char *home = path_real(path_home());
    bool wide = path_within(scan->vault->top, home) != NULL;

    for (size_t i = 0; i < own_folders->len; i++)
        wide |= str_is(scan->vault->top, own_folders->at[i]) ||
                str_is(scan->vault->top, scan->vault->folder);
    free(home);
    return wide;
}

static void gather(struct scan *scan, struct walker *walker)
{
    for (size_t i = 0; i < WALK_MAX_THREADS; i++) {
        struct haul *haul = &walker->hauls[i];

        VEC_EACH (item, haul->closed.list)
            scan_note(scan, item->path, "unreadable");
        items_take(&scan->listing.files, &haul->files);
        items_take(&scan->listing.unseen, &haul->unseen);
        items_take(&scan->listing.unseen, &haul->closed);
    }
    items_sort(&scan->listing.files);
    items_sort(&scan->listing.unseen);
}

static int walk_project(struct scan *scan, const struct project *project, struct error *err)
{
    struct project bounded = *project;
    struct walker walker = {0};
    struct walk walk = {.project = &bounded,
                        .folder = scan->vault->top,
                        .cancelled = scan->cancelled,
                        .visit = visit,
                        .visit_ignored = visit_ignored,
                        .arg = &walker};
    char *reason;
    int rc = 0;

    if (!project->git_dir)
        bounded.limits = (struct walk_limits){MAX_ENTRIES_OUTSIDE_GIT, MAX_MS_OUTSIDE_GIT};
    add_own_folders(&walker.own_folders);
    if (is_too_wide(scan, &walker.own_folders))
        give_up_walking(scan, "this folder holds more than a project");
    else
        rc = walk_run(&walk, err);
    gather(scan, &walker);
    reason = walk_stop_reason(&walk);
    if (reason || walk.unreadable)
        give_up_walking(scan, reason ? "there are too many files" : "a folder cannot be listed");
    free(reason);
    strv_release(&walker.own_folders);
    return walk.end == WALK_CANCELLED ? error_set(err, "the snapshot was cancelled") : rc;
}

/* Goes through git's index and the sorted files in step. */
struct merge {
    struct scan *scan;
    size_t next;
    struct items tracked_unseen;
    uint64_t lent_files, lent_bytes;
    bool converts;
};

static bool converts_at(const struct scan *scan, const char *name)
{
    char *path;
    bool converts;

    if (!str_is(path_name(name), ".gitattributes"))
        return false;
    path = path_join(scan->vault->top, name);
    converts = git_attributes_convert(path);
    free(path);
    return converts;
}

static struct item *match_indexed(struct merge *merge, const char *name)
{
    struct listing *listing = &merge->scan->listing;
    struct item item;
    char *path;

    for (; merge->next < listing->files.list.len; merge->next++) {
        int order = strcmp(listing->files.list.at[merge->next].path, name);

        if (order == 0)
            return &listing->files.list.at[merge->next++];
        if (order > 0)
            break;
    }
    /* An index that someone made up could name any path. */
    if (!items_cover(&listing->unseen, name) || *name == '/' || strstr(name, "../"))
        return NULL;
    path = path_join(merge->scan->vault->top, name);
    item = item_at(path);
    free(path);
    return items_add(&merge->tracked_unseen, item, name);
}

static void see_indexed(void *arg, const struct indexed *file)
{
    struct merge *merge = arg;
    struct item *item = match_indexed(merge, file->path);

    if (!item || !item_has_content(item) || !file->committed)
        return;
    memcpy(item->id.id, file->id, GIT_OID_RAWSZ);
    item->lent = true;
    merge->lent_files++;
    merge->lent_bytes += item->size;
    item->hashed = item->stamp == file->stamp;
}

/* Where git may have converted a file, its id is only a guess until the file has been hashed. The
 * settings under which it did may be gone. */
static void consult_index(struct scan *scan)
{
    struct listing *listing = &scan->listing;
    struct merge merge = {scan, .converts = git_may_convert(&scan->vault->repo)};

    git_index_each(&scan->vault->repo, see_indexed, &merge);
    if (merge.tracked_unseen.list.len) {
        items_take(&listing->files, &merge.tracked_unseen);
        items_sort(&listing->files);
    }
    bool small = merge.lent_files <= MAX_CHECKED_FILES && merge.lent_bytes <= MAX_CHECKED_BYTES;

    VEC_EACH (item, listing->files.list)
        merge.converts = merge.converts || converts_at(scan, item->path);
    VEC_EACH (item, listing->unseen.list)
        merge.converts = merge.converts || converts_at(scan, item->path);
    VEC_EACH (item, listing->files.list)
        item->hashed &= !merge.converts && !(small && item->size <= SCAN_MAX_FILE_BYTES);
}

static void consult_cache(struct scan *scan)
{
    char *path = path_join(scan->vault->folder, "stamps");
    struct items cache = {0};
    struct buf bytes = {0};

    if (file_read(&bytes, path, MAX_CACHE_BYTES, NULL) == 0 &&
        !items_decode(&cache, buf_slice(&bytes), true))
        items_release(&cache);
    buf_release(&bytes);
    VEC_EACH (old, cache.list) {
        struct item *item = items_find(&scan->listing.files, old->path);

        if (!item || !item_has_content(item) || item->stamp != old->stamp ||
            !(old->owned || (item->lent && git_oid_equal(&item->id, &old->id))))
            continue;
        item->id = old->id;
        item->owned = old->owned;
        item->hashed = item->cached = true;
    }
    items_release(&cache);
    free(path);
}

int scan_project(struct scan *scan, const struct project *project, struct error *err)
{
    if (walk_project(scan, project, err) < 0)
        return -1;
    if (scan->vault->repo.root)
        consult_index(scan);
    consult_cache(scan);
    return 0;
}

void scan_remember(const struct scan *scan)
{
    char *path = path_join(scan->vault->folder, "stamps");
    struct buf bytes = {0}, old = {0};

    VEC_EACH (item, scan->listing.files.list)
        if (item->cached)
            item_encode(&bytes, item, true);
    file_read(&old, path, MAX_CACHE_BYTES, NULL);
    if (!slice_equal(buf_slice(&old), buf_slice(&bytes)))
        file_replace(path, buf_slice(&bytes), 0600, NULL);
    buf_release(&bytes);
    buf_release(&old);
    free(path);
}
