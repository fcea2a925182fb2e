#include "session/revert.h"

#include "base/map.h"
#include "base/text.h"
#include "base/worker.h"
#include "project/snapshot.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "store/store.h"

enum { MAX_SHOWN_DIFF_BYTES = 256 << 10 };

struct past_turn {
    char *message_id;
    json *undo;  /* as undo.h has it; NULL if it wrote nothing */
    json *files; /* its summary's diffs */
};

struct job {
    struct instance *instance;
    char *session_id;
    const char *wanted_id, *reverted_id; /* only while the turns are listed */
    VEC(struct past_turn) turns;
    size_t wanted, reverted; /* indexes into `turns`; its length for the end */
    bool whole_session;
    struct restored restored;
    struct buf diff;
    json *diffs;
    struct error err;
    revert_fn done;
    void *arg;
};

/* An automatic compaction is stored as a user's message, but falls inside a turn. */
static bool starts_turn(const json *info, const json *parts)
{
    JSON_EACH (part, parts)
        if (json_is(part, "type", "compaction") && json_bool(part, "auto", false))
            return false;
    return json_is(info, "role", "user");
}

static int list_turn(void *arg, json *info, json *parts, json *notes, struct error *err)
{
    struct job *job = arg;

    (void)err;
    if (starts_turn(info, parts)) {
        struct past_turn *turn = VEC_PUSH(job->turns);

        turn->message_id = xstrdup(json_str(info, "id"));
        turn->files = json_copy(json_at(info, "summary.diffs"));
        JSON_EACH (note, notes)
            turn->undo = turn->undo ? turn->undo : json_copy(json_get(note, "undo"));
    }
    struct past_turn *last = job->turns.len ? &job->turns.at[job->turns.len - 1] : NULL;

    JSON_EACH (part, parts)
        if (last && !last->undo && json_is(part, "type", "patch"))
            last->undo = json_build("{failed:'it was imported, and its snapshots were not'}");
    if (last && json_is(info, "id", job->wanted_id))
        job->wanted = job->turns.len - 1;
    if (last && json_is(info, "id", job->reverted_id))
        job->reverted = job->turns.len - 1;
    return 0;
}

static void conclude(struct job *job, json *result)
{
    job->done(job->arg, result, &job->err);
    VEC_EACH (turn, job->turns) {
        free(turn->message_id);
        json_free(turn->undo);
        json_free(turn->files);
    }
    free(job->turns.at);
    strv_release(&job->restored.files);
    strv_release(&job->restored.left);
    buf_release(&job->diff);
    error_release(&job->err);
    instance_drop(job->instance);
    free(job->session_id);
    free(job);
}

static void start(struct job fields, const json *session, loop_fn work, loop_fn finish)
{
    struct job *job = xmalloc(sizeof(*job));

    *job = fields;
    instance_hold(job->instance);
    job->session_id = xstrdup(json_str(session, "id"));
    job->reverted_id = json_str(session, "revert.messageID");
    job->wanted = job->reverted = SIZE_MAX;
    job->whole_session = !job->wanted_id;
    int rc = store_each_message(job->session_id, NULL, list_turn, job, &job->err);

    if (rc == 0 && job->wanted_id && job->wanted == SIZE_MAX)
        rc = error_set_kind(&job->err, ERROR_NOT_FOUND, "the session has no message %s",
                            job->wanted_id);
    job->wanted = MIN_OF(job->wanted, job->turns.len);
    job->reverted = MIN_OF(job->reverted, job->turns.len);
    if (rc < 0)
        conclude(job, NULL);
    else
        worker_submit(work, finish, job);
}

static void restore_turn(struct job *job, size_t index, bool backwards)
{
    const json *undo = job->turns.at[index].undo;
    const char *before = json_str(undo, "before"), *after = json_str(undo, "after");
    struct error err = {0};

    if (!undo)
        return;
    if (!before || !after)
        error_fill(&err, ERROR_FAILED, "%s",
                   json_str_or(undo, "failed", "the program ended before it was recorded"));
    else
        snapshot_restore(&job->restored, job->instance->project, backwards ? after : before,
                         backwards ? before : after, NULL, &err);
    if (err.message)
        strv_take(&job->restored.left,
                  xasprintf("the files that turn %zu changed (%s)", index + 1, err.message));
    error_release(&err);
}

static json *turn_diffs(const struct job *job, size_t first, size_t last, struct error *err)
{
    const char *before = json_str(job->turns.at[first].undo, "before"),
               *after = json_str(job->turns.at[last].undo, "after");

    return before && after ? snapshot_diffs(job->instance->project, before, after, err)
                           : json_array();
}

