#include "session/step.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/loop.h"
#include "base/text.h"
#include "session/calls.h"
#include "session/item.h"
#include "session/sessions.h"
#include "session/title.h"
#include "store/store.h"

static const json *session_of(const struct step *step)
{
    return step->turn->context->session;
}

static json *tokens_json(const struct usage *usage)
{
    return json_build(
        "{total:I, input:I, output:I, reasoning:I, cache:{read:I, write:I}}",
        usage->input + usage->output + usage->reasoning + usage->cache_read + usage->cache_write,
        usage->input, usage->output, usage->reasoning, usage->cache_read, usage->cache_write);
}

struct step *step_new(struct turn *turn, const struct model *model, const char *parent_id,
                      void (*done)(struct step *step))
{
    const struct context *context = turn->context;
    const struct project *project = context->instance->project;
    struct step *step = xcalloc(1, sizeof(*step));
    char *id = id_ascending("msg");

    step->turn = turn;
    step->done = done;
    step->parts = json_array();
    step->notes = json_object();
    step->closing = json_object();
    step->info = json_build("{id:s, sessionID:s, role:'assistant', parentID:s, time:{created:I}, "
                            "providerID:s, modelID:s,"
                            "variant:s, agent:s, mode:s, path:{cwd:s, root:s}, cost:0, tokens:o}",
                            id, context->id, parent_id, clock_now_ms(), model->provider_id,
                            model->id, model == context->model ? context->variant : NULL,
                            context->agent->name, context->agent->name, project->directory,
                            project->root, tokens_json(&step->usage));
    free(id);
    return turn->step = step;
}

void step_set_error(struct step *step, json *error)
{
    if (step->error)
        json_free(error);
    else
        step->error = error;
}

int step_check(struct step *step, int rc, struct error *err)
{
    step->write_failed |= rc < 0;
    if (rc < 0 && err->message)
        step_set_error(step, turn_error("UnknownError", err->message));
    error_release(err);
    return rc;
}

json *step_note(struct step *step, const json *part)
{
    return json_ensure(step->notes, json_str(part, "id"));
}

int step_save(struct step *step, const json *part)
{
    const char *id = json_str(part, "id");
    const json *note = json_get(step->notes, id);
    struct error err = {0};

    if (store_begin(&err) < 0)
        return step_check(step, -1, &err);
    int rc = session_put_part(session_of(step), part, &err);

    if (rc == 0 && json_first(note))
        rc = store_put_note(step->turn->context->id, id, note, &err);
    return step_check(step, store_end(rc, &err), &err);
}

static json *add_part(struct step *step, json *fields)
{
    json *part = session_new_part(step->info, fields);

    json_append(step->parts, part);
    return part;
}

static void report(void *arg)
{
    struct step *step = arg;

    step->done(step);
}

static void calls_over(struct step *step)
{
    loop_defer(report, step);
}

static int begin(struct step *step)
{
    struct error err = {0};

    if (store_begin(&err) < 0)
        return step_check(step, -1, &err);
    int rc = session_put_message(session_of(step), step->info, &err);

    if (rc == 0 && !step->scripted)
        rc = step_save(step, add_part(step, json_build("{type:'step-start'}")));
    return step_check(step, store_end(rc, &err), &err);
}

static int open_draft(struct step *step, const struct reply_block *block)
{
    struct draft *draft = VEC_PUSH(step->drafts);

    if (block->type == BLOCK_CALL) {
        draft->part = add_part(
            step, json_build(
                      "{type:'tool', callID:s, tool:s, state:{status:'pending', input:{}, raw:''}}",
                      block->call_id, block->name));
        json_set_num(step_note(step, draft->part), "handle",
                     (double)++step->turn->context->history->last_handle);
        step->has_calls = true;
    } else {
        draft->part = add_part(step, json_build("{type:s, text:'', time:{start:I}}",
                                                block->type == BLOCK_TEXT ? "text" : "reasoning",
                                                clock_now_ms()));
    }
    if (block->type == BLOCK_REASONING)
        json_set(step_note(step, draft->part), "prefix", digest_json(step->prefix));
    return step_save(step, draft->part);
}

