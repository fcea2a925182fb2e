/* Starting, queueing and stopping turns. */
#include "api/session_route.h"
#include "base/text.h"
#include "session/input.h"
#include "session/queue.h"

static json *take_body(struct api_request *request)
{
    json *body = request->body;

    request->body = NULL;
    return body;
}

static void prompt(struct api_request *request)
{
    route_prompt(request, take_body(request), WAIT_ANSWER);
}

static void prompt_async(struct api_request *request)
{
    route_prompt(request, take_body(request), WAIT_ACCEPTED);
}

static void shell(struct api_request *request)
{
    const json *body = request->body;

    if (str_blank(json_str(body, "command"))) {
        api_refuse(request, 400, "\"command\" must be a command line");
        return;
    }
    route_prompt(request,
                 json_build("{messageID:c, agent:c, model:c, shell:c, parts:[{type:'text', "
                            "synthetic:true, text:s}]}",
                            json_get(body, "messageID"), json_get(body, "agent"),
                            json_get(body, "model"), json_get(body, "command"),
                            "The user ran the next command themselves."),
                 WAIT_ANSWER);
}

static void summarize(struct api_request *request)
{
    const json *model = json_get(request->body, "modelID") ? request->body : NULL;

    route_prompt_confirm(request, json_build("{model:c, parts:[{type:'compaction'}]}", model));
}

static void stopped(void *request)
{
    api_confirm(request, 0, NULL);
}

static void abort_turn(struct api_request *request)
{
    runner_abort(route_session_id(request), stopped, request);
}

static void list_queue(struct api_request *request)
{
    json *session = route_session(request);
    struct error err = {0};

    if (session)
        api_conclude(request, queue_list(route_session_id(request), &err), &err);
    json_free(session);
}

static int edit(const json *session, const char *id, const json *changes, struct error *err)
{
    json *queue = queue_list(json_str(session, "id"), err);
    int rc = queue ? error_set_kind(err, ERROR_NOT_FOUND, "no prompt %s is waiting", id) : -1;

    JSON_EACH (waiting, queue) {
        if (!json_is(waiting, "id", id))
            continue;
        error_release(err);
        json_update(waiting, changes);
        json_set_str(waiting, "id", id);
        rc = input_check(waiting, err) < 0 ? -1 : queue_put(session, waiting, true, err);
    }
    json_free(queue);
    return rc;
}

static void edit_queued(struct api_request *request)
{
    json *session = route_session(request);
    struct error err = {0};

    if (session)
        api_confirm(request,
                    edit(session, json_str(request->params, "promptID"), request->body, &err),
                    &err);
    json_free(session);
}

static void withdraw_queued(struct api_request *request)
{
    json *session = route_session(request);
    struct error err = {0};

    if (session)
        api_confirm(request, runner_withdraw(session, json_str(request->params, "promptID"), &err),
                    &err);
    json_free(session);
}

const struct api_route routes_prompt[] = {
    {"POST", "/session/{sessionID}/message", prompt, "Send a prompt and wait for the answer",
     ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/prompt_async", prompt_async, "Send a prompt", ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/shell", shell, "Run a command as the user", ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/summarize", summarize, "Compact the conversation", ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/abort", abort_turn, "Stop the running turn", ROUTE_GLOBAL},
    {"GET", "/session/{sessionID}/queue", list_queue, "List the prompts that wait", ROUTE_GLOBAL},
    {"PATCH", "/session/{sessionID}/queue/{promptID}", edit_queued, "Edit a waiting prompt",
     ROUTE_GLOBAL},
    {"DELETE", "/session/{sessionID}/queue/{promptID}", withdraw_queued,
     "Withdraw a waiting prompt", ROUTE_GLOBAL},
    {0},
};
