/* The loop: assemble, ask, run the calls, decide whether to go on. */
#include "session/turn.h"

#include <inttypes.h>

#include "base/text.h"
#include "session/compact.h"
#include "session/fallback.h"
#include "session/news.h"
#include "session/sessions.h"
#include "session/step.h"
#include "session/undo.h"
#include "session/wording.h"
#include "store/store.h"

enum { DEFAULT_MAX_STEPS = 2000, MAX_CUTS = 3, MAX_COMPACTIONS = 2, MAX_FORMAT_REMINDERS = 2 };

static void next_step(struct turn *turn);

json *turn_error(const char *name, const char *message)
{
    return json_build("{name:s, data:{message:s}}", name, message);
}

static void release(void *arg)
{
    struct turn *turn = arg;

    if (turn->error)
        session_publish(turn->context->session, "session.error",
                        json_build("{error:r}", turn->error));
    if (turn->context && !turn->stale && !turn->parent)
        context_retire(turn->context);
    else
        context_free(turn->context);
    turn->context = NULL;
    turn->events->done(turn->arg, turn);
    error_release(&turn->refusal);
    json_free(turn->prompt);
    json_free(turn->user);
    free(turn->first_part_id);
    json_free(turn->answer);
    json_free(turn->error);
    free(turn);
}

void turn_finish(struct turn *turn)
{
    undo_finish(turn, release, turn);
}

static void finish_with_error(struct turn *turn)
{
    turn->error = json_copy(json_at(turn->answer, "info.error"));
    turn_finish(turn);
}

/* A step that is nothing but the error, so that it shows where the answer would. */
static void fail(struct turn *turn, const char *name, const char *message)
{
    struct step *step = step_new(turn, turn->context->model, json_str(turn->user, "id"), NULL);

    step_set_error(step, turn_error(name, message));
    step_close(step, NULL);
    finish_with_error(turn);
}

void turn_abort(struct turn *turn)
{
    turn->aborted = true;
    context_hurry(turn);
    fallback_hurry(turn);
    if (turn->step)
        step_abort(turn->step);
}

static int turn_reload(struct turn *turn, struct error *err)
{
    struct context *context = turn->context;
    json *session = store_get_session(context->id, err);
    struct history *history = session ? history_load(session, context->model, err) : NULL;

    if (!history) {
        json_free(session);
        return -1;
    }
    context_set_session(context, session);
    history_free(context->history);
    context->history = history;
    turn->stale = false;
    return 0;
}

static int64_t max_steps(const struct turn *turn)
{
    const struct context *context = turn->context;

    return json_int(context->agent->info, "steps",
                    json_int(context_config(context), "max_steps", DEFAULT_MAX_STEPS));
}

static double max_cost(const struct turn *turn)
{
    return json_num(turn->prompt, "maxCost",
                    json_num(context_config(turn->context), "max_cost", 0));
}

static void warn_of_unknown_price(const struct turn *turn)
{
    const struct model *model = turn->context->model;
    /* A cap in the config is not meant for models that cost nothing. */
    bool applies = json_get(turn->prompt, "maxCost") || !(model->is_local || model->plan);

    if (max_cost(turn) > 0 && applies && !json_first(model->cost))
        session_notice(turn->context->session, "warning",
                       "The spending cap may not hold: no price is known for %s/%s. Its \"cost\" "
                       "in the config sets one.",
                       model->provider_id, model->id);
}

static bool stop_at_cap(struct turn *turn)
{
    for (const struct turn *payer = turn; payer; payer = payer->parent) {
        if (max_cost(payer) <= 0 || payer->cost < max_cost(payer))
            continue;
        session_notice(turn->context->session, "stopped",
                       "Stopped at the spending cap: this turn has cost $%.4f, and the cap is $%g.",
                       payer->cost, max_cost(payer));
        turn->unfinished = true;
        turn_finish(turn);
        return true;
    }
    return false;
}