static bool is_call(const struct draft *draft)
{
    return json_is(draft->part, "type", "tool");
}

static int close_text(struct step *step, struct draft *draft)
{
    struct buf whole = {0};

    draft->closed = true;
    utf8_repair(&whole, buf_slice(&draft->text));
    json_set_str(draft->part, "text", whole.data);
    json_set_num(json_get(draft->part, "time"), "end", (double)clock_now_ms());
    buf_release(&whole);
    return step_save(step, draft->part);
}

static int follow_block(struct step *step, struct draft *draft, const struct reply_block *block,
                        bool at_end)
{
    struct slice delta = slice_part(buf_slice(&block->text), draft->text.len, SIZE_MAX);
    bool changed = delta.len != 0;

    buf_add_slice(&draft->text, delta);
    if ((block->closed || at_end) &&
        !json_equal(block->replay, json_get(draft->part, "metadata"))) {
        json_set(draft->part, "metadata", json_copy(block->replay));
        changed = true;
    }
    if (is_call(draft))
        return 0;
    if (delta.len)
        session_publish(session_of(step), "message.part.delta",
                        json_build("{messageID:s, partID:s, field:'text', delta:S}",
                                   json_str(step->info, "id"), json_str(draft->part, "id"), delta));
    return (block->closed || at_end) && (!draft->closed || changed) ? close_text(step, draft) : 0;
}

static int follow_reply(struct step *step, const struct reply *reply, bool at_end)
{
    /* Most reads bring only more text, which is announced but not stored. */
    bool grouped = step->drafts.len < reply->blocks.len;
    struct error err = {0};
    int rc = 0;

    if (grouped && store_begin(&err) < 0)
        return step_check(step, -1, &err);
    for (size_t i = 0; i < reply->blocks.len && rc == 0; i++) {
        if (i == step->drafts.len)
            rc = open_draft(step, &reply->blocks.at[i]);
        if (rc == 0)
            rc = follow_block(step, &step->drafts.at[i], &reply->blocks.at[i], at_end);
    }
    return grouped ? step_check(step, store_end(rc, &err), &err) : rc;
}

/* With an error set, the calls only get their stand-in results. */
static void reply_over(struct step *step)
{
    step->stream = NULL;
    VEC_EACH (draft, step->drafts)
        if (!is_call(draft) && !draft->closed)
            close_text(step, draft);
    calls_start(step, calls_over);
}

static void on_progress(void *arg, const struct reply *reply)
{
    struct step *step = arg;

    if (step->waiting)
        step->turn->events->status(step->turn->arg, json_build("{type:'busy'}"));
    step->waiting = false;
    title_allow(step->turn->context->id);
    if (follow_reply(step, reply, false) == 0)
        return;
    stream_cancel(step->stream);
    reply_over(step);
}

static void drop_drafts(struct step *step)
{
    VEC_EACH (draft, step->drafts)
        buf_release(&draft->text);
    step->drafts.len = 0;
}

static void on_retry(void *arg, int attempt, const char *reason, int64_t wait_ms)
{
    struct step *step = arg;
    const struct turn *turn = step->turn;

    VEC_EACH (draft, step->drafts) {
        const char *id = json_str(draft->part, "id");
        struct error err = {0};

        step_check(step,
                   session_remove_part(session_of(step), json_str(step->info, "id"), id, &err),
                   &err);
        json_set(step->notes, id, NULL);
        json_free(json_detach(step->parts, draft->part));
    }
    drop_drafts(step);
    step->has_calls = false;
    step->waiting = true;
    turn->events->status(turn->arg, json_build("{type:'retry', attempt:i, message:s, next:I}",
                                               attempt, reason, clock_now_ms() + wait_ms));
}

