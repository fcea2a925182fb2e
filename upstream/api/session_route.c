#include "api/session_route.h"

#include "session/workspace.h"
#include "store/store.h"

const char *route_session_id(const struct api_request *request)
{
    return json_str(request->params, "sessionID");
}

json *route_session(struct api_request *request)
{
    struct error err = {0};
    json *session = store_get_session(route_session_id(request), &err);

    if (!session)
        api_fail(request, &err);
    return session;
}

json *route_session_at(struct api_request *request, struct instance **instance)
{
    json *session = route_session(request);
    struct error err = {0};

    *instance = session ? workspace_instance(session, &err) : NULL;
    if (*instance || !session)
        return session;
    json_free(session);
    err.kind = ERROR_INVALID;
    api_fail(request, &err);
    return NULL;
}

static void reply(void *request, const struct prompt_result *result)
{
    if (result->refusal)
        api_fail(request, result->refusal);
    else
        api_reply(request, json_copy(result->answer));
}

static void confirm(void *request, const struct prompt_result *result)
{
    const char *failure = json_str(result->answer, "info.error.data.message");

    if (failure)
        api_refuse(request, 500, "%s", failure);
    else
        api_confirm(request, result->refusal ? -1 : 0, result->refusal);
}

static void submit(struct api_request *request, json *prompt, enum prompt_wait wait, prompt_fn done)
{
    json *session = route_session(request);

    if (session && json_kind(prompt) == JSON_OBJECT) {
        runner_prompt(session, prompt, NULL, wait, done, request);
    } else {
        if (session)
            api_refuse(request, 400, "the body must be an object with \"parts\"");
        json_free(prompt);
    }
    json_free(session);
}

void route_prompt(struct api_request *request, json *prompt, enum prompt_wait wait)
{
    submit(request, prompt, wait, reply);
}

void route_prompt_confirm(struct api_request *request, json *prompt)
{
    submit(request, prompt, WAIT_ANSWER, confirm);
}