static void summary_over(struct step *step)
{
    struct turn *turn = step->turn;
    const struct model *model = turn->context->model;
    bool by_another = !json_is(step->info, "providerID", model->provider_id) ||
                      !json_is(step->info, "modelID", model->id);
    bool failed = compact_close(step) < 0;

    /* The account may lack the small model, which must not leave the session stuck. */
    if (failed && by_another && !turn->aborted) {
        turn->small_model_failed = true;
        compact_start(turn,
                      !turn->user        ? COMPACT_ASKED
                      : turn->overflowed ? COMPACT_OVERFLOW
                                         : COMPACT_NEAR_LIMIT,
                      summary_over);
        return;
    }
    /* A request that was too long is never sent again unchanged. */
    if (!turn->user || turn->aborted || (failed && turn->overflowed)) {
        finish_with_error(turn);
        return;
    }
    if (failed)
        session_notice(turn->context->session, "warning",
                       "The conversation could not be compacted, and stays as it was: %s",
                       json_str_or(turn->answer, "info.error.data.message", ""));
    turn->summary_failed = failed;
    turn->overflowed = false;
    turn->compactions++;
    next_step(turn);
}

static void fail_to_fit(struct turn *turn, const char *cause)
{
    struct assembly assembly;
    char *explanation = assemble(&assembly, turn->context, true, NULL) < 0
                            ? NULL
                            : compact_explain(turn->context, &assembly);
    char *message = xasprintf("%s%s%s", explanation ? explanation : "",
                              cause ? " The provider said: " : "", cause ? cause : "");

    assembly_release(&assembly);
    fail(turn, "ContextOverflowError", message);
    free(message);
    free(explanation);
}

static void recover_from_overflow(struct step *step)
{
    struct turn *turn = step->turn;
    char *cause = xstrdup(json_str(step->error, "data.message"));

    turn->context->history->refused_bytes = json_int(step->closing, "bytes", 0);
    turn->overflowed = true;
    step_discard(step);
    /* A result that is too large by itself is all that may be left to cut. */
    if (!turn->compactions && !compact_can_help(turn, COMPACT_OVERFLOW))
        turn->compactions++;
    if (turn->compactions < MAX_COMPACTIONS && compact_can_help(turn, COMPACT_OVERFLOW))
        compact_start(turn, COMPACT_OVERFLOW, summary_over);
    else
        fail_to_fit(turn, cause);
    free(cause);
}

/* Mends the history where the provider's refusal says how, and tries again. */
static bool recover(struct step *step)
{
    struct turn *turn = step->turn;
    struct context *context = turn->context;
    bool too_large = json_int(step->error, "data.statusCode", 0) == 413;

    if ((step->failure == FAILURE_IMAGE || too_large) && prune_all_images(context, NULL) > 0) {
        session_notice(context->session, "warning",
                       "The provider refused an image, so the images are left out: %s",
                       json_str(step->error, "data.message"));
    } else if (step->failure == FAILURE_OVERFLOW && compact_is_automatic(context)) {
        recover_from_overflow(step);
        return true;
    } else if (step->failure != FAILURE_BINDING || prune_all_reasoning(context, NULL) <= 0) {
        return false;
    }
    step_discard(step);
    next_step(turn);
    return true;
}

static void hint_at_plain_call(const struct step *step, const char *text)
{
    static const char *const marks[] = {"<tool_call>", "<function=",   "[TOOL_CALLS]",
                                        "<|tool_call", "<｜tool▁call", NULL};
    struct slice trimmed = slice_trim(slice_of(text));
    json *object = slice_starts(trimmed, "{") ? json_parse(trimmed, NULL) : NULL;
    bool found = json_str(object, "name") &&
                 (json_get(object, "arguments") || json_get(object, "parameters"));

    for (const char *const *mark = marks;
         *mark && step->turn->context->model->protocol == PROTOCOL_CHAT; mark++)
        found |= strstr(text, *mark) != NULL;
    if (found)
        session_notice(
            step->turn->context->session, "warning",
            "The model wrote a tool call as plain text, so it was not run. Check that the server "
            "has tool "
            "calling set up for this model (llama.cpp: --jinja; vLLM: --tool-call-parser).");
    json_free(object);
}

