#include "project/snapshot_store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"

enum { MEAN_PIECE_ITEMS = 512, MAX_PIECE_ITEMS = 4096 };

static int open_objects(git_odb **odb, const char *folder)
{
    char *objects = path_join(folder, "objects");
    int rc = git_odb_open(odb, objects);

    free(objects);
    return rc;
}

/* A clean-up may remove the whole vault while we wait for its lock. */
static int lock_vault(struct vault *vault, struct error *err)
{
    char *objects = path_join(vault->folder, "objects"), *lock = path_join(vault->folder, "lock");
    struct stat info = {0};
    int rc = 0;

    while (rc == 0 && !info.st_nlink) {
        if (vault->lock >= 0)
            close(vault->lock);
        rc = folder_make(vault->folder, 0700, err);
        vault->lock = rc < 0 ? -1 : open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        while (vault->lock >= 0 && flock(vault->lock, LOCK_SH) < 0 && errno == EINTR)
            continue;
        if (rc == 0 && (vault->lock < 0 || fstat(vault->lock, &info) < 0))
            rc = error_errno(err, "cannot open %s", lock);
    }
    if (rc == 0)
        rc = folder_make(objects, 0700, err);
    free(objects);
    free(lock);
    return rc;
}

int vault_open(struct vault *vault, const struct project *project, struct error *err)
{
    const char *top = project->git_dir ? project->root : project->directory;
    char *digest = sha1_hex(slice_of(top)), *name = path_join("snapshot", digest);

    *vault = (struct vault){top, root_path(ROOT_DATA, name), .lock = -1};
    free(digest);
    free(name);
    if (project->git_dir)
        repo_at(&vault->repo, top);
    if (lock_vault(vault, err) < 0)
        return -1;
    libgit_start();
    if (open_objects(&vault->own, vault->folder) < 0)
        return libgit_error(err, "cannot open the snapshots");
    return 0;
}

void vault_close(struct vault *vault)
{
    git_odb_free(vault->own);
    git_odb_free(vault->theirs);
    if (vault->lock >= 0)
        close(vault->lock);
    repo_release(&vault->repo);
    free(vault->folder);
}

char *vault_path(const struct vault *vault, const struct item *item)
{
    return *item->path == '/' ? xstrdup(item->path) : path_join(vault->top, item->path);
}

const char *vault_key(const struct vault *vault, const char *path)
{
    return path_shorten(vault->top, path);
}

int vault_put(struct vault *vault, git_oid *id, struct slice bytes, struct error *err)
{
    git_odb_hash(id, bytes.data, bytes.len, GIT_OBJECT_BLOB);
    if (git_odb_exists(vault->own, id))
        return 0;
    if (git_odb_write(id, vault->own, bytes.data, bytes.len, GIT_OBJECT_BLOB) < 0)
        return libgit_error(err, "cannot save a snapshot");
    vault->written += bytes.len;
    return 0;
}

static bool read_blob(struct buf *out, git_odb *odb, const git_oid *id)
{
    git_odb_object *object;

    if (!odb || git_odb_read(&object, odb, id) < 0)
        return false;
    buf_set_len(out, 0);
    buf_add(out, git_odb_object_data(object), git_odb_object_size(object));
    git_odb_object_free(object);
    return true;
}

/* The user's objects are a database of their own, never an alternate of ours: libgit2 touches the
 * file that already holds an object being written. */
int vault_get(struct vault *vault, struct buf *out, const struct item *item, struct error *err)
{
    bool found = read_blob(out, vault->own, &item->id);

    if (!found && !vault->theirs && vault->repo.root)
        open_objects(&vault->theirs, vault->repo.common_dir);
    /* Another size means that git converted it, under settings that are gone. */
    if ((found || read_blob(out, vault->theirs, &item->id)) && out->len == item->size)
        return 0;
    return error_set_kind(err, ERROR_NOT_FOUND, "its saved content is gone");
}

int vault_keep(struct vault *vault, const struct item *item, struct error *err)
{
    struct buf content = {0};
    git_oid id;
    int rc = 0;

    if (item_has_content(item) && !git_odb_exists(vault->own, &item->id) &&
        vault_get(vault, &content, item, NULL) == 0)
        rc = vault_put(vault, &id, buf_slice(&content), err);
    buf_release(&content);
    return rc;
}

