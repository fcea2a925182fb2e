#include "session/calls.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "session/ask.h"
#include "session/condense.h"
#include "session/item.h"
#include "session/knowledge.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "session/undo.h"
#include "store/store.h"
#include "tool/output.h"

enum { DOOM_LOOP_CALLS = 3, MAX_PARALLEL = 16 };

enum phase {
    PHASE_NEW,
    PHASE_PREPARED,
    PHASE_ASKING,
    PHASE_ALLOWED,
    PHASE_SAVING, /* waiting for the snapshot */
    PHASE_READY,
    PHASE_RUNNING,
    PHASE_DONE,
};

struct job {
    struct call call;
    struct calls *calls;
    struct draft *draft;
    json *input;
    uint64_t key;
    enum phase phase;
    size_t needs_met;
    struct ask *ask;
    void (*granted)(struct call *call); /* set once it has asked while running */
    struct condenser *condenser;
    int64_t started_ms;
};

struct calls {
    struct step *step;
    struct job *jobs;
    size_t count;
    size_t next; /* the first that has not started */
    size_t running;
    bool exclusive; /* the one running must run alone */
    bool pumping, finished;
    void (*over)(struct step *step);
};

static void pump(struct calls *calls);
static void on_ask(struct call *call, void (*granted)(struct call *call));

struct step *call_step(const struct call *call)
{
    return ((const struct job *)call->host_data)->calls->step;
}

static json *note_of(const struct job *job)
{
    return step_note(job->calls->step, job->draft->part);
}

json *call_reference(const struct call *call)
{
    const json *part = ((const struct job *)call->host_data)->draft->part;

    return json_build("{messageID:s, callID:s}", json_str(part, "messageID"),
                      json_str(part, "callID"));
}

void call_mark_again(struct call *call)
{
    json_set_bool(note_of(call->host_data), "again", true);
}

static void set_running(struct job *job)
{
    json_set(job->draft->part, "state",
             json_build("{status:'running', input:c, title:s, metadata:c, time:{start:I}}",
                        job->input, job->call.title, job->call.metadata, job->started_ms));
}

static void on_progress(struct call *call)
{
    struct job *job = call->host_data;

    set_running(job);
    session_publish(job->calls->step->turn->context->session, "message.part.updated",
                    json_build("{part:r, time:I}", job->draft->part, clock_now_ms()));
}

static void repair(char **text)
{
    struct buf whole = {0};

    if (!*text || utf8_valid(slice_of(*text)))
        return;
    utf8_repair(&whole, slice_of(*text));
    free(*text);
    *text = buf_detach(&whole);
}

static json *final_state(struct job *job)
{
    struct call *call = &job->call;
    json *state =
        json_build("{status:s, input:c}", call->failed ? "error" : "completed", job->input);
    json *files = call->attachments ? json_array() : NULL;

    JSON_EACH (file, call->attachments)
        json_append(files, session_new_part(job->calls->step->info, json_copy(file)));
    json_set_str(state, call->failed ? "error" : "output", call->output);
    if (!call->failed)
        json_set_str(state, "title", call->title ? call->title : "");
    json_set(state, "metadata", json_copy(call->metadata));
    json_set(state, "time", json_build("{start:I, end:I}", job->started_ms, clock_now_ms()));
    json_set(state, "attachments", files);
    return state;
}

static void record_result(struct job *job)
{
    struct call *call = &job->call;
    const struct history *history = job->calls->step->turn->context->history;
    json *note = note_of(job);

    if (!json_get(call->metadata, "truncated"))
        json_set_bool(call->metadata, "truncated", false);
    json_set_str(note, "remark", call->remark);
    json_set(note, "files", json_copy(call->files));
    if (prune_was_fetched_before(history, job->key, call->files))
        call_mark_again(call);
    json_set(job->draft->part, "state", final_state(job));
    step_save(job->calls->step, job->draft->part);
    log_line(LOG_DEBUG, "%s %s after %d ms", json_str(job->draft->part, "tool"),
             call->failed ? "failed" : "completed", (int)(clock_now_ms() - job->started_ms));
}

static void conclude(void *arg)
{
    struct job *job = arg;
    struct call *call = &job->call;
    struct calls *calls = job->calls;

    job->condenser = NULL;
    if (job->phase == PHASE_RUNNING) {
        calls->running--;
        calls->exclusive = false;
    }
    job->phase = PHASE_DONE;
    record_result(job);
    JSON_EACH (file, call->files)
        if (!(call->tool->flags & TOOL_READ_ONLY))
            session_publish(calls->step->turn->context->session, "file.edited",
                            json_build("{file:s}", json_str(file, "path")));
    pump(calls);
}

