#include "session/runner.h"

#include "base/id.h"
#include "base/map.h"
#include "base/text.h"
#include "session/input.h"
#include "session/queue.h"
#include "session/sessions.h"
#include "session/step.h"
#include "store/store.h"

struct waiter {
    char *queue_id; /* NULL once its prompt is in a turn */
    enum prompt_wait wait;
    prompt_fn done;
    void *arg;
};

struct idler {
    loop_fn idle;
    void *arg;
};

struct runner {
    json *session;
    const char *id;
    struct turn *turn; /* NULL while it is only held */
    json *status;      /* the last that was announced */
    bool aborted, has_queue;
    VEC(struct waiter) waiters;
    VEC(struct idler) idlers;
};

/* By session id. A session without one is idle. */
static struct map runners;

static void take_next(struct runner *runner);

static struct runner *runner_new(const json *session, struct error *err)
{
    if (store_claim_session(json_str(session, "id"), err) < 0)
        return NULL;
    struct runner *runner = xcalloc(1, sizeof(*runner));

    runner->session = json_copy(session);
    runner->id = json_str(runner->session, "id");
    map_put(&runners, runner->id, runner);
    return runner;
}

static void set_status(void *arg, json *status)
{
    struct runner *runner = arg;

    json_free(runner->status);
    runner->status = status;
    session_publish(runner->session, "session.status", json_build("{status:r}", status));
}

static void answer_waiter(struct runner *runner, size_t index, const struct prompt_result *result)
{
    struct waiter waiter = runner->waiters.at[index];

    VEC_REMOVE(runner->waiters, index);
    free(waiter.queue_id);
    waiter.done(waiter.arg, result);
}

static void refuse_waiter(struct runner *runner, size_t index, enum error_kind kind,
                          const char *message)
{
    struct error err = {xstrdup(message), kind};

    answer_waiter(runner, index, &(struct prompt_result){&err});
    error_release(&err);
}

static void go_idle(struct runner *runner)
{
    map_remove(&runners, runner->id);
    store_release_session(runner->id);
    if (runner->status) {
        set_status(runner, json_build("{type:'idle'}"));
        session_publish(runner->session, "session.idle", NULL);
    }
    while (runner->waiters.len)
        refuse_waiter(
            runner, 0, ERROR_BUSY,
            "the session was stopped; the prompt stays queued and goes with the next one");
    free(runner->waiters.at);
    json_free(runner->status);
    json_free(runner->session);
    free(runner);
}

static void on_admitted(void *arg)
{
    struct runner *runner = arg;

    if (!json_bool(runner->turn->prompt, "noReply", false))
        set_status(runner, json_build("{type:'busy'}"));
    for (size_t i = runner->waiters.len; i--;)
        if (!runner->waiters.at[i].queue_id && runner->waiters.at[i].wait == WAIT_ACCEPTED)
            answer_waiter(runner, i, &(struct prompt_result){0});
}

/* The first queued prompt that may cut in, or with `any` the first of all. */
static json *peek(struct runner *runner, bool any)
{
    json *queue = runner->has_queue ? queue_list(runner->id, NULL) : NULL, *found = NULL;

    runner->has_queue = json_first(queue) != NULL;
    JSON_EACH (prompt, queue)
        if (!found && (any || !json_bool(prompt, "afterTurn", false)))
            found = json_copy(prompt);
    json_free(queue);
    return found;
}

static bool on_preempted(void *arg)
{
    struct runner *runner = arg;
    json *prompt = runner->turn->parent ? NULL : peek(runner, false);
    bool replies = prompt && !json_bool(prompt, "noReply", false) && !json_get(prompt, "shell") &&
                   !json_is(json_first(json_get(prompt, "parts")), "type", "compaction");

    json_free(prompt);
    return replies;
}

