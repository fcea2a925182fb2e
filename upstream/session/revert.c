#include "session/revert.h"

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "base/worker.h"
#include "config/secrets.h"
#include "session/revert_part.h"
#include "session/sessions.h"
#include "store/store.h"

enum { MAX_SHOWN_DIFF_BYTES = 256 << 10 };

/* A turn that moved between repositories has one of these for each. */
struct past_turn {
    char *message_id;
    json *undo;  /* as undo.h has it; NULL if it wrote nothing */
    json *files; /* its summary's diffs */
    size_t number;
};

struct job {
    struct instance *instance;
    char *session_id, *directory;
    struct map projects;                 /* by directory: those that are not the instance's */
    const char *wanted_id, *reverted_id; /* only while the turns are listed */
    VEC(struct past_turn) turns;
    size_t wanted, reverted; /* indexes into `turns`; its length for the end */
    bool whole_session;
    /* Where a point lies inside its turn: the files there, and for the wanted one how to find them.
     */
    char *reverted_files, *part_id, *part_message_id;
    struct snapshot wanted_files;
    struct writes sides[2];
    bool part_found;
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

static void add_turn(struct job *job, const json *info, const json *notes)
{
    size_t first = job->turns.len, number = first ? job->turns.at[first - 1].number + 1 : 1;

    *VEC_PUSH(job->turns) = (struct past_turn){0};
    JSON_EACH (note, notes)
        JSON_EACH (member, note)
            if (str_starts(json_key(member), "undo"))
                (job->turns.at[first].undo ? VEC_PUSH(job->turns) : &job->turns.at[first])->undo =
                    json_copy(member);
    for (size_t i = first; i < job->turns.len; i++) {
        job->turns.at[i].message_id = xstrdup(json_str(info, "id"));
        job->turns.at[i].files = json_copy(json_at(info, "summary.diffs"));
        job->turns.at[i].number = number;
    }
}

static size_t last_turn_start(const struct job *job)
{
    size_t start = job->turns.len - 1;

    while (start && job->turns.at[start - 1].number == job->turns.at[start].number)
        start--;
    return start;
}

/* Sorts the calls of the wanted turn by their side of the wanted part. */
static void seek_part(struct job *job, const json *info, const json *parts)
{
    bool is_wanted = json_is(info, "id", job->wanted_id), has_content = false;

    if (starts_turn(info, parts) && !job->part_found) {
        strv_release(&job->sides[0].named);
        job->sides[0].anywhere = false;
    }
    if (job->part_found && job->wanted != last_turn_start(job))
        return;
    JSON_EACH (part, parts) {
        if (is_wanted && json_is(part, "id", job->part_id)) {
            job->part_found = true;
            /* As in OpenCode, a message that would be left with nothing takes its turn along. */
            str_set(&job->part_message_id, has_content ? job->wanted_id : NULL);
        }
        has_content |= json_is(part, "type", "text") || json_is(part, "type", "tool");
        writes_add(&job->sides[job->part_found], part);
    }
}

static int list_turn(void *arg, json *info, json *parts, json *notes, struct error *err)
{
    struct job *job = arg;

    (void)err;
    if (starts_turn(info, parts))
        add_turn(job, info, notes);
    struct past_turn *last = job->turns.len ? &job->turns.at[job->turns.len - 1] : NULL;

    JSON_EACH (part, parts)
        if (last && !last->undo && json_is(part, "type", "patch"))
            last->undo = json_build("{failed:'it was imported, and its snapshots were not'}");
    if (last && json_is(info, "id", job->wanted_id))
        job->wanted = last_turn_start(job);
    if (last && json_is(info, "id", job->reverted_id))
        job->reverted = last_turn_start(job);
    if (last && job->part_id)
        seek_part(job, info, parts);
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
    strv_release(&job->wanted_files.skipped);
    strv_release(&job->sides[0].named);
    strv_release(&job->sides[1].named);
    free(job->reverted_files);
    free(job->part_id);
    free(job->part_message_id);
    buf_release(&job->diff);
    error_release(&job->err);
    instance_drop(job->instance);
    MAP_EACH (entry, &job->projects)
        project_free(entry->value);
    map_release(&job->projects, NULL);
    free(job->directory);
    free(job->session_id);
    free(job);
}

static int check_part(struct job *job)
{
    const struct past_turn *turns = job->turns.at;

    if (!job->part_found)
        return error_set_kind(&job->err, ERROR_NOT_FOUND, "message %s has no part %s",
                              job->wanted_id, job->part_id);
    if (job->part_message_id && job->wanted + 1 < job->turns.len &&
        turns[job->wanted + 1].number == turns[job->wanted].number)
        return error_set_kind(
            &job->err, ERROR_INVALID,
            "that turn worked in several repositories, and can only be undone whole");
    return 0;
}

static void start(struct job fields, const json *session, loop_fn work, loop_fn finish)
{
    struct job *job = xmalloc(sizeof(*job));

    *job = fields;
    instance_hold(job->instance);
    job->session_id = xstrdup(json_str(session, "id"));
    job->directory = xstrdup(json_str(session, "directory"));
    job->reverted_id = json_str(session, "revert.messageID");
    if (json_str(session, "revert.partID"))
        job->reverted_files = xstrdup(json_str(session, "revert.snapshot"));
    job->wanted = job->reverted = SIZE_MAX;
    job->whole_session = !job->wanted_id;
    int rc = store_each_message(job->session_id, NULL, list_turn, job, &job->err);

    if (rc == 0 && job->wanted_id && job->wanted == SIZE_MAX)
        rc = error_set_kind(&job->err, ERROR_NOT_FOUND, "the session has no message %s",
                            job->wanted_id);
    if (rc == 0 && job->part_id)
        rc = check_part(job);
    job->wanted = MIN_OF(job->wanted, job->turns.len);
    job->reverted = MIN_OF(job->reverted, job->turns.len);
    if (rc < 0)
        conclude(job, NULL);
    else
        worker_submit(work, finish, job);
}

static const char *directory_of(const struct job *job, size_t index)
{
    return json_str_or(job->turns.at[index].undo, "directory", job->directory);
}

static const struct project *project_of(struct job *job, size_t index, struct error *err)
{
    const char *directory = directory_of(job, index);

    if (str_is(directory, job->instance->project->directory))
        return job->instance->project;
    if (!map_get(&job->projects, directory))
        map_put(&job->projects, directory, project_open(directory, err));
    return map_get(&job->projects, directory);
}

/* How a turn's files are while the point is in turn `point`: at its start, or at snapshot `inside`.
 */
static const char *files_at(const struct job *job, size_t index, size_t point, const char *inside)
{
    if (index == point && !str_blank(inside))
        return inside;
    return json_str(job->turns.at[index].undo, index < point ? "after" : "before");
}

static void restore_turn(struct job *job, size_t index)
{
    const json *undo = index < job->turns.len ? job->turns.at[index].undo : NULL;
    struct error err = {0};

    if (!undo)
        return;
    const char *from = files_at(job, index, job->reverted, job->reverted_files),
               *to = files_at(job, index, job->wanted, job->wanted_files.id);

    if ((index < job->reverted) == (index < job->wanted) && str_is(from, to))
        return;
    if (!from || !to)
        error_fill(&err, ERROR_FAILED, "%s",
                   json_str_or(undo, "failed", "the program ended before it was recorded"));
    else if (project_of(job, index, &err))
        snapshot_restore(&job->restored, project_of(job, index, NULL), from, to, NULL, &err);
    if (err.message)
        strv_take(&job->restored.left, xasprintf("the files that turn %zu changed (%s)",
                                                 job->turns.at[index].number, err.message));
    error_release(&err);
}

static json *turn_diffs(struct job *job, size_t first, size_t last, struct error *err)
{
    const char *before = json_str(job->turns.at[first].undo, "before"),
               *after = json_str(job->turns.at[last].undo, "after");

    const struct project *project = before && after ? project_of(job, first, NULL) : NULL;

    if (!project)
        return json_array();
    json *diffs = snapshot_diffs(project, before, after, err);

    JSON_EACH (diff, diffs) {
        struct buf patch = {0};

        buf_add_str(&patch, json_str(diff, "patch"));
        secrets_mask_file_in(&patch, project->git_dir ? project->root : project->directory,
                             json_str(diff, "file"));
        json_set_str(diff, "patch", buf_str(&patch));
        buf_release(&patch);
    }
    return diffs;
}

static int split_wanted_turn(struct job *job)
{
    const json *undo = job->turns.at[job->wanted].undo;

    if (!json_str(undo, "after"))
        return 0;
    const struct project *project = project_of(job, job->wanted, &job->err);

    if (!project || revert_split(&job->wanted_files, project, undo, job->sides, &job->err) < 0)
        return -1;
    VEC_EACH (line, job->wanted_files.skipped)
        strv_add(&job->restored.left, *line);
    return 0;
}

static void move_files(void *arg)
{
    struct job *job = arg;

    if (job->part_message_id && split_wanted_turn(job) < 0)
        return;
    for (size_t i = job->reverted; i > job->wanted; i--)
        restore_turn(job, i);
    for (size_t i = job->reverted; i < job->wanted; i++)
        restore_turn(job, i);
    restore_turn(job, job->wanted);
    if (*job->wanted_files.id)
        json_set_str(job->turns.at[job->wanted].undo, "before", job->wanted_files.id);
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
    json *point = NULL;

    if (job->part_message_id)
        point = json_build("{messageID:s, partID:s, snapshot:s, diff:s}", job->part_message_id,
                           job->part_id, *job->wanted_files.id ? job->wanted_files.id : NULL,
                           job->diff.data);
    else if (turn)
        point = json_build("{messageID:s, diff:s}", turn->message_id, job->diff.data);
    json_set(session, "revert", point);
}

static void files_moved(void *arg)
{
    struct job *job = arg;
    json *session =
        job->err.message ? NULL : session_change(job->session_id, set_point, job, &job->err);
    char *left = strv_join(&job->restored.left, ", ");
    struct strv files = {0};

    strv_sort(&job->restored.files);
    VEC_EACH (file, job->restored.files)
        if (!files.len || !str_is(files.at[files.len - 1], *file))
            strv_add(&files, *file);
    if (!session && files.len)
        error_fill_prefix(
            &job->err, "%zu of the files changed, but not the conversation; try again", files.len);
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
                 const char *part_id, revert_fn done, void *arg)
{
    start((struct job){instance, .wanted_id = message_id, .part_id = xstrdup(part_id), .done = done,
                       .arg = arg},
          session, move_files, files_moved);
}

/* The first and the last turn that changed a file. */
struct span {
    size_t first, last;
};

static void add_span_diffs(struct job *job, const struct map *spans, struct span span)
{
    json *diffs = turn_diffs(job, span.first, span.last, NULL);

    JSON_EACH (diff, diffs) {
        char *path = path_join(directory_of(job, span.first), json_str_or(diff, "file", ""));
        const struct span *own = map_get(spans, path);

        free(path);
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

    if (job->reverted_files && job->reverted < job->turns.len)
        json_set_str(job->turns.at[job->reverted++].undo, "after", job->reverted_files);
    for (size_t i = 0; i < job->reverted; i++) {
        JSON_EACH (file, job->turns.at[i].files) {
            char *name = path_join(directory_of(job, i), json_str_or(file, "file", ""));
            struct span *span = map_get(&spans, name);

            if (!span) {
                map_put(&spans, name, span = xmalloc(sizeof(*span)));
                span->first = i;
            }
            span->last = i;
            free(name);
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
    for (size_t i = job->wanted + 1; job->diffs && i < job->turns.len &&
                                     job->turns.at[i].number == job->turns.at[job->wanted].number;
         i++) {
        json *more = turn_diffs(job, i, i, NULL);

        JSON_EACH (diff, more)
            json_append(job->diffs, json_copy(diff));
        json_free(more);
    }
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