static void check_answer(const struct step *step)
{
    struct turn *turn = step->turn;
    char *text = step_text(step);
    /* After work, silence may mean that it is done; as the only reply, it is a failure. */
    bool idle = str_blank(text) && turn->steps == 1;

    turn->unfinished |= idle;
    if (str_blank(text))
        session_notice(turn->context->session, idle ? "stopped" : "warning",
                       "The model ended its turn without an answer.");
    hint_at_plain_call(step, text);
    free(text);
}

/* Whether the model is asked again; *reminder is what it is told first. */
static bool goes_on(struct step *step, const char **reminder)
{
    struct turn *turn = step->turn;

    turn->cuts = step->finish == FINISH_LENGTH ? turn->cuts + 1 : 0;
    if (step->error || step->rejected || json_get(step->info, "structured"))
        return false;
    if (turn->cuts > MAX_CUTS) {
        step_set_error(step,
                       turn_error("MessageOutputLengthError",
                                  "The reply hit the model's output limit four times in a row."));
        return false;
    }
    if (turn->cuts)
        *reminder = wording("reminder/cut.md");
    if (turn->cuts || step->has_calls)
        return true;
    if (!json_at(turn->prompt, "format.schema")) {
        check_answer(step);
        return false;
    }
    *reminder = wording("reminder/structured.md");
    if (turn->reminders++ < json_int(turn->prompt, "format.retryCount", MAX_FORMAT_REMINDERS))
        return true;
    step_set_error(step, json_build("{name:'StructuredOutputError', data:{message:'The model gave "
                                    "no structured output.', retries:i}}",
                                    turn->reminders - 1));
    return false;
}

static void step_over(struct step *step)
{
    struct turn *turn = step->turn;
    const char *reminder = NULL;
    struct buf text = {0};

    if (step->error && !turn->aborted &&
        (recover(step) || fallback_start(step, next_step, step_over)))
        return;
    turn->steps += !step->scripted;
    if (!turn->crowded)
        turn->compactions = 0;
    bool more = goes_on(step, &reminder);
    /* With a limit of one step, a plain answer was not cut short. */
    bool at_limit = turn->steps >= max_steps(turn) && (more || turn->steps > 1);

    more &= !at_limit && !json_get(turn->prompt, "shell");
    turn->made_way = more && turn->events->preempted(turn->arg);
    if (more && turn->steps + 1 == max_steps(turn))
        reminder = wording("reminder/last-step.md");
    if (more && !turn->made_way && reminder)
        wording_add_reminder(&text, reminder);
    if (more && !turn->made_way && !step->scripted)
        json_set(step->closing, "told", news_between_steps(turn->context, &text));
    turn->unfinished |= step->rejected || at_limit;
    if (step_close(step, text.data) == 0 && at_limit)
        session_notice(turn->context->session, "stopped",
                       "Stopped at the limit of %" PRId64 " steps.", max_steps(turn));
    buf_release(&text);
    if (more && !turn->made_way && !json_at(turn->answer, "info.error"))
        next_step(turn);
    else
        finish_with_error(turn);
}

static void warn_of_limits(const struct turn *turn, const struct assembly *assembly)
{
    const struct context *context = turn->context;
    const struct model *model = context->model;

    if (estimate_tokens(assembly->fixed_bytes) >= compact_usable_tokens(context) / 2)
        session_notice(
            context->session, "warning",
            "The context window of %s/%s, %" PRId64
            " tokens, is too small: the system prompt and tools take about %" PRId64 ".%s",
            model->provider_id, model->id, model->context_limit,
            estimate_tokens(assembly->fixed_bytes),
            model->is_local
                ? " Raise it on the server (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: -c)."
                : "");
    if (max_cost(turn) > 0 && !model->is_local && !json_get(model->cost, "input"))
        session_notice(context->session, "warning",
                       "No prices are known for %s/%s, so the spending cap counts only what the "
                       "provider reports.",
                       model->provider_id, model->id);
}

