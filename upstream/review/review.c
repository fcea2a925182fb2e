#include "review/review.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/codec.h"
#include "base/text.h"
#include "base/worker.h"
#include "review/lines.h"

enum { MAX_KEPT = 6, MODE_DIGITS = 6 };

/* The one used last comes last. */
static VEC(struct review *) kept;

struct loading {
    const struct project *project;
    struct review *review;
    char *wanted_version;
    struct error err;
    review_fn done;
    void *arg;
};

struct review *review_hold(struct review *review)
{
    review->holders++;
    return review;
}

static void diff_release(struct review_diff *diff)
{
    target_release(&diff->target);
    changes_release(&diff->changes);
    map_release(&diff->by_path, NULL);
}

void review_drop(struct review *review)
{
    if (!review || --review->holders)
        return;
    diff_release(&review->whole);
    diff_release(&review->part);
    free(review->root);
    free(review->asked);
    free(review->asked_part);
    free(review);
}

const struct change *review_find(const struct review_diff *diff, const char *path)
{
    return path ? map_get(&diff->by_path, path) : NULL;
}

char *review_file_hash(const struct change *change)
{
    struct slice hunks = lines_hunks(change);

    return xasprintf("%016" PRIx64,
                     hash_bytes(hunks.len ? hunks : lines_header(change)) ^ change->stamp);
}

static struct slice mode_after(struct slice header, const char *words)
{
    const char *at = slice_find(header, slice_of(words));
    size_t start = at ? at - header.data + strlen(words) : header.len;

    return slice_part(header, start, start + MODE_DIGITS);
}

json *review_file(const struct change *change)
{
    struct slice header = lines_header(change), old_mode = mode_after(header, "\nold mode ");
    char *hash = review_file_hash(change);
    char *mode = old_mode.len ? xasprintf("%.*s → %.*s", SLICE_ARGS(old_mode),
                                          SLICE_ARGS(mode_after(header, "\nnew mode ")))
                              : NULL;
    json *file =
        json_build("{path:s, oldPath:s, status:s, additions:z, deletions:z, hash:s, mode:s}",
                   change->file, change->old_file,
                   change->old_file    ? "renamed"
                   : change->untracked ? "untracked"
                                       : change->status,
                   change->additions, change->deletions, hash, mode);

    if (slice_find(header, slice_of("\nBinary files ")) ||
        slice_find(header, slice_of("\nGIT binary patch")))
        json_set_bool(file, "binary", true);
    if (slice_find(header, slice_of(" 160000\n")) &&
        slice_find(lines_hunks(change), slice_of("Subproject commit ")))
        json_set_bool(file, "submodule", true);
    free(mode);
    free(hash);
    return file;
}

/* Adds to `digest` all that a client is told of the diff. */
static int diff_load(struct review_diff *diff, struct buf *digest, const struct project *project,
                     const char *target, struct error *err)
{
    if (target_resolve(&diff->target, project, target, err) < 0 ||
        target_changes(&diff->changes, &diff->target, project, err) < 0)
        return -1;
    buf_add_str(digest, diff->target.name);
    buf_add_str(digest, diff->target.base);
    buf_add_str(digest, diff->target.head);
    json_write(digest, diff->target.commits);
    VEC_EACH (change, diff->changes.list) {
        if (change->old_file && !map_get(&diff->by_path, change->old_file))
            map_put(&diff->by_path, change->old_file, change);

        /* Clients know a name that is not UTF-8 only in its repaired form. */
        struct buf name = {0};
        utf8_repair(&name, slice_of(change->file));
        map_put(&diff->by_path, buf_str(&name), change);
        buf_release(&name);
        buf_printf(digest, " %" PRIx64, hash_bytes(buf_slice(&change->patch)) ^ change->stamp);
    }
    return 0;
}

static void load(void *arg)
{
    struct loading *loading = arg;
    struct review *review = loading->review;
    struct buf digest = {0};

    if (diff_load(&review->whole, &digest, loading->project, review->asked, &loading->err) == 0 &&
        *review->asked_part)
        diff_load(&review->part, &digest, loading->project, review->asked_part, &loading->err);
    review->shown = *review->asked_part ? &review->part : &review->whole;
    snprintf(review->version, sizeof review->version, "%016" PRIx64,
             hash_bytes(buf_slice(&digest)));
    buf_release(&digest);
}

/* Takes the review with that version out of the list. */
static struct review *take_kept(const char *root, const char *version)
{
    for (size_t i = 0; i < kept.len; i++) {
        struct review *review = kept.at[i];

        if (str_is(review->version, version) && str_is(review->root, root)) {
            VEC_REMOVE(kept, i);
            return review;
        }
    }
    return NULL;
}

static void keep(struct review *review)
{
    if (kept.len == MAX_KEPT) {
        review_drop(kept.at[0]);
        VEC_REMOVE(kept, 0);
    }
    *VEC_PUSH(kept) = review;
}

static void loaded(void *arg)
{
    struct loading *loading = arg;
    struct review *review = loading->review;

    if (!loading->err.message && loading->wanted_version &&
        !str_is(loading->wanted_version, review->version))
        error_fill(&loading->err, ERROR_BUSY,
                   "the diff has changed since it was shown; load it again");
    if (!loading->err.message) {
        review_drop(take_kept(review->root, review->version));
        keep(review_hold(review));
    }
    loading->done(loading->arg, loading->err.message ? NULL : review, &loading->err);
    review_drop(review);
    free(loading->wanted_version);
    free(loading);
}

static bool answers_to(const struct review *review, const char *target, const char *part)
{
    return (str_is(target, review->asked) || str_is(target, review->whole.target.name)) &&
           (str_is(part, review->asked_part) || str_is(part, review->part.target.name));
}

void review_open(const struct project *project, const json *options, review_fn done, void *arg)
{
    const char *target = json_str_or(options, "target", ""),
               *part = json_str_or(options, "part", "");
    const char *version = json_str(options, "version");
    struct review *review = take_kept(project->root, version);

    if (review)
        keep(review);
    if (review && answers_to(review, target, part)) {
        done(arg, review_hold(review), NULL);
        review_drop(review);
        return;
    }

    struct loading *loading = xmalloc(sizeof *loading);
    review = xmalloc(sizeof *review);
    *review = (struct review){xstrdup(project->root), xstrdup(target), xstrdup(part), .holders = 1};
    *loading = (struct loading){project, review, str_blank(version) ? NULL : xstrdup(version),
                                .done = done, .arg = arg};
    worker_submit(load, loaded, loading);
}