static void on_ended(struct call *call)
{
    struct job *job = call->host_data;

    repair(&call->output);
    repair(&call->remark);
    if (call->failed || !call->tool || !(call->tool->flags & TOOL_CUTS_OUTPUT))
        output_limit(call);
    job->condenser = condense_start(job->calls->step, call, conclude, job);
    if (!job->condenser)
        conclude(job);
}

static struct sighting on_sighting(struct call *call, const char *path)
{
    const struct calls *calls = ((struct job *)call->host_data)->calls;
    struct sighting sighting = knowledge_of(calls->step->turn->context->history, path);

    for (size_t i = 0; i < calls->count; i++)
        if (calls->jobs[i].phase == PHASE_DONE)
            knowledge_update(&sighting, &calls->jobs[i].call, path);
    return sighting;
}

static int64_t on_shown(struct call *call, const char *path, uint64_t hash, int64_t first,
                        int64_t last)
{
    int64_t handle =
        knowledge_shown(call_step(call)->turn->context->history, path, hash, first, last);

    if (handle)
        json_set_num(note_of(call->host_data), "points_to", (double)handle);
    return handle;
}

static bool on_instructed(struct call *call, const char *path)
{
    const struct step *step = call_step(call);

    for (size_t i = 0; i < step->calls->count; i++) {
        const struct job *job = &step->calls->jobs[i];

        if (job->phase == PHASE_DONE &&
            knowledge_lists(json_get(job->call.metadata, "loaded"), path))
            return true;
    }
    return knowledge_instructed(step->turn->context, path);
}

static const struct tool *find_tool(const struct job *job, const char *name)
{
    const struct step *step = job->calls->step;

    return step->scripted ? tools_find(name) : tools_offered(step->turn->context, name);
}

/* A call through the finder becomes one of the tool it names; the model is sent its own again. */
static void unwrap(struct job *job)
{
    struct draft *draft = job->draft;
    json *inner = find_tool(job, json_str(draft->part, "tool")) == &tool_finder
                      ? finder_unwrap(job->calls->step->turn->context, buf_slice(&draft->text))
                      : NULL;

    if (!inner)
        return;
    json_set(note_of(job), "call",
             json_build("{name:s, arguments:s}", tool_finder.name, json_str(inner, "own")));
    json_set_str(draft->part, "tool", json_str(inner, "name"));
    buf_set_len(&draft->text, 0);
    buf_add_str(&draft->text, json_str(inner, "arguments"));
    json_free(inner);
}

/* As in OpenCode, the part becomes a call of "invalid"; the model is sent its own call again. */
static void reject_unknown(struct job *job, const char *name)
{
    struct buf text = {0};
    char *arguments = json_text(job->input);

    buf_printf(&text, "There is no tool \"%s\". The tools are:", name);
    VEC_EACH (tool, job->calls->step->turn->context->tools)
        buf_printf(&text, " %s", (*tool)->name);
    json_set(note_of(job), "call", json_build("{name:s, arguments:s}", name, arguments));
    json_free(job->input);
    job->call.input = job->input = json_build("{tool:s, error:s}", name, text.data);
    json_set_str(job->draft->part, "tool", "invalid");
    str_set(&job->call.title, "Invalid tool");
    free(arguments);
    call_succeed(&job->call, buf_detach(&text));
}

/* Leaves an object in job->input whatever happens. */
static int read_input(struct job *job, struct error *err)
{
    struct slice text = slice_trim(buf_slice(&job->draft->text));
    bool maybe_cut = job->calls->step->finish == FINISH_LENGTH &&
                     job == &job->calls->jobs[job->calls->count - 1];
    json *input = text.len ? json_parse_exact(text, err) : maybe_cut ? NULL : json_object();
    bool usable = json_kind(input) == JSON_OBJECT;

    job->call.input = job->input = usable ? input : json_object();
    job->key = call_key(json_str(job->draft->part, "tool"), job->input);
    if (usable)
        return 0;
    if (input)
        error_fill(err, ERROR_INVALID, "expected an object");
    json_free(input);
    if (maybe_cut)
        return error_set(err,
                         "Not run: the reply hit the output limit inside this call's arguments.");
    return error_prefix(err, "Not run: the arguments are not valid JSON");
}

