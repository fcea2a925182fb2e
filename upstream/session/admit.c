/* The start of a turn: from a prompt to its stored message. A prompt that is refused leaves the
 * session as it was. */
#include "base/loop.h"
#include "session/command.h"
#include "session/compact.h"
#include "session/input.h"
#include "session/news.h"
#include "session/queue.h"
#include "session/revert.h"
#include "session/sessions.h"
#include "session/step.h"
#include "session/title.h"

#include "session/recover.h"
#include "session/workspace.h"
#include "store/store.h"

static void refuse(struct turn *turn, struct error *err)
{
    turn->refusal = *err;
    *err = (struct error){0};
    turn_finish(turn);
}

static void set_fields(json *session, const void *fields)
{
    json_update(session, fields);
}

static int update_session(struct context *context, const json *message, struct error *err)
{
    char *title = title_begin(context, json_get(message, "parts"));
    json *fields = json_build("{agent:s, model:{id:s, providerID:s, variant:s}, title:s}",
                              context->agent->name, context->model->id, context->model->provider_id,
                              context->variant, title);

    if (json_bool(context->choice, "transient", false)) {
        json_set(fields, "agent", NULL);
        json_set(fields, "model", NULL);
    }
    json *session = session_change(context->id, set_fields, fields, err);

    if (session)
        context_set_session(context, session);
    json_free(fields);
    free(title);
    return session ? 0 : -1;
}

static int store(const struct turn *turn, const json *message, struct error *err)
{
    struct context *context = turn->context;
    const char *queue_id = json_str(turn->prompt, "id"), *id = json_str(turn->prompt, "messageID");

    if (json_get(context->session, "revert") && revert_commit(context->session, err) < 0)
        return -1;
    json *twin = id ? store_get_message(context->id, id, NULL) : NULL;

    if (twin) {
        json_free(twin);
        return error_set_kind(err, ERROR_INVALID, "the session has a message %s already", id);
    }
    if (queue_id && queue_remove(context->session, queue_id, err) < 0)
        return -1;
    if (!context->preamble && store_put_value(context->id, "preamble", context->present, err) < 0)
        return -1;
    if (message &&
        (input_store(context, message, err) < 0 || news_hold(context->id, NULL, err) < 0))
        return -1;
    return update_session(context, message, err);
}

/* A NULL message with no error is a request to compact, which makes its own. */
static void have_message(void *arg, json *message, struct error *err)
{
    struct turn *turn = arg;
    struct error own = {0};

    if (!message && err) {
        refuse(turn, err);
        return;
    }
    if (store_begin(&own) < 0 || store_end(store(turn, message, &own), &own) < 0) {
        refuse(turn, &own);
    } else {
        VEC_EACH (warning, turn->context->warnings)
            session_notice(turn->context->session, "warning", "%s", *warning);
        if (message)
            input_remember(turn->context, message);
        turn_proceed(turn, message);
    }
    json_free(message);
}

static void admit_compaction(struct turn *turn)
{
    struct error err = {0};

    if (turn->aborted)
        error_fill(&err, ERROR_BUSY, "the session was stopped");
    else if (!compact_can_help(turn, COMPACT_ASKED))
        error_fill(&err, ERROR_INVALID, "there is nothing to compact yet");
    have_message(turn, NULL, err.message ? &err : NULL);
}

static void add_mentions(const struct turn *turn)
{
    json *parts = json_get(turn->prompt, "parts");

    JSON_EACH (part, json_bool(turn->prompt, "mentions", false) ? parts : NULL)
        if (json_is(part, "type", "text") && !json_bool(part, "synthetic", false))
            mentions_add(parts, json_str(part, "text"), turn->context->instance,
                         turn->context->session);
}

static void have_context(void *arg, struct context *context, struct error *err)
{
    struct turn *turn = arg;

    turn->context = context;
    if (context)
        add_mentions(turn);
    if (!context || steps_recover(context, err) < 0)
        refuse(turn, err);
    else if (json_is(json_first(json_get(turn->prompt, "parts")), "type", "compaction"))
        admit_compaction(turn);
    else
        input_build(context, turn->prompt, have_message, turn);
}

struct start {
    struct turn *turn;
    char *session_id;
};

static void begin(void *arg)
{
    struct start *start = arg;
    struct turn *turn = start->turn;
    struct error err = {0};
    json *session = store_get_session(start->session_id, &err);
    struct instance *instance = session ? workspace_instance(session, &err) : NULL;

    if (instance)
        context_open(instance, session, turn->prompt,
                     turn->parent ? &turn->parent->context->policy : NULL, have_context, turn);
    else
        refuse(turn, &err);
    instance_drop(instance);
    json_free(session);
    free(start->session_id);
    free(start);
}

struct turn *turn_start(const char *session_id, json *prompt, struct turn *parent,
                        const struct turn_events *events, void *arg)
{
    struct turn *turn = xmalloc(sizeof(*turn));
    struct start *start = xmalloc(sizeof(*start));

    *turn = (struct turn){.parent = parent, .prompt = prompt, .events = events, .arg = arg};
    *start = (struct start){turn, xstrdup(session_id)};
    loop_defer(begin, start);
    return turn;
}
