/* What must go is removed deepest first, and then what must come is made from the top down, so that
 * a file and a folder can trade places. Each path is checked just before it is touched. */
#include "project/snapshot.h"

#include <errno.h>
#include <unistd.h>

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "project/save.h"
#include "project/snapshot_store.h"

struct restorer {
    struct vault vault;
    struct restored *out;
    struct buf present, wanted; /* the contents of the path in hand */
};

enum verdict { TO_DO, DONE_ALREADY, LEFT };

static enum verdict leave(struct restorer *restorer, const struct item *item, const char *reason)
{
    strv_take(&restorer->out->left, xasprintf("%s (%s)", item->path, reason));
    return LEFT;
}

/* Whether a symlink has taken the place of one of its folders. */
static bool is_diverted(const char *path)
{
    char *parent = path_parent(path), *real = path_real(parent);
    bool diverted = !str_is(parent, real);

    free(parent);
    free(real);
    return diverted;
}

static struct item present_state(struct restorer *restorer, const char *path)
{
    struct item item = is_diverted(path) ? (struct item){.kind = ITEM_UNSEEN} : item_at(path);

    if (!item_has_content(&item))
        return item;
    if (item_read(&restorer->present, &item, path, NULL) < 0)
        item_skip(&item);
    else
        git_odb_hash(&item.id, buf_str(&restorer->present), restorer->present.len, GIT_OBJECT_BLOB);
    return item;
}

/* Judges a path that should now be as `expected`, and loads the content that it is to get. */
static enum verdict judge(struct restorer *restorer, const struct item *expected,
                          const struct item *to, const char *path)
{
    struct item present = present_state(restorer, path);

    if (item_equal(&present, to))
        return DONE_ALREADY;
    if (!item_equal(&present, expected))
        return leave(restorer, to, "changed since");
    if (item_has_content(to) && vault_get(&restorer->vault, &restorer->wanted, to, NULL) < 0)
        return leave(restorer, to, "its saved content is gone");
    return TO_DO;
}

static bool needs_removal(const struct difference *difference)
{
    return difference->from.kind != ITEM_ABSENT &&
           (difference->from.kind != difference->to.kind || difference->from.kind == ITEM_LINK);
}

static enum verdict remove_old(struct restorer *restorer, struct difference *difference,
                               const char *path)
{
    bool folder = difference->from.kind == ITEM_FOLDER;
    enum verdict verdict = judge(restorer, &difference->from, &difference->to, path);

    if (verdict != TO_DO)
        return verdict;
    if ((folder ? rmdir(path) : unlink(path)) < 0) {
        /* A folder stays for what is in it, which is ignored or has been named. */
        if (folder && difference->to.kind == ITEM_ABSENT)
            return LEFT;
        return leave(restorer, &difference->to, strerror(errno));
    }
    if (!folder && !item_has_content(&difference->to))
        strv_add(&restorer->out->files, path);
    difference->from = (struct item){difference->from.path, .kind = ITEM_ABSENT};
    return difference->to.kind == ITEM_ABSENT ? DONE_ALREADY : TO_DO;
}

static int write_file(struct restorer *restorer, const struct difference *difference,
                      const char *path, struct error *err)
{
    const struct item *from = &difference->from, *to = &difference->to;
    bool exists = from->kind == ITEM_FILE;
    struct save save = {exists ? SAVE_REPLACE : SAVE_CREATE, path, buf_slice(&restorer->present),
                        buf_slice(&restorer->wanted), to->mode};
    int rc = 0;

    if (exists && !(from->mode & S_IWUSR))
        chmod(path, from->mode | S_IWUSR);
    if (!exists || !git_oid_equal(&from->id, &to->id))
        rc = save_files(&save, 1, err);
    if (rc < 0 && exists)
        chmod(path, from->mode);
    if (rc == 0 && (item_at(path).mode != to->mode) && chmod(path, to->mode) < 0)
        rc = error_errno(err, "cannot set its mode");
    return rc;
}