static void move_files(void *arg)
{
    struct job *job = arg;

    for (size_t i = job->reverted; i > job->wanted; i--)
        restore_turn(job, i - 1, true);
    for (size_t i = job->reverted; i < job->wanted; i++)
        restore_turn(job, i, false);
    for (size_t i = job->wanted; i < job->turns.len && job->diff.len < MAX_SHOWN_DIFF_BYTES; i++) {
        json *diffs = turn_diffs(job, i, i, NULL);

        JSON_EACH (diff, diffs)
            if (job->diff.len + slice_of(json_str(diff, "patch")).len < MAX_SHOWN_DIFF_BYTES)
                buf_add_str(&job->diff, json_str(diff, "patch"));
        json_free(diffs);
    }
}

static void set_point(json *session, const void *arg)
{
    const struct job *job = arg;
    const struct past_turn *turn =
        job->wanted < job->turns.len ? &job->turns.at[job->wanted] : NULL;

    json_set(session, "revert",
             turn ? json_build("{messageID:s, diff:s}", turn->message_id, job->diff.data) : NULL);
}

static void files_moved(void *arg)
{
    struct job *job = arg;
    json *session = session_change(job->session_id, set_point, job, &job->err);
    char *left = strv_join(&job->restored.left, ", ");
    struct strv files = {0};

    strv_sort(&job->restored.files);
    VEC_EACH (file, job->restored.files)
        if (!files.len || !str_is(files.at[files.len - 1], *file))
            strv_add(&files, *file);
    if (session && *left)
        session_notice(session, "warning", "Not restored: %s", left);
    if (session) {
        json_set(session, "restored", json_strings(&files));
        json_set(session, "left", json_strings(&job->restored.left));
    }
    strv_release(&files);
    free(left);
    conclude(job, session);
}

void revert_move(struct instance *instance, const json *session, const char *message_id,
                 revert_fn done, void *arg)
{
    start((struct job){instance, .wanted_id = message_id, .done = done, .arg = arg}, session,
          move_files, files_moved);
}

/* The first and the last turn that changed a file. */
struct span {
    size_t first, last;
};

static void add_span_diffs(struct job *job, const struct map *spans, struct span span)
{
    json *diffs = turn_diffs(job, span.first, span.last, NULL);

    JSON_EACH (diff, diffs) {
        const struct span *own = map_get(spans, json_str(diff, "file"));

        if (own && own->first == span.first && own->last == span.last)
            json_append(job->diffs, json_copy(diff));
    }
    json_free(diffs);
}

/* Each file is compared over its own span, so that files changed only between turns stay out. */
static void find_session_diffs(struct job *job)
{
    struct map spans = {0};
    VEC(struct span) distinct = {0};

    for (size_t i = 0; i < job->reverted; i++) {
        JSON_EACH (file, job->turns.at[i].files) {
            const char *name = json_str_or(file, "file", "");
            struct span *span = map_get(&spans, name);

            if (!span) {
                map_put(&spans, name, span = xmalloc(sizeof(*span)));
                span->first = i;
            }
            span->last = i;
        }
    }
    job->diffs = json_array();
    MAP_EACH (entry, &spans) {
        const struct span *span = entry->value;
        bool seen = false;

        VEC_EACH (other, distinct)
            seen |= other->first == span->first && other->last == span->last;
        if (!seen)
            add_span_diffs(job, &spans, *VEC_PUSH(distinct) = *span);
    }
    free(distinct.at);
    map_release(&spans, free);
}

static void find_diffs(void *arg)
{
    struct job *job = arg;

    if (job->whole_session)
        find_session_diffs(job);
    else
        job->diffs = turn_diffs(job, job->wanted, job->wanted, &job->err);
}

static void diffs_found(void *job)
{
    conclude(job, ((struct job *)job)->diffs);
}

void revert_diffs(struct instance *instance, const json *session, const char *message_id,
                  revert_fn done, void *arg)
{
    start((struct job){instance, .wanted_id = message_id, .done = done, .arg = arg}, session,
          find_diffs, diffs_found);
}

int revert_commit(const json *session, struct error *err)
{
    const char *id = json_str(session, "id");
    struct buf text = {0};
    json *messages = store_list_messages(&text, id, NULL, 0, NULL, err) < 0
                         ? NULL
                         : json_parse(buf_slice(&text), err);
    bool reached = false, wrote_todos = false;
    int rc = messages ? store_begin(err) : -1;

    buf_release(&text);
    if (rc == 0) {
        JSON_EACH (message, messages) {
            reached |= json_is(message, "info.id", json_str(session, "revert.messageID"));
            JSON_EACH (part, reached ? json_get(message, "parts") : NULL)
                wrote_todos |= json_is(part, "tool", tool_todowrite.name);
            if (reached && rc == 0)
                rc = session_remove_message(session, json_str(message, "info.id"), err);
        }
        rc = rc < 0 || !wrote_todos ? rc : todos_rebuild(session, err);
        rc = store_end(rc < 0 ? rc : session_set(id, json_build("{revert:null}"), err), err);
    }
    json_free(messages);
    return rc;
}