static void report_refusal(struct runner *runner, const struct turn *turn)
{
    const char *queue_id = json_str(turn->prompt, "id");
    struct error err = {0};
    bool told = false;

    /* One that cannot be taken off the queue would be tried for ever. */
    if (queue_id && queue_remove(runner->session, queue_id, &err) < 0 &&
        err.kind != ERROR_NOT_FOUND)
        runner->aborted = true;
    error_release(&err);
    for (size_t i = runner->waiters.len; i--;) {
        if (runner->waiters.at[i].queue_id)
            continue;
        refuse_waiter(runner, i, turn->refusal.kind, turn->refusal.message);
        told = true;
    }
    if (!told)
        session_publish(runner->session, "session.error",
                        json_build("{error:o}", turn_error("UnknownError", turn->refusal.message)));
}

static void start_turn(struct runner *runner, json *prompt, struct turn *parent);

static void on_done(void *arg, struct turn *turn)
{
    struct runner *runner = arg;
    json *next = turn->made_way && !turn->aborted ? peek(runner, false) : NULL;
    __typeof__(runner->waiters) served = {0};

    runner->turn = NULL;
    if (turn->refusal.message)
        report_refusal(runner, turn);
    if (next) {
        start_turn(runner, next, NULL);
        return;
    }
    /* They are answered last, so that they find the session idle. */
    for (size_t i = runner->waiters.len; i--;) {
        if (runner->waiters.at[i].queue_id)
            continue;
        *VEC_PUSH(served) = runner->waiters.at[i];
        VEC_REMOVE(runner->waiters, i);
    }
    take_next(runner);
    VEC_EACH (waiter, served)
        waiter->done(waiter->arg, &(struct prompt_result){NULL, turn->answer, turn->unfinished});
    free(served.at);
}

static void start_turn(struct runner *runner, json *prompt, struct turn *parent)
{
    static const struct turn_events events = {on_admitted, on_preempted, set_status, on_done};

    VEC_EACH (waiter, runner->waiters)
        if (json_is(prompt, "id", waiter->queue_id))
            str_set(&waiter->queue_id, NULL);
    runner->turn = turn_start(runner->id, prompt, parent, &events, runner);
}

static void take_next(struct runner *runner)
{
    json *prompt = runner->aborted ? NULL : peek(runner, true);
    __typeof__(runner->idlers) idlers = runner->idlers;

    memset(&runner->idlers, 0, sizeof(runner->idlers));
    if (prompt)
        start_turn(runner, prompt, NULL);
    else
        go_idle(runner);
    VEC_EACH (idler, idlers)
        idler->idle(idler->arg);
    free(idlers.at);
}

/* Prompts left from an earlier run become plain messages. */
static int adopt_leftovers(struct runner *runner, struct error *err)
{
    json *queue = queue_list(runner->id, err);
    int rc = queue ? 0 : -1;

    JSON_EACH (prompt, queue) {
        json_set_bool(prompt, "noReply", true);
        if (rc == 0 && (json_get(prompt, "shell") ||
                        json_is(json_first(json_get(prompt, "parts")), "type", "compaction"))) {
            rc = queue_remove(runner->session, json_str(prompt, "id"), err);
        } else if (rc == 0) {
            rc = queue_put(runner->session, prompt, true, err);
            runner->has_queue = true;
        }
    }
    json_free(queue);
    return rc;
}

static int enqueue(struct runner *runner, json *prompt, struct waiter waiter, struct error *err)
{
    waiter.queue_id = id_ascending("pro");
    json_set_str(prompt, "id", waiter.queue_id);
    int rc = queue_put(runner->session, prompt, false, err);

    runner->has_queue |= rc == 0;
    if (rc == 0 && waiter.wait == WAIT_ANSWER) {
        *VEC_PUSH(runner->waiters) = waiter;
        return 0;
    }
    free(waiter.queue_id);
    if (rc == 0)
        waiter.done(waiter.arg, &(struct prompt_result){0});
    return rc;
}

