#include "session/command.h"
#include "api/session_route.h"
#include "base/id.h"
#include "base/text.h"
#include "session/sessions.h"
#include "store/store.h"

static void list(struct api_request *request)
{
    api_reply(request, commands_list(request->instance));
}

static void announce(struct api_request *request, const json *prompt)
{
    json *session = store_get_session(route_session_id(request), NULL);

    if (session)
        session_publish(
            session, "command.executed",
            json_build("{name:s, arguments:s, messageID:s}", json_str(prompt, "command"),
                       json_str_or(prompt, "arguments", ""), json_str(prompt, "messageID")));
    json_free(session);
}

static void send_prompt(void *arg, json *prompt, struct error *err)
{
    struct api_request *request = arg;
    char *id = id_ascending("msg");

    if (prompt && !json_get(prompt, "messageID"))
        json_set_str(prompt, "messageID", id);
    free(id);
    if (!prompt) {
        api_fail(request, err);
        return;
    }
    announce(request, prompt);
    if (json_get(request->body, "command"))
        route_prompt(request, prompt,
                     json_is(request->query, "async", "true") ? WAIT_ACCEPTED : WAIT_ANSWER);
    else
        route_prompt_confirm(request, prompt);
}

/* Takes `call`. */
static void expand(struct api_request *request, json *call)
{
    struct instance *instance;
    json *session = route_session_at(request, &instance);

    if (session)
        command_expand(instance, session, call, send_prompt, request);
    instance_drop(instance);
    json_free(session);
    json_free(call);
}

static void run_command(struct api_request *request)
{
    if (str_blank(json_str(request->body, "command")))
        api_refuse(request, 400, "\"command\" must name a command");
    else
        expand(request, json_copy(request->body));
}

static void run_init(struct api_request *request)
{
    const json *body = request->body;

    expand(request,
           json_build("{command:'init', messageID:c, model:c}", json_get(body, "messageID"),
                      json_get(body, "modelID") ? body : NULL));
}

const struct api_route routes_command[] = {
    {"GET", "/command", list, "List commands"},
    {"POST", "/session/{sessionID}/command", run_command,
     "Run a command; ?async=true does not wait", ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/init", run_init, "Have AGENTS.md written", ROUTE_GLOBAL},
    {0},
};
