#include "project/snapshot.h"

#include "project/diff.h"
#include "project/snapshot_store.h"

enum { MAX_DIFFED_FILE_BYTES = 2 << 20, MAX_PATCH_BYTES = 16 << 20 };

static bool is_file(const struct item *item)
{
    return item_has_content(item) || item->kind == ITEM_SKIPPED;
}

static bool is_file_change(const struct difference *difference)
{
    return difference->from.kind != ITEM_UNSEEN && difference->to.kind != ITEM_UNSEEN &&
           (is_file(&difference->from) || is_file(&difference->to));
}

int snapshot_changed(struct strv *out, const struct project *project, const char *from,
                     const char *to, struct error *err)
{
    struct comparison comparison = {0};
    struct vault vault;
    int rc = vault_open(&vault, project, err);

    if (rc == 0)
        rc = comparison_make(&vault, &comparison, from, to, err);
    VEC_EACH (difference, comparison.list)
        if (is_file_change(difference))
            strv_take(out, vault_path(&vault, &difference->from));
    comparison_release(&comparison);
    vault_close(&vault);
    return rc;
}

static bool load_side(struct vault *vault, struct buf *out, const struct item *item)
{
    if (!is_file(item))
        return true;
    return item_has_content(item) && item->size <= MAX_DIFFED_FILE_BYTES &&
           vault_get(vault, out, item, NULL) == 0;
}

static json *file_diff(struct vault *vault, const struct difference *difference, size_t *total)
{
    const char *status = is_file(&difference->from) ? "modified" : "added";
    struct buf before = {0}, after = {0};
    struct diff diff;
    json *result;

    if (*total > MAX_PATCH_BYTES || !load_side(vault, &before, &difference->from) ||
        !load_side(vault, &after, &difference->to))
        before.len = after.len = 0;
    diff = diff_unified(difference->from.path, buf_slice(&before), buf_slice(&after));
    *total += strlen(diff.patch);
    result = json_build("{file:s, patch:s, additions:z, deletions:z, status:s}",
                        difference->from.path, diff.patch, diff.additions, diff.deletions,
                        is_file(&difference->to) ? status : "deleted");
    free(diff.patch);
    buf_release(&before);
    buf_release(&after);
    return result;
}

json *snapshot_diffs(const struct project *project, const char *from, const char *to,
                     struct error *err)
{
    struct comparison comparison = {0};
    struct vault vault;
    json *diffs = NULL;
    size_t total = 0;

    if (vault_open(&vault, project, err) == 0 &&
        comparison_make(&vault, &comparison, from, to, err) == 0)
        diffs = json_array();
    VEC_EACH (difference, comparison.list)
        if (is_file_change(difference))
            json_append(diffs, file_diff(&vault, difference, &total));
    comparison_release(&comparison);
    vault_close(&vault);
    return diffs;
}