static json *failure_error(const struct step *step, const struct failure *failure)
{
    const char *name = failure->kind == FAILURE_OVERFLOW   ? "ContextOverflowError"
                       : failure->kind == FAILURE_FILTERED ? "ContentFilterError"
                       : failure->kind == FAILURE_AUTH     ? "ProviderAuthError"
                                                           : "APIError";
    json *error = turn_error(name, failure->message), *data = json_get(error, "data");

    if (failure->kind == FAILURE_AUTH)
        json_set_str(data, "providerID", json_str(step->info, "providerID"));
    json_set_bool(data, "isRetryable", failure->retryable);
    if (failure->status)
        json_set_num(data, "statusCode", failure->status);
    return error;
}

/* An estimate: unpruned, the request would have had the spared text too, and found all of the last
 * one in the cache if the provider caches at all. */
static void note_savings(struct step *step)
{
    const struct model *model = step->turn->context->model;
    int64_t spared = estimate_tokens(step->pruning.saved_chars),
            resent = estimate_tokens(step->pruning.resent_bytes);
    struct usage unpruned = step->usage;

    if (!spared)
        return;
    if (unpruned.cache_read || unpruned.cache_write) {
        int64_t *fresh = unpruned.cache_write ? &unpruned.cache_write : &unpruned.input;

        resent = MIN_OF(resent, *fresh);
        *fresh -= resent;
        unpruned.cache_read += spared + resent;
    } else {
        unpruned.input += spared;
    }
    json_set(step->closing, "saved",
             json_build("{tokens:I, cost:f}", spared,
                        model_cost(model, &unpruned) - model_cost(model, &step->usage)));
}

static void on_end(void *arg, const struct reply *reply, const struct failure *failure)
{
    struct step *step = arg;

    title_allow(step->turn->context->id);
    follow_reply(step, reply, true);
    step->finish = reply->finish;
    step->usage = reply->usage;
    step->cost = reply->cost;
    note_savings(step);
    if (failure && !step->error) {
        step->failure = failure->kind;
        step->unavailable = failure->unavailable;
        step_set_error(step, failure_error(step, failure));
    } else if (reply->finish == FINISH_FILTERED) {
        step_set_error(step, turn_error("ContentFilterError",
                                        "The provider's content filter stopped the reply."));
    }
    reply_over(step);
}

void step_ask(struct step *step, const struct request *request)
{
    static const struct stream_events events = {on_progress, on_retry, on_end};

    step->calls_declined = request->tools_declined || !request->tools;
    if (step->error || begin(step) < 0)
        reply_over(step);
    else
        step->stream = stream_start(request, true, &events, step);
}

void step_call(struct step *step, const char *tool, json *input)
{
    char *call_id = id_ascending("call");

    step->scripted = true;
    json_set_bool(step->closing, "scripted", true);
    if (begin(step) == 0) {
        open_draft(step,
                   &(struct reply_block){BLOCK_CALL, .call_id = call_id, .name = (char *)tool});
        json_write(&step->drafts.at[0].text, input);
    }
    json_free(input);
    free(call_id);
    reply_over(step);
}

void step_abort(struct step *step)
{
    step_set_error(step, turn_error("MessageAbortedError", "The turn was stopped."));
    if (step->stream) {
        stream_cancel(step->stream);
        reply_over(step);
    } else {
        calls_abort(step->calls);
    }
}

void step_flush(struct step *step)
{
    VEC_EACH (draft, step->drafts) {
        if (is_call(draft) || draft->closed)
            continue;
        json_set(draft->part, "text", json_slice(buf_slice(&draft->text)));
        store_put_part(draft->part, NULL);
    }
    calls_flush(step->calls);
}

char *step_text(const struct step *step)
{
    struct buf text = {0};

    VEC_EACH (draft, step->drafts)
        if (json_is(draft->part, "type", "text"))
            buf_add_slice(&text, buf_slice(&draft->text));
    return buf_detach(&text);
}