static void guard_repeats(struct job *job)
{
    struct turn *turn = job->calls->step->turn;
    const char *name = json_str(job->draft->part, "tool");

    turn->repeats = turn->last_call == job->key ? turn->repeats + 1 : 1;
    turn->last_call = job->key;
    if (turn->repeats >= DOOM_LOOP_CALLS)
        needs_add(&job->call.needs, "doom_loop", name, name,
                  json_build("{tool:s, input:c}", name, job->input));
}

/* A call that cannot run keeps its error in `output` until the repeat guard has had its say. */
static void prepare(struct job *job)
{
    struct call *call = &job->call;
    const struct tool *tool = find_tool(job, json_str(job->draft->part, "tool"));
    struct error err = {0};

    job->phase = PHASE_PREPARED;
    if (tool)
        json_set_str(job->draft->part, "tool", tool->name);
    int rc = read_input(job, &err);

    guard_repeats(job);
    if (rc == 0 && tool && (rc = tool_check_input(tool, job->input, &err)) < 0)
        finder_explain(tool, &err);
    if (rc == 0 && tool) {
        call->tool = tool;
        if (tool->prepare)
            rc = tool->prepare(call, &err);
        else
            needs_add(&call->needs, tool->permission, "*", "*", json_object());
    }
    if (rc < 0)
        str_set(&call->output, err.message);
    error_release(&err);
}

static void on_reply(void *arg, const json *reply)
{
    struct job *job = arg;
    struct step *step = job->calls->step;
    const char *message = json_str(reply, "message");

    job->ask = NULL;
    if (!job->granted)
        job->phase = PHASE_PREPARED;
    if (!json_is(reply, "reply", "reject")) {
        job->needs_met++;
        if (job->granted)
            on_ask(&job->call, job->granted);
        else
            pump(job->calls);
    } else if (!str_blank(message)) {
        call_fail(&job->call, "The user refused this call and said: %s", message);
    } else {
        step->rejected |= !json_bool(context_config(step->turn->context),
                                     "experimental.continue_loop_on_deny", false);
        call_fail(&job->call, "The user refused permission for this call.");
    }
}

static bool is_denied(struct job *job)
{
    const struct context *context = job->calls->step->turn->context;

    VEC_EACH (need, job->call.needs.list) {
        char *why = NULL;
        bool denied = ask_judge(context->session, &context->policy, need, &why) == ACTION_DENY;

        if (denied)
            call_fail(&job->call,
                      "Denied by the user's permission rules: %s. Do not work around it.", why);
        free(why);
        if (denied)
            return true;
    }
    return false;
}

/* Asks the user about the next need that the rules leave open; false if there is none. */
static bool ask_next(struct job *job)
{
    struct step *step = job->calls->step;
    const struct context *context = step->turn->context;

    for (; !step->scripted && job->needs_met < job->call.needs.list.len; job->needs_met++) {
        const struct need *need = &job->call.needs.list.at[job->needs_met];

        if (ask_judge(context->session, &context->policy, need, NULL) == ACTION_ALLOW)
            continue;
        job->phase = job->granted ? PHASE_RUNNING : PHASE_ASKING;
        set_running(job);
        step_save(step, job->draft->part);
        job->ask = ask_permission(context->session, &context->policy, need,
                                  call_reference(&job->call), on_reply, job);
        return true;
    }
    return false;
}

static void on_ask(struct call *call, void (*granted)(struct call *call))
{
    struct job *job = call->host_data;

    job->granted = granted;
    if (!is_denied(job) && !ask_next(job))
        granted(call);
}

static void authorize(struct job *job)
{
    if ((!job->calls->step->scripted && !job->needs_met && is_denied(job)) || ask_next(job))
        return;
    job->phase = PHASE_ALLOWED;
    if (job->call.output)
        call_fail(&job->call, "%s", job->call.output);
    else if (!job->call.tool)
        reject_unknown(job, json_str(job->draft->part, "tool"));
}

static void on_saved(void *arg)
{
    struct job *job = arg;

    job->phase = PHASE_READY;
    pump(job->calls);
}

static bool has_flag(const struct job *job, unsigned flag)
{
    return job->call.read_only || !job->call.tool || job->call.tool->flags & flag;
}

static void start(struct job *job)
{
    struct calls *calls = job->calls;

    job->started_ms = clock_now_ms();
    set_running(job);
    /* A call that could not be recorded must not run: after a crash nobody would know of it. */
    if (step_save(calls->step, job->draft->part) < 0)
        return;
    job->phase = PHASE_RUNNING;
    calls->running++;
    calls->exclusive = !has_flag(job, TOOL_PARALLEL);
    job->call.tool->run(&job->call);
}

