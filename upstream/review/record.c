#include "review/record.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/id.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "review/lines.h"

enum { FORMAT = 1, RECORD_MAX_BYTES = 128 << 20, MAX_COMMENTS = 2000, TEXT_MAX_BYTES = 20000 };

const char *const review_severities[] = {"bug", "risk", "question", "nit", NULL};
static const char *const statuses[] = {"open", "agreed", "dismissed", "sent", NULL};
static const char *const sides[] = {"new", "old", NULL};

static char *record_path(const struct review *review)
{
    char *key = xasprintf("%s\n%s", review->root, review->whole.target.name);
    char *digest = sha1_hex(slice_of(key)), *name = xasprintf("reviews/%s.json", digest);
    char *path = root_path(ROOT_DATA, name);

    free(name);
    free(digest);
    free(key);
    return path;
}

static json *load(const struct review *review, const char *path, struct error *err)
{
    if (!file_exists(path))
        return json_build("{format:i, root:s, target:s, comments:[], viewed:{}}", FORMAT,
                          review->root, review->whole.target.name);

    struct buf text = {0};
    json *record = file_read(&text, path, RECORD_MAX_BYTES, err) < 0
                       ? NULL
                       : json_parse(buf_slice(&text), err);
    buf_release(&text);
    if (json_int(record, "format", 0) == FORMAT &&
        json_kind(json_get(record, "comments")) == JSON_ARRAY)
        return record;
    if (record)
        error_fill(err, ERROR_FAILED, "it is in a format that this version does not know");
    error_fill_prefix(err, "cannot read the review kept in %s", path);
    json_free(record);
    return NULL;
}

int record_change(const struct review *review, record_edit_fn edit, const json *input,
                  struct error *err)
{
    char *path = record_path(review), *folder = path_parent(path), *all = path_join(folder, "all");
    int lock = folder_make(folder, 0700, err) < 0 ? -1 : file_lock(all, err);
    json *record = lock < 0 ? NULL : load(review, path, err);
    int rc = record ? edit(record, review, input, err) : -1;

    if (rc == 0) {
        char *text = json_text(record);
        rc = file_replace(path, slice_of(text), 0600, err);
        free(text);
    }
    if (lock >= 0)
        close(lock);
    json_free(record);
    free(all);
    free(folder);
    free(path);
    return rc;
}

/* Moves a comment to where it belongs in the diff; false if it is outdated. */
static bool place(json *comment, const struct review_diff *diff)
{
    const struct change *change = review_find(diff, json_str(comment, "path"));

    if (!change)
        return false;
    json_set_str(comment, "path", change->file);
    return !json_get(comment, "line") || lines_follow(comment, change);
}

static json *viewed_paths(const json *record, const struct review *review)
{
    json *paths = json_array();

    JSON_EACH (tick, json_get(record, "viewed")) {
        const struct change *change = review_find(&review->whole, json_key(tick));
        change = change ? change : review_find(review->shown, json_key(tick));

        char *hash = change ? review_file_hash(change) : NULL;
        if (hash && json_is(tick, NULL, hash))
            json_append(paths, json_string(json_key(tick)));
        free(hash);
    }
    return paths;
}

static json *state_in(const struct review *review, const struct review_diff *diff,
                      struct error *err)
{
    char *path = record_path(review);
    json *record = load(review, path, err), *comments = json_get(record, "comments");

    free(path);
    if (!record)
        return NULL;
    JSON_EACH (comment, comments) {
        bool has_file = review_find(diff, json_str(comment, "path"));

        json_set_bool(comment, "outdated", !place(comment, has_file ? diff : review->shown));
        json_set(comment, "anchor", NULL);
        json_set(comment, "twins", NULL);
    }

    json *state =
        json_build("{root:s, target:s, title:s, version:s, comments:o, viewed:o, summary:s, run:c}",
                   review->root, review->whole.target.name, diff->target.title, review->version,
                   json_detach(record, comments), viewed_paths(record, review),
                   json_str(record, "summary"), json_get(record, "run"));
    json_free(record);
    return state;
}

json *record_state(const struct review *review, struct error *err)
{
    return state_in(review, review->shown, err);
}

json *record_whole_state(const struct review *review, struct error *err)
{
    return state_in(review, &review->whole, err);
}

static int check_choice(const json *input, const char *key, const char *const *choices,
                        const char *listed, struct error *err)
{
    if (!json_get(input, key) || str_among(json_str(input, key), choices))
        return 0;
    return error_set_kind(err, ERROR_INVALID, "%s must be %s", key, listed);
}

static int check_fields(const json *input, bool needs_text, struct error *err)
{
    const char *text = json_str(input, "text");

    if ((needs_text || json_get(input, "text")) &&
        (str_blank(text) || strlen(text) > TEXT_MAX_BYTES))
        return error_set_kind(err, ERROR_INVALID, "a comment needs a text of at most %d bytes",
                              TEXT_MAX_BYTES);
    if (json_get(input, "line") && json_kind(json_get(input, "line")) != JSON_NUMBER)
        return error_set_kind(err, ERROR_INVALID, "line must be a number");
    if (check_choice(input, "severity", review_severities, "bug, risk, question or nit", err) < 0 ||
        check_choice(input, "status", statuses, "open, agreed, dismissed or sent", err) < 0)
        return -1;
    return check_choice(input, "side", sides, "new or old", err);
}