static void make_new(struct restorer *restorer, const struct difference *difference,
                     const char *path)
{
    const struct item *to = &difference->to;
    struct error err = {0};

    if (judge(restorer, &difference->from, to, path) != TO_DO)
        return;
    if (to->kind == ITEM_FILE)
        write_file(restorer, difference, path, &err);
    else if (to->kind == ITEM_LINK && symlink(buf_str(&restorer->wanted), path) < 0)
        error_fill_errno(&err, "cannot make the link");
    else if (to->kind == ITEM_FOLDER && mkdir(path, 0700) < 0 && errno != EEXIST)
        error_fill_errno(&err, "cannot make the folder");
    if (err.message)
        leave(restorer, to, err.message);
    else if (to->kind != ITEM_FOLDER)
        strv_add(&restorer->out->files, path);
    error_release(&err);
}

/* A folder gets its mode last, since that may forbid making its files. */
static void set_folder_mode(const struct difference *difference, const char *path)
{
    struct item present = item_at(path);

    if (present.kind == ITEM_FOLDER && !is_diverted(path) &&
        present.mode == (difference->from.kind == ITEM_FOLDER ? difference->from.mode : 0700))
        chmod(path, difference->to.mode);
}

static bool is_restorable(struct restorer *restorer, const struct difference *difference)
{
    if (difference->from.kind == ITEM_UNSEEN || difference->to.kind == ITEM_UNSEEN)
        return false;
    if (difference->from.kind != ITEM_SKIPPED && difference->to.kind != ITEM_SKIPPED)
        return true;
    leave(restorer, &difference->to, "it was not saved");
    return false;
}

/* The paths, and the folders above them. */
static void choose(struct map *chosen, const struct strv *only)
{
    for (size_t i = 0; i < only->len; i++) {
        char *path = xstrdup(only->at[i]), *slash;

        while (!map_put(chosen, path, chosen) && (slash = strrchr(path, '/')))
            *slash = '\0';
        free(path);
    }
}

static void restore_all(struct restorer *restorer, struct comparison *comparison,
                        const struct strv *only)
{
    struct difference *list = comparison->list.at;
    size_t count = comparison->list.len;
    char **paths = xcalloc(count + 1, sizeof(*paths)); /* NULL once a path needs nothing more */
    struct map chosen = {0};

    if (only)
        choose(&chosen, only);
    for (size_t i = count; i-- > 0;) {
        paths[i] = vault_path(&restorer->vault, &list[i].from);
        if ((only && !map_get(&chosen, paths[i])) || !is_restorable(restorer, &list[i]) ||
            (needs_removal(&list[i]) && remove_old(restorer, &list[i], paths[i]) != TO_DO))
            str_set(&paths[i], NULL);
    }
    for (size_t i = 0; i < count; i++)
        if (paths[i])
            make_new(restorer, &list[i], paths[i]);
    for (size_t i = count; i-- > 0;) {
        if (paths[i] && list[i].to.kind == ITEM_FOLDER)
            set_folder_mode(&list[i], paths[i]);
        free(paths[i]);
    }
    map_release(&chosen, NULL);
    free(paths);
}

int snapshot_restore(struct restored *out, const struct project *project, const char *from,
                     const char *to, const struct strv *only, struct error *err)
{
    struct restorer restorer = {.out = out};
    struct comparison comparison = {0};
    int rc = vault_open(&restorer.vault, project, err);

    if (rc == 0)
        rc = comparison_make(&restorer.vault, &comparison, from, to, err);
    if (rc == 0)
        restore_all(&restorer, &comparison, only);
    strv_sort(&out->files);
    strv_sort(&out->left);
    comparison_release(&comparison);
    buf_release(&restorer.present);
    buf_release(&restorer.wanted);
    vault_close(&restorer.vault);
    return rc;
}