/* Stores `count` items and adds the item that stands for them to `root`. */
static int save_list(struct vault *vault, struct buf *root, const struct item *items, size_t count,
                     const char *name, struct error *err)
{
    struct item list = {(char *)name, .kind = ITEM_LIST};
    struct buf bytes = {0};
    int rc;

    for (size_t i = 0; i < count; i++)
        item_encode(&bytes, &items[i], false);
    rc = vault_put(vault, &list.id, buf_slice(&bytes), err);
    item_encode(root, &list, false);
    buf_release(&bytes);
    return rc;
}

int listing_save(struct vault *vault, git_oid *id, const struct listing *listing, struct error *err)
{
    const struct item *files = listing->files.list.at;
    size_t count = listing->files.list.len;
    struct buf root = {0};
    int rc = save_list(vault, &root, listing->unseen.list.at, listing->unseen.list.len, "", err);

    for (size_t start = 0, end = 1; rc == 0 && start < count; end++) {
        if (end < count && end - start < MAX_PIECE_ITEMS &&
            hash_bytes(slice_of(files[end].path)) % MEAN_PIECE_ITEMS)
            continue;
        rc = save_list(vault, &root, files + start, end - start, files[start].path, err);
        start = end;
    }
    if (rc == 0)
        rc = vault_put(vault, id, buf_slice(&root), err);
    buf_release(&root);
    return rc;
}

static int missing(struct error *err)
{
    return error_set_kind(err, ERROR_NOT_FOUND, "the snapshot is missing or damaged");
}

int vault_load(struct vault *vault, struct items *out, const struct item *list, struct error *err)
{
    struct buf bytes = {0};
    bool whole =
        read_blob(&bytes, vault->own, &list->id) && items_decode(out, buf_slice(&bytes), false);

    buf_release(&bytes);
    return whole ? 0 : missing(err);
}

int listing_open(struct vault *vault, struct listing *listing, const char *id, struct error *err)
{
    struct item root = {0};

    if (strlen(id) != GIT_OID_HEXSZ || git_oid_fromstr(&root.id, id) < 0 ||
        vault_load(vault, &listing->pieces, &root, err) < 0 || !listing->pieces.list.len ||
        listing->pieces.list.at[0].kind != ITEM_LIST)
        return missing(err);
    root = listing->pieces.list.at[0];
    VEC_REMOVE(listing->pieces.list, 0);
    free(root.path);
    return vault_load(vault, &listing->unseen, &root, err);
}

struct item listing_state(const struct listing *listing, const char *path)
{
    const struct item *item = items_find(&listing->files, path);
    bool unseen = !item && (*path == '/' || items_cover(&listing->unseen, path));

    return item ? *item : (struct item){(char *)path, .kind = unseen ? ITEM_UNSEEN : ITEM_ABSENT};
}

void listing_release(struct listing *listing)
{
    items_release(&listing->files);
    items_release(&listing->unseen);
    items_release(&listing->pieces);
}

/* A path in a piece that both have is the same in both, so only the other pieces matter. */
static int load_unshared(struct vault *vault, struct listing *listing, const struct listing *other,
                         struct error *err)
{
    VEC_EACH (piece, listing->pieces.list) {
        const struct item *twin = items_find(&other->pieces, piece->path);

        if (!(twin && item_equal(piece, twin)) &&
            vault_load(vault, &listing->files, piece, err) < 0)
            return -1;
    }
    return 0;
}

static int compare_differences(const void *a, const void *b)
{
    return strcmp(((const struct difference *)a)->from.path,
                  ((const struct difference *)b)->from.path);
}

int comparison_make(struct vault *vault, struct comparison *out, const char *from, const char *to,
                    struct error *err)
{
    *out = (struct comparison){0};
    if (listing_open(vault, &out->from, from, err) < 0 ||
        listing_open(vault, &out->to, to, err) < 0 ||
        load_unshared(vault, &out->from, &out->to, err) < 0 ||
        load_unshared(vault, &out->to, &out->from, err) < 0)
        return -1;
    VEC_EACH (item, out->from.files.list) {
        struct difference difference = {*item, listing_state(&out->to, item->path)};

        if (!item_equal(&difference.from, &difference.to))
            *VEC_PUSH(out->list) = difference;
    }
    VEC_EACH (item, out->to.files.list) {
        struct difference difference = {listing_state(&out->from, item->path), *item};

        if (!items_find(&out->from.files, item->path) && difference.from.kind != item->kind)
            *VEC_PUSH(out->list) = difference;
    }
    if (out->list.len)
        qsort(out->list.at, out->list.len, sizeof(*out->list.at), compare_differences);
    return 0;
}

void comparison_release(struct comparison *comparison)
{
    free(comparison->list.at);
    listing_release(&comparison->from);
    listing_release(&comparison->to);
    *comparison = (struct comparison){0};
}
