#include "session/calls.h"

#include "base/clock.h"
#include "session/ask.h"
#include "session/condense.h"
#include "session/job.h"
#include "session/knowledge.h"
#include "session/undo.h"
#include "store/store.h"

enum { MAX_PARALLEL = 16 };

static void on_saved(void *arg)
{
    struct job *job = arg;

    job->phase = PHASE_READY;
    calls_pump(job->calls);
}

static bool has_flag(const struct job *job, unsigned flag)
{
    return job->call.read_only || !job->call.tool || job->call.tool->flags & flag;
}

static void start(struct job *job)
{
    struct calls *calls = job->calls;

    job->started_ms = clock_now_ms();
    job_set_running(job);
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
        job_read_input(job, NULL);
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
        job->phase == PHASE_NEW ? job_find_tool(job, json_str(job->draft->part, "tool")) : NULL;
    bool alone =
        tool ? tool->flags & (TOOL_FOR_EDITORS | TOOL_FOR_PATCHERS) : !has_flag(job, TOOL_PARALLEL);

    if (alone && calls->running)
        return false;
    if (job->phase == PHASE_NEW) {
        job_prepare(job);
    } else if (job->phase == PHASE_PREPARED) {
        job_authorize(job);
    } else if (job->phase == PHASE_ALLOWED && !has_flag(job, TOOL_READ_ONLY)) {
        job->phase = PHASE_SAVING;
        undo_before_write(step->turn, &job->call, on_saved, job);
    } else {
        start(job);
    }
    return true;
}

void calls_pump(struct calls *calls)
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

void calls_start(struct step *step, void (*over)(struct step *step))
{
    struct calls *calls = xcalloc(1, sizeof(*calls));

    step->calls = calls;
    calls->step = step;
    calls->over = over;
    calls->jobs = xcalloc(step->drafts.len, sizeof(*calls->jobs));
    VEC_EACH (draft, step->drafts)
        if (json_is(draft->part, "type", "tool"))
            job_init(&calls->jobs[calls->count++], calls, draft);
    calls_pump(calls);
}

void calls_move(struct call *call, struct context *there)
{
    struct step *step = call_step(call);

    context_move(step->turn->context, there);
    for (size_t i = 0; i < step->calls->count; i++) {
        struct job *job = &step->calls->jobs[i];

        if (job->phase != PHASE_NEW)
            continue;
        json_free(job->call.metadata);
        knowledge_init_call(&job->call, step->turn->context, job->call.host, job);
    }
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
        calls_pump(calls);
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
