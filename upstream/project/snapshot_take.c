#include "project/snapshot.h"

#include "base/path.h"
#include "project/snapshot_scan.h"

/* Of git's content that is copied after one turn, which may have checked out another branch. */
#define MAX_KEPT_BYTES (512LL << 20)

static void add_as_it_is(const struct vault *vault, struct items *items, const struct item *known)
{
    char *path = vault_path(vault, known);
    struct item item = item_at(path);

    item.named = true;
    items_add(items, item, known->path);
    free(path);
}

/* Stores the content of `items` and moves them into the listing, in place of any it has. */
static int merge(struct scan *scan, struct items *items, struct error *err)
{
    struct items *files = &scan->listing.files, added = {0};
    int rc = scan_contents(scan, items, err);

    VEC_EACH (item, items->list) {
        struct item *old = items_find(files, item->path);

        if (old)
            free(old->path);
        *(old ? old : VEC_PUSH(added.list)) = *item;
    }
    free(items->list.at);
    *items = (struct items){0};
    if (added.list.len) {
        items_take(files, &added);
        items_sort(files);
    }
    return rc;
}

static int save(struct scan *scan, struct snapshot *out, git_oid *id, struct error *err)
{
    if (listing_save(scan->vault, id, &scan->listing, err) < 0)
        return -1;
    git_oid_tostr(out->id, sizeof(out->id), id);
    return 0;
}

/* Makes the listing speak of the same files as the turn's first: it looks again at those that are
 * ignored by now or were added by name, and skips those that were skipped then and are untouched.
 */
static void align(struct scan *scan, const struct comparison *comparison, struct items *again)
{
    VEC_EACH (difference, comparison->list) {
        struct item *now = items_find(&scan->listing.files, difference->from.path), skipped;

        if (difference->to.kind == ITEM_UNSEEN ||
            (difference->to.kind == ITEM_SKIPPED && item_has_content(&difference->from))) {
            add_as_it_is(scan->vault, again, &difference->from);
        } else if (difference->from.kind == ITEM_SKIPPED && now) {
            skipped = *now;
            item_skip(&skipped);
            if (item_equal(&skipped, &difference->from))
                items_add(again, skipped, now->path);
        }
    }
}

static int keep_changed(struct vault *vault, const struct comparison *comparison, struct error *err)
{
    size_t start = vault->written;

    VEC_EACH (difference, comparison->list) {
        if (difference->from.kind == ITEM_UNSEEN || vault->written - start > MAX_KEPT_BYTES)
            continue;
        if (vault_keep(vault, &difference->from, err) < 0 ||
            vault_keep(vault, &difference->to, err) < 0)
            return -1;
    }
    return 0;
}

static int follow_up(struct scan *scan, struct snapshot *out, git_oid *id, const char *since,
                     struct error *err)
{
    struct comparison comparison;
    struct items again = {0};
    int rc = comparison_make(scan->vault, &comparison, since, out->id, err);

    if (rc == 0)
        rc = keep_changed(scan->vault, &comparison, err);
    if (rc == 0)
        align(scan, &comparison, &again);
    if (again.list.len)
        rc = merge(scan, &again, err) < 0 ? -1 : save(scan, out, id, err);
    comparison_release(&comparison);
    return rc;
}

/* A narrow snapshot holds only files that tools named. The mode of its one unseen item tells it
 * from a snapshot whose walk was given up. */
static void make_narrow(struct listing *listing)
{
    items_add(&listing->unseen, (struct item){.kind = ITEM_UNSEEN, .mode = 1}, "");
}

static bool is_narrow(struct vault *vault, const char *id)
{
    struct listing listing = {0};
    bool narrow = listing_open(vault, &listing, id, NULL) == 0 && listing.unseen.list.len &&
                  listing.unseen.list.at[0].mode;

    listing_release(&listing);
    return narrow;
}

static int scan_all(struct scan *scan, const struct project *project, struct error *err)
{
    if (scan_project(scan, project, err) < 0 || scan_contents(scan, &scan->listing.files, err) < 0)
        return -1;
    scan_remember(scan);
    return 0;
}

static int take(struct scan *scan, struct snapshot *out, const struct project *project,
                const char *since, struct error *err)
{
    git_oid id;

    if (vault_begin(scan->vault, err) < 0)
        return -1;
    if (since && is_narrow(scan->vault, since))
        make_narrow(&scan->listing);
    else if (scan_all(scan, project, err) < 0)
        return -1;
    if (save(scan, out, &id, err) < 0 || (since && follow_up(scan, out, &id, since, err) < 0))
        return -1;
    scan_end_notes(scan);
    return vault_commit(scan->vault, &id, err);
}

int snapshot_take(struct snapshot *out, const struct project *project, const char *since,
                  const atomic_bool *cancelled, struct error *err)
{
    struct vault vault;
    struct scan scan = {&vault, cancelled, .skipped = &out->skipped};
    int rc = vault_open(&vault, project, err);

    *out = (struct snapshot){0};
    if (rc == 0) {
        rc = take(&scan, out, project, since, err);
        /* After a failure the disk may be full of what it left. */
        if (since || (rc < 0 && !(cancelled && *cancelled)))
            vault_clean(&vault);
    }
    if (rc < 0) {
        strv_release(&out->skipped);
        *out = (struct snapshot){0};
    }
    listing_release(&scan.listing);
    vault_close(&vault);
    return rc;
}

/* What an opened listing says of one path, from the one piece that can hold it. */
static int look_up(struct vault *vault, struct listing *listing, const char *path,
                   struct item *found, struct error *err)
{
    const struct item *holder = NULL;
    int rc = 0;

