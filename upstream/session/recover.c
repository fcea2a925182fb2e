#include "session/recover.h"

#include "base/clock.h"
#include "session/item.h"
#include "session/sessions.h"
#include "session/turn.h"
#include "store/store.h"

static int recover_step(const json *session, const char *id, struct error *err)
{
    json *message = store_get_message(json_str(session, "id"), id, err),
         *info = json_get(message, "info");
    int64_t now = clock_now_ms();
    int rc = message ? 0 : -1;

    JSON_EACH (part, json_get(message, "parts")) {
        const json *state = json_get(part, "state");

        if (rc < 0 || !(json_is(state, "status", "pending") || json_is(state, "status", "running")))
            continue;
        json_set(part, "state",
                 json_build("{status:'error', input:c, error:s, time:{start:I, end:I}}",
                            json_get(state, "input"), INTERRUPTED_RESULT,
                            json_int(state, "time.start", now), now));
        rc = session_put_part(session, part, err);
    }
    if (rc == 0) {
        json_set(info, "error",
                 turn_error("MessageAbortedError", "The program ended during this step."));
        json_set_num(json_ensure(info, "time"), "completed", (double)now);
        rc = session_put_message(session, info, err);
    }
    json_free(message);
    return rc;
}

static int recover(const struct context *context, struct error *err)
{
    const struct history *history = context->history;

    VEC_EACH (id, history->unfinished)
        if (recover_step(context->session, *id, err) < 0)
            return -1;
    return 0;
}

int steps_recover(struct context *context, struct error *err)
{
    struct history *history = context->history;

    if (!history->unfinished.len)
        return 0;
    if (store_begin(err) < 0 || store_end(recover(context, err), err) < 0)
        return -1;
    history = history_load(context->session, context->model, err);
    if (!history)
        return -1;
    history_free(context->history);
    context->history = history;
    return 0;
}