static bool ends_in_typed_message(const struct turn *turn)
{
    const struct history *history = turn->context->history;
    bool typed = false;

    JSON_EACH (part, json_get(turn->prompt, "parts"))
        typed |= !json_bool(part, "synthetic", false);
    return typed && !turn->parent && !turn->steps && history->entries.len &&
           str_is(history->entries.at[history->entries.len - 1]->id, json_str(turn->user, "id"));
}

static void ask(struct turn *turn, struct assembly *assembly)
{
    struct step *step = step_new(turn, turn->context->model, json_str(turn->user, "id"), step_over);

    if (!turn->steps)
        warn_of_limits(turn, assembly);
    step->prefix = assembly->prefix;
    step->pruning = assembly->pruning;
    json_set_num(step->closing, "bytes", (double)assembly->bytes);
    assembly->request.tools_declined = turn->steps + 1 >= max_steps(turn);
    assembly->request.from_person = ends_in_typed_message(turn);
    step_ask(step, &assembly->request);
}

static void next_step(struct turn *turn)
{
    struct context *context = turn->context;
    struct assembly assembly = {0};
    struct error err = {0};

    if (stop_at_cap(turn))
        return;
    context_heed_approvals(context);
    if ((turn->stale && turn_reload(turn, &err) < 0) ||
        assemble(&assembly, context, true, &err) < 0) {
        assembly_release(&assembly);
        fail(turn, "UnknownError", err.message);
        error_release(&err);
        return;
    }
    turn->crowded = assembly.tokens >= compact_usable_tokens(context);
    bool compacts = turn->crowded && compact_is_automatic(context) && !turn->summary_failed &&
                    compact_can_help(turn, COMPACT_NEAR_LIMIT);

    if (!compacts)
        ask(turn, &assembly);
    assembly_release(&assembly);
    if (compacts && turn->compactions >= MAX_COMPACTIONS)
        fail_to_fit(turn, NULL);
    else if (compacts)
        compact_start(turn, COMPACT_NEAR_LIMIT, summary_over);
}

static void call_for_user(struct turn *turn, const char *tool, json *input)
{
    step_call(step_new(turn, turn->context->model, json_str(turn->user, "id"), step_over), tool,
              input);
}

static void compact_on_demand(struct turn *turn)
{
    turn->events->admitted(turn->arg);
    compact_start(turn, COMPACT_ASKED, summary_over);
}

void turn_proceed(struct turn *turn, const json *message)
{
    const json *subtask = NULL;

    if (!message) {
        compact_on_demand(turn);
        return;
    }
    turn->user = json_copy(json_get(message, "info"));
    turn->first_part_id = xstrdup(json_str(json_first(json_get(message, "parts")), "id"));
    turn->answer = json_build("{info:c, parts:c}", turn->user, json_get(message, "parts"));
    turn->events->admitted(turn->arg);
    if (!json_get(turn->prompt, "shell") && !json_bool(turn->prompt, "noReply", false))
        warn_of_unknown_price(turn);
    JSON_EACH (part, json_get(message, "parts"))
        subtask = json_is(part, "type", "subtask") ? part : subtask;
    if (json_bool(turn->prompt, "noReply", false))
        turn_finish(turn);
    else if (turn->aborted)
        fail(turn, "MessageAbortedError", "The turn was stopped.");
    else if (json_get(turn->prompt, "shell"))
        call_for_user(turn, "bash", json_build("{command:s}", json_str(turn->prompt, "shell")));
    else if (subtask)
        call_for_user(turn, "task",
                      json_build("{description:s, prompt:s, subagent_type:s, command:s, model:c}",
                                 json_str(subtask, "description"), json_str(subtask, "prompt"),
                                 json_str(subtask, "agent"), json_str(subtask, "command"),
                                 json_get(subtask, "model")));
    else
        next_step(turn);
}