    VEC_EACH (piece, listing->pieces.list)
        if (strcmp(piece->path, path) <= 0)
            holder = piece;
    if (holder)
        rc = vault_load(vault, &listing->files, holder, err);
    *found = listing_state(listing, path);
    found->path = (char *)path;
    items_release(&listing->files);
    return rc;
}

/* The paths, and the folders that a write to them would make. */
static void add_keys(struct strv *keys, const struct vault *vault, const struct strv *paths)
{
    for (size_t i = 0; i < paths->len; i++) {
        char *path = xstrdup(paths->at[i]), *slash;

        while (strv_add_once(keys, vault_key(vault, path)) && (slash = strrchr(path + 1, '/'))) {
            *slash = '\0';
            if (item_at(path).kind != ITEM_ABSENT)
                break;
        }
        free(path);
    }
}

static int find_left_out(struct scan *scan, const struct strv *paths, struct items *left_out,
                         struct error *err)
{
    struct strv keys = {0};
    struct item item;
    int rc = 0;

    add_keys(&keys, scan->vault, paths);
    for (size_t i = 0; i < keys.len && rc == 0; i++) {
        rc = look_up(scan->vault, &scan->listing, keys.at[i], &item, err);
        if (rc == 0 && (item.kind == ITEM_UNSEEN || item.kind == ITEM_SKIPPED))
            add_as_it_is(scan->vault, left_out, &item);
        else if (rc == 0)
            rc = vault_keep(scan->vault, &item, err);
    }
    strv_release(&keys);
    return rc;
}

static int load_files(struct vault *vault, struct listing *listing, struct error *err)
{
    VEC_EACH (piece, listing->pieces.list)
        if (vault_load(vault, &listing->files, piece, err) < 0)
            return -1;
    return 0;
}

/* Puts the listing, with `items` over it, in place of a snapshot; on failure that stays as it is.
 */
static int amend(struct scan *scan, struct snapshot *snapshot, struct items *items,
                 struct error *err)
{
    struct snapshot amended;
    git_oid id;

    if (merge(scan, items, err) < 0 || save(scan, &amended, &id, err) < 0 ||
        vault_commit(scan->vault, &id, err) < 0)
        return -1;
    scan_end_notes(scan);
    memcpy(snapshot->id, amended.id, sizeof(amended.id));
    return 0;
}

int snapshot_extend(struct snapshot *snapshot, const struct project *project,
                    const struct strv *paths, struct error *err)
{
    struct vault vault;
    struct scan scan = {&vault, .skipped = &snapshot->skipped};
    struct items left_out = {0};
    int rc = vault_open(&vault, project, err);

    if (!*snapshot->id)
        make_narrow(&scan.listing);
    else if (rc == 0)
        rc = listing_open(&vault, &scan.listing, snapshot->id, err);
    if (rc == 0)
        rc = find_left_out(&scan, paths, &left_out, err);
    if (rc == 0 && (left_out.list.len || !*snapshot->id) &&
        (load_files(&vault, &scan.listing, err) < 0 || vault_begin(&vault, err) < 0 ||
         amend(&scan, snapshot, &left_out, err) < 0))
        rc = -1;
    items_release(&left_out);
    listing_release(&scan.listing);
    vault_close(&vault);
    return rc;
}

int snapshot_widen(struct snapshot *snapshot, const struct project *project,
                   const atomic_bool *cancelled, struct error *err)
{
    struct vault vault;
    struct scan scan = {&vault, cancelled, .skipped = &snapshot->skipped};
    struct listing named = {0};
    int rc = vault_open(&vault, project, err);

    if (rc == 0 && *snapshot->id)
        rc = listing_open(&vault, &named, snapshot->id, err);
    if (rc == 0 && (!*snapshot->id || is_narrow(&vault, snapshot->id)) &&
        (load_files(&vault, &named, err) < 0 || vault_begin(&vault, err) < 0 ||
         scan_all(&scan, project, err) < 0 || amend(&scan, snapshot, &named.files, err) < 0))
        rc = -1;
    listing_release(&named);
    listing_release(&scan.listing);
    vault_close(&vault);
    return rc;
}

static bool leads_to(const char *path, const struct strv *paths)
{
    VEC_EACH (other, *paths)
        if (path_within(path, *other))
            return true;
    return false;
}

static void pick_changes(struct items *out, const struct vault *vault,
                         const struct comparison *comparison, const struct strv *paths)
{
    VEC_EACH (difference, comparison->list) {
        char *path = vault_path(vault, &difference->to);

        if (difference->to.kind != ITEM_UNSEEN && leads_to(path, paths))
            items_add(out, difference->to, difference->to.path)->hashed = true;
        free(path);
    }
}

int snapshot_blend(struct snapshot *out, const struct project *project, const char *from,
                   const char *to, const struct strv *paths, struct error *err)
{
    struct vault vault;
    struct scan scan = {&vault, .skipped = &out->skipped};
    struct comparison comparison = {0};
    struct items picked = {0};
    int rc = vault_open(&vault, project, err);

    if (rc == 0 && (rc = comparison_make(&vault, &comparison, from, to, err)) == 0)
        pick_changes(&picked, &vault, &comparison, paths);
    if (rc == 0 && (listing_open(&vault, &scan.listing, from, err) < 0 ||
                    load_files(&vault, &scan.listing, err) < 0 || vault_begin(&vault, err) < 0 ||
                    amend(&scan, out, &picked, err) < 0))
        rc = -1;
    items_release(&picked);
    comparison_release(&comparison);
    listing_release(&scan.listing);
    vault_close(&vault);
    return rc;
}
