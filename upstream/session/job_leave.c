/* Judges a call's needs by the rules, and asks the user about those that they leave open. */
#include "base/text.h"
#include "session/ask.h"
#include "session/job.h"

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
            job_on_ask(&job->call, job->granted);
        else
            calls_pump(job->calls);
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
        job_set_running(job);
        step_save(step, job->draft->part);
        job->ask = ask_permission(context->session, &context->policy, need,
                                  call_reference(&job->call), on_reply, job);
        return true;
    }
    return false;
}

void job_on_ask(struct call *call, void (*granted)(struct call *call))
{
    struct job *job = call->host_data;

    job->granted = granted;
    if (!is_denied(job) && !ask_next(job))
        granted(call);
}

void job_authorize(struct job *job)
{
    if ((!job->calls->step->scripted && !job->needs_met && is_denied(job)) || ask_next(job))
        return;
    job->phase = PHASE_ALLOWED;
    if (job->call.output)
        call_fail(&job->call, "%s", job->call.output);
    else if (!job->call.tool)
        job_reject_unknown(job, json_str(job->draft->part, "tool"));
}