static int submit(const json *session, json **prompt, struct turn *parent, struct waiter waiter,
                  struct error *err)
{
    struct runner *runner = map_get(&runners, json_str(session, "id"));

    if (runner && parent)
        return error_set_kind(err, ERROR_BUSY, "session %s is busy", runner->id);
    if (runner) {
        /* A prompt that follows an abort is meant to run, even if the turn has yet to wind down. */
        if (runner->aborted && adopt_leftovers(runner, err) == 0)
            runner->aborted = false;
        return enqueue(runner, *prompt, waiter, err);
    }
    runner = runner_new(session, err);
    if (!runner)
        return -1;
    int rc = parent ? 0 : adopt_leftovers(runner, err);

    if (rc == 0 && !runner->has_queue) {
        *VEC_PUSH(runner->waiters) = waiter;
        start_turn(runner, *prompt, parent);
        *prompt = NULL;
        return 0;
    }
    rc = rc < 0 ? rc : enqueue(runner, *prompt, waiter, err);
    runner->aborted = rc < 0;
    take_next(runner);
    return rc;
}

void runner_prompt(const json *session, json *prompt, struct turn *parent, enum prompt_wait wait,
                   prompt_fn done, void *arg)
{
    struct error err = {0};

    json_set(prompt, "id", NULL);
    if (input_check(prompt, &err) < 0 ||
        submit(session, &prompt, parent, (struct waiter){.wait = wait, .done = done, .arg = arg},
               &err) < 0)
        done(arg, &(struct prompt_result){&err});
    error_release(&err);
    json_free(prompt);
}

int runner_withdraw(const json *session, const char *queue_id, struct error *err)
{
    struct runner *runner = map_get(&runners, json_str(session, "id"));

    if (queue_remove(session, queue_id, err) < 0)
        return -1;
    for (size_t i = runner ? runner->waiters.len : 0; i--;)
        if (str_is(runner->waiters.at[i].queue_id, queue_id))
            refuse_waiter(runner, i, ERROR_INVALID, "the prompt was withdrawn");
    return 0;
}

void runner_abort(const char *session_id, loop_fn idle, void *arg)
{
    struct runner *runner = map_get(&runners, session_id);

    if (!runner) {
        if (idle)
            idle(arg);
        return;
    }
    if (idle)
        *VEC_PUSH(runner->idlers) = (struct idler){idle, arg};
    runner->aborted = true;
    if (runner->turn)
        turn_abort(runner->turn);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

void runners_stop(void)
{
    while (runners.len) {
        bool idle = false;

        MAP_EACH (entry, &runners)
            runner_abort(entry->key, NULL, NULL);
        runner_abort(map_next(&runners, NULL)->key, set_flag, &idle);
        loop_run_until(&idle);
    }
}

int runner_hold(const json *session, struct error *err)
{
    if (runner_is_busy(json_str(session, "id")))
        return error_set_kind(err, ERROR_BUSY, "session %s is busy; stop it first",
                              json_str(session, "id"));
    return runner_new(session, err) ? 0 : -1;
}

void runner_release(const char *session_id)
{
    take_next(map_get(&runners, session_id));
}

bool runner_is_busy(const char *session_id)
{
    return map_get(&runners, session_id) != NULL;
}

json *runner_statuses(const char *directory)
{
    json *statuses = json_object();

    MAP_EACH (entry, &runners) {
        const struct runner *runner = entry->value;

        if (json_is(runner->session, "directory", directory))
            json_add(statuses, entry->key, json_copy(runner->status));
    }
    return statuses;
}

void runner_flush(const char *session_id)
{
    const struct runner *runner = map_get(&runners, session_id);

    if (runner && runner->turn && runner->turn->step)
        step_flush(runner->turn->step);
}

int runner_invalidate(const char *session_id, struct error *err)
{
    const struct runner *runner = map_get(&runners, session_id);

    if (runner && runner->turn)
        runner->turn->stale = true;
    return session_set(session_id, NULL, err);
}
