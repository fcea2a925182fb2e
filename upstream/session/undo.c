#include "session/undo.h"

#include "base/path.h"
#include "base/text.h"
#include "base/worker.h"
#include "project/snapshot.h"
#include "session/sessions.h"
#include "session/step.h"
#include "store/store.h"

struct waiting {
    struct strv paths; /* that the call is known to change */
    bool anywhere;     /* it may change others too */
    loop_fn ready;
    void *arg;
};

struct undo {
    struct turn *turn;
    const struct project *project;
    struct snapshot before, after;
    bool taken, whole; /* whether `before` holds anything yet, and the whole project */
    struct error err;
    VEC(struct waiting) queue;
    struct waiting current; /* on the worker */
    struct strv changed;
    json *diffs;
};

/* Takes `fields`. */
static void put_note(const struct turn *turn, json *fields, struct error *err)
{
    const struct context *context = turn->context;
    char *key = turn->moves ? xasprintf("undo%d", turn->moves) : xstrdup("undo");
    json *note = json_object();

    json_set_str(fields, "directory",
                 context->workspace ? context->instance->project->directory : NULL);
    json_add(note, key, fields);
    session_note(context->id, turn->first_part_id, note, err);
    free(key);
}

static void record(struct undo *undo)
{
    const struct turn *turn = undo->turn;
    json *fields =
        undo->err.message
            ? json_build("{failed:s}", undo->err.message)
            : json_build("{before:s, after:s, skipped:o}", undo->before.id,
                         undo->after.id[0] ? undo->after.id : NULL,
                         undo->before.skipped.len ? json_strings(&undo->before.skipped) : NULL);

    put_note(turn, fields, undo->err.message ? NULL : &undo->err);
    if (undo->err.message)
        session_notice(turn->context->session, "warning",
                       "This turn's changes to files cannot be undone: %s", undo->err.message);
}

/* Once for a session, and again when the list changes. */
static void name_skipped(const struct undo *undo)
{
    const struct context *context = undo->turn->context;
    char *list = strv_join(&undo->before.skipped, ", "), *line = text_one_line(list, 400);
    json *told = *line ? store_get_value(context->id, "skipped", NULL) : NULL,
         *now = json_string(line);

    if (*line && !json_equal(told, now)) {
        session_notice(context->session, "info", "Undo does not cover what commands do to %s",
                       line);
        store_put_value(context->id, "skipped", now, NULL);
    }
    json_free(now);
    json_free(told);
    free(line);
    free(list);
}

static void save_state(void *arg)
{
    struct undo *undo = arg;

    if (undo->current.anywhere &&
        snapshot_widen(&undo->before, undo->project, &undo->turn->aborted, &undo->err) < 0)
        return;
    if (undo->current.paths.len)
        snapshot_extend(&undo->before, undo->project, &undo->current.paths, &undo->err);
}

static void serve_next(struct undo *undo);

static void state_saved(void *arg)
{
    struct undo *undo = arg;
    struct waiting served = undo->current;

    /* After an abort the call does not run, so what was saved before is still all that is needed.
     */
    if (undo->turn->aborted && undo->err.message) {
        error_release(&undo->err);
    } else {
        record(undo);
        name_skipped(undo);
        undo->taken = true;
        undo->whole |= served.anywhere;
    }
    undo->current = (struct waiting){0};
    serve_next(undo);
    strv_release(&served.paths);
    served.ready(served.arg);
}

static void serve_next(struct undo *undo)
{
    while (!undo->current.ready && undo->queue.len) {
        struct waiting next = undo->queue.at[0];

        VEC_REMOVE(undo->queue, 0);
        if (!undo->err.message && ((next.anywhere && !undo->whole) || next.paths.len)) {
            undo->current = next;
            worker_submit(save_state, state_saved, undo);
        } else {
            strv_release(&next.paths);
            next.ready(next.arg);
        }
    }
}

static void list_targets(struct strv *paths, const struct call *call)
{
    const struct project *project = call->project;

    VEC_EACH (need, call->needs.list)
        for (size_t i = 0; str_is(need->permission, "edit") && i < need->patterns.len; i++)
            strv_take(paths, path_resolve(project->git_dir ? project->root : project->directory,
                                          need->patterns.at[i]));
}

void undo_before_write(struct turn *turn, const struct call *call, loop_fn ready, void *arg)
{
    while (turn->parent)
        turn = turn->parent;
    if (!turn->undo) {
        turn->undo = xcalloc(1, sizeof(*turn->undo));
        turn->undo->turn = turn;
        turn->undo->project = turn->context->instance->project;
        if (!json_bool(context_config(turn->context), "snapshot", true)) {
            error_fill(&turn->undo->err, ERROR_FAILED, "the config turns snapshots off");
            put_note(turn, json_build("{failed:s}", turn->undo->err.message), NULL);
        }
    }
    struct waiting *waiting = VEC_PUSH(turn->undo->queue);

    *waiting =
        (struct waiting){.anywhere = !(call->tool->flags & (TOOL_FOR_EDITORS | TOOL_FOR_PATCHERS)),
                         .ready = ready,
                         .arg = arg};
    list_targets(&waiting->paths, call);
    serve_next(turn->undo);
}

static void save_outcome(void *arg)
{
    struct undo *undo = arg;

    if (snapshot_take(&undo->after, undo->project, undo->before.id, NULL, &undo->err) < 0 ||
        str_is(undo->before.id, undo->after.id))
        return;
    snapshot_changed(&undo->changed, undo->project, undo->before.id, undo->after.id, NULL);
    undo->diffs = snapshot_diffs(undo->project, undo->before.id, undo->after.id, NULL);
    /* The patches can be large, and the diff route makes them again. */
    JSON_EACH (diff, undo->diffs)
        json_set(diff, "patch", NULL);
}

static void announce_changes(const struct undo *undo)
{
    const struct turn *turn = undo->turn;
    const json *session = turn->context->session;
    json *patch = session_new_part(turn->step ? turn->step->info : json_get(turn->answer, "info"),
                                   json_build("{type:'patch', hash:s, files:o}", undo->before.id,
                                              json_strings(&undo->changed)));

    session_put_part(session, patch, NULL);
    json_append(json_get(turn->answer, "parts"), patch);
    if (!json_at(turn->user, "summary.diffs"))
        json_set(turn->user, "summary", json_build("{diffs:[]}"));

    json *diffs = json_at(turn->user, "summary.diffs");
    JSON_EACH (diff, undo->diffs)
        json_append(diffs, json_copy(diff));
    session_put_message(session, turn->user, NULL);
}

static void undo_free(struct undo *undo)
{
    undo->turn->undo = NULL;
    strv_release(&undo->before.skipped);
    strv_release(&undo->after.skipped);
    strv_release(&undo->changed);
    error_release(&undo->err);
    json_free(undo->diffs);
    free(undo->queue.at);
    free(undo);
}

static void outcome_saved(void *arg)
{
    struct undo *undo = arg;
    struct waiting served = undo->current;

    record(undo);
    if (undo->diffs && undo->changed.len)
        announce_changes(undo);
    undo_free(undo);
    served.ready(served.arg);
}

void undo_finish(struct turn *turn, loop_fn done, void *arg)
{
    struct undo *undo = turn->undo;

    if (undo && undo->taken && !undo->err.message) {
        undo->current = (struct waiting){.ready = done, .arg = arg};
        worker_submit(save_outcome, outcome_saved, undo);
        return;
    }
    if (undo)
        undo_free(undo);
    done(arg);
}