static const char *finish_name(const struct step *step)
{
    if (step->finish == FINISH_LENGTH)
        return "length";
    if (step->has_calls)
        return "tool-calls";
    return step->finish == FINISH_OTHER ? "other" : "stop";
}

static void add_spending(json *session, const void *arg)
{
    const struct step *step = arg;
    const struct usage *usage = &step->usage;
    const json *old = json_get(session, "tokens");

    json_increase(session, "cost", step->cost);
    json_set(session, "tokens",
             json_build("{input:I, output:I, reasoning:I, cache:{read:I, write:I}}",
                        json_int(old, "input", 0) + usage->input,
                        json_int(old, "output", 0) + usage->output,
                        json_int(old, "reasoning", 0) + usage->reasoning,
                        json_int(old, "cache.read", 0) + usage->cache_read,
                        json_int(old, "cache.write", 0) + usage->cache_write));
}

static int write_finish(struct step *step, struct error *err)
{
    struct context *context = step->turn->context;
    json *last = json_last(step->parts);

    if (!step->error) {
        if (!step->scripted)
            last = add_part(step,
                            json_build("{type:'step-finish', reason:s, cost:f, tokens:o}",
                                       finish_name(step), step->cost, tokens_json(&step->usage)));
        json_update(step_note(step, last), step->closing);
        /* A scripted step ends with its call, which clients must not be told of twice. */
        if ((step->scripted
                 ? store_put_note(context->id, json_str(last, "id"), step_note(step, last), err)
                 : step_save(step, last)) < 0)
            return -1;
        json_set_str(step->info, "finish", finish_name(step));
        session_publish(context->session, "message.updated", json_build("{info:r}", step->info));
    }
    json_set(step->info, "error", json_copy(step->error));
    json_set_num(json_get(step->info, "time"), "completed", (double)clock_now_ms());
    if (session_put_message(context->session, step->info, err) < 0)
        return -1;
    JSON_EACH (part, step->write_failed ? step->parts : NULL)
        if (step_save(step, part) < 0)
            return -1;
    json *session = session_change(context->id, add_spending, step, err);

    if (session)
        context_set_session(context, session);
    return session ? 0 : -1;
}

static void step_free(struct step *step)
{
    step->turn->step = NULL;
    calls_free(step->calls);
    drop_drafts(step);
    free(step->drafts.at);
    json_free(step->info);
    json_free(step->parts);
    json_free(step->notes);
    json_free(step->closing);
    json_free(step->error);
    free(step);
}

static void charge(const struct step *step)
{
    step->turn->cost += step->cost;
    for (struct turn *payer = step->turn->parent; payer; payer = payer->parent)
        payer->cost += step->cost;
}

int step_close(struct step *step, const char *reminder)
{
    struct turn *turn = step->turn;
    struct error err = {0};

    json_set_str(step->closing, "reminder", reminder);
    json_set_num(step->info, "cost", step->cost);
    json_set(step->info, "tokens", tokens_json(&step->usage));
    int rc = store_begin(&err) < 0 ? -1 : store_end(write_finish(step, &err), &err);

    step_check(step, rc, &err);
    json_set(step->info, "error", json_copy(step->error));
    /* After a failed write, only the store knows what it holds. */
    turn->stale |= rc < 0 || json_is(step->error, "name", "UnknownError");
    history_add(turn->context->history, step->info, step->parts, step->notes);
    charge(step);
    rc = step->error ? -1 : 0;
    json_free(turn->answer);
    turn->answer = json_build("{info:o, parts:o}", step->info, step->parts);
    step->info = step->parts = NULL;
    step_free(step);
    return rc;
}

void step_discard(struct step *step)
{
    charge(step);
    step->turn->stale |=
        session_remove_message(session_of(step), json_str(step->info, "id"), NULL) < 0;
    step_free(step);
}