static const struct change *changed_file(const struct review_diff *diff, const json *input,
                                         struct error *err)
{
    const struct change *change = review_find(diff, json_str(input, "path"));

    if (!change)
        error_fill(err, ERROR_INVALID, "the diff has no file \"%s\"",
                   json_str_or(input, "path", ""));
    return change;
}

static bool repeats(const json *comments, const json *comment, const struct review_diff *diff)
{
    bool found = false;

    JSON_EACH (other, comments) {
        json *twin = json_is(other, "text", json_str(comment, "text")) ? json_copy(other) : NULL;

        found |= twin && place(twin, diff) && json_is(twin, "path", json_str(comment, "path")) &&
                 json_int(twin, "line", 0) == json_int(comment, "line", 0);
        json_free(twin);
    }
    return found;
}

static int add(json *record, const struct review *review, const json *input, bool own,
               struct error *err)
{
    const struct change *change =
        check_fields(input, true, err) < 0 ? NULL : changed_file(review->shown, input, err);
    json *comments = json_get(record, "comments");

    if (!change)
        return -1;
    if (json_count(comments) >= MAX_COMMENTS)
        return error_set_kind(err, ERROR_INVALID, "a review holds at most %d comments",
                              MAX_COMMENTS);

    char *id = id_ascending("cmt");
    const json *line = json_get(input, "line");
    json *comment = json_build(
        "{id:s, path:s, line:c, endLine:c, side:s, text:s, severity:s, author:s, status:s, time:I}",
        id, change->file, line, line ? json_get(input, "endLine") : NULL,
        json_str_or(input, "side", str_is(change->status, "deleted") ? "old" : "new"),
        json_str(input, "text"), json_str(input, "severity"), own ? "user" : "agent",
        own ? "agreed" : "open", clock_now_ms());
    int rc = line ? lines_anchor(comment, change, err) : 0;
    free(id);
    if (rc == 0 && (own || !repeats(comments, comment, review->shown)))
        json_append(comments, comment);
    else
        json_free(comment);
    return rc;
}

int record_add_own(json *record, const struct review *review, const json *input, struct error *err)
{
    return add(record, review, input, true, err);
}

int record_add_found(json *record, const struct review *review, const json *input,
                     struct error *err)
{
    return add(record, review, input, false, err);
}

static json *find_comment(const json *record, const json *input, struct error *err)
{
    json *comment = json_find(json_get(record, "comments"), "id", json_str(input, "id"));

    if (!comment)
        error_fill(err, ERROR_NOT_FOUND, "the review has no comment %s", json_str(input, "id"));
    return comment;
}

int record_amend(json *record, const struct review *review, const json *input, struct error *err)
{
    json *comment = check_fields(input, false, err) < 0 ? NULL : find_comment(record, input, err);

    (void)review;
    if (!comment)
        return -1;

    json *changes = json_build("{status:s, text:s, severity:s}", json_str(input, "status"),
                               json_str(input, "text"), json_str(input, "severity"));
    json_update(comment, changes);
    json_free(changes);
    return 0;
}

int record_remove(json *record, const struct review *review, const json *input, struct error *err)
{
    json *comment = find_comment(record, input, err);

    (void)review;
    if (!comment)
        return -1;
    json_free(json_detach(json_get(record, "comments"), comment));
    return 0;
}

int record_tick(json *record, const struct review *review, const json *input, struct error *err)
{
    const struct change *change = review_find(&review->whole, json_str(input, "path"));

    /* A later commit may have undone all that the one on show did to the file. */
    if (!change && !(change = changed_file(review->shown, input, err)))
        return -1;

    char *hash = review_file_hash(change);
    json_set_str(json_ensure(record, "viewed"), json_str(input, "path"),
                 json_bool(input, "viewed", true) ? hash : NULL);
    free(hash);
    return 0;
}

int record_mark_sent(json *record, const struct review *review, const json *input,
                     struct error *err)
{
    (void)review;
    (void)err;
    JSON_EACH (sent, json_get(input, "comments")) {
        json *comment = json_is(sent, "status", "agreed") ? find_comment(record, sent, NULL) : NULL;

        if (comment)
            json_set_str(comment, "status", "sent");
    }
    return 0;
}

int record_set_run(json *record, const struct review *review, const json *input, struct error *err)
{
    json *comments = json_get(record, "comments");

    (void)err;
    json_update(record, input);
    if (!json_is(input, "run.status", "running"))
        return 0;
    json_set(record, "summary", NULL);
    for (json *comment = json_first(comments), *next; comment; comment = next) {
        next = json_next(comment);
        if (json_is(comment, "author", "agent") && json_is(comment, "status", "open") &&
            !place(comment, &review->whole) && !place(comment, review->shown))
            json_free(json_detach(comments, comment));
    }
    return 0;
}