static void skip(struct job *job)
{
    const struct step *step = job->calls->step;

    if (job->phase == PHASE_NEW)
        read_input(job, NULL);
    ask_withdraw(job->ask);
    job->ask = NULL;
    call_fail(&job->call, "Not run: %s.",
              step->error      ? "the step was interrupted"
              : step->rejected ? "the user refused an earlier call"
                               : "no more calls are allowed");
}

/* Takes a job one phase on; false if it has to wait. */
static bool advance(struct job *job)
{
    struct calls *calls = job->calls;
    struct step *step = calls->step;

    if (job->phase == PHASE_SAVING)
        return false;
    if (step->error || step->rejected || step->calls_declined) {
        skip(job);
        return true;
    }
    if (job->phase == PHASE_ASKING || calls->exclusive || calls->running >= MAX_PARALLEL)
        return false;
    /* One that runs alone must also look at the files only after the others are done. */
    const struct tool *tool =
        job->phase == PHASE_NEW ? find_tool(job, json_str(job->draft->part, "tool")) : NULL;
    bool alone =
        tool ? tool->flags & (TOOL_FOR_EDITORS | TOOL_FOR_PATCHERS) : !has_flag(job, TOOL_PARALLEL);

    if (alone && calls->running)
        return false;
    if (job->phase == PHASE_NEW) {
        prepare(job);
    } else if (job->phase == PHASE_PREPARED) {
        authorize(job);
    } else if (job->phase == PHASE_ALLOWED && !has_flag(job, TOOL_READ_ONLY)) {
        job->phase = PHASE_SAVING;
        undo_before_write(step->turn, &job->call, on_saved, job);
    } else {
        start(job);
    }
    return true;
}

static void pump(struct calls *calls)
{
    if (calls->pumping || calls->finished)
        return;
    calls->pumping = true;
    while (calls->next < calls->count) {
        struct job *job = &calls->jobs[calls->next];

        if (job->phase >= PHASE_RUNNING)
            calls->next++;
        else if (!advance(job))
            break;
    }
    calls->pumping = false;
    calls->finished = calls->next == calls->count && !calls->running;
    if (calls->finished)
        calls->over(calls->step);
}

static void init_job(struct job *job, struct calls *calls, struct draft *draft)
{
    static const struct call_host host = {on_ended, on_progress,   on_sighting,
                                          on_shown, on_instructed, on_ask};

    job->calls = calls;
    job->draft = draft;
    job->started_ms = clock_now_ms();
    knowledge_init_call(&job->call, calls->step->turn->context, &host, job);
    job->call.handle = json_int(note_of(job), "handle", 0);
    unwrap(job);
}

void calls_start(struct step *step, void (*over)(struct step *step))
{
    struct calls *calls = xcalloc(1, sizeof(*calls));

    step->calls = calls;
    calls->step = step;
    calls->over = over;
    calls->jobs = xcalloc(step->drafts.len, sizeof(*calls->jobs));
    VEC_EACH (draft, step->drafts)
        if (json_is(draft->part, "type", "tool"))
            init_job(&calls->jobs[calls->count++], calls, draft);
    pump(calls);
}

static void cancel(struct job *job)
{
    if (job->condenser) {
        condense_hurry(job->condenser);
    } else if (job->ask) {
        ask_withdraw(job->ask);
        job->ask = NULL;
        call_fail(&job->call, "Aborted by the user.");
    } else if (job->call.tool->cancel) {
        job->call.tool->cancel(&job->call);
    }
}

void calls_abort(struct calls *calls)
{
    for (size_t i = 0; calls && i < calls->count; i++) {
        struct job *job = &calls->jobs[i];

        if (job->phase == PHASE_RUNNING && !atomic_exchange(&job->call.cancelled, true))
            cancel(job);
    }
    if (calls)
        pump(calls);
}

void calls_flush(struct calls *calls)
{
    for (size_t i = 0; calls && i < calls->count; i++)
        if (calls->jobs[i].phase == PHASE_RUNNING)
            store_put_part(calls->jobs[i].draft->part, NULL);
}

void calls_free(struct calls *calls)
{
    if (!calls)
        return;
    for (size_t i = 0; i < calls->count; i++) {
        call_release(&calls->jobs[i].call);
        json_free(calls->jobs[i].input);
    }
    free(calls->jobs);
    free(calls);
}
