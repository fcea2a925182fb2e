/* Permission requests and questions. */
#include "session/ask.h"
#include "api/route.h"
#include "session/instance.h"

static const char *directory_of(const struct api_request *request)
{
    return request->instance->project->directory;
}

static void answer(struct api_request *request, enum ask_kind kind, json *reply)
{
    struct error err = {0};

    api_confirm(request, ask_answer(kind, json_str(request->params, "requestID"), reply, &err),
                &err);
    json_free(reply);
}

static void list_permissions(struct api_request *request)
{
    api_reply(request, asks_list(ASK_PERMISSION, directory_of(request)));
}

static void reply_permission(struct api_request *request)
{
    answer(request, ASK_PERMISSION, json_copy(request->body));
}

static void respond_permission(struct api_request *request)
{
    answer(request, ASK_PERMISSION, json_build("{reply:c}", json_get(request->body, "response")));
}

static void list_grants(struct api_request *request)
{
    api_reply(request, grants_list(directory_of(request)));
}

static void clear_grants(struct api_request *request)
{
    struct error err = {0};

    api_confirm(request, grants_clear(directory_of(request), &err), &err);
}

static void list_questions(struct api_request *request)
{
    api_reply(request, asks_list(ASK_QUESTION, directory_of(request)));
}

static void reply_question(struct api_request *request)
{
    answer(request, ASK_QUESTION, json_build("{answers:c}", json_get(request->body, "answers")));
}

static void reject_question(struct api_request *request)
{
    answer(request, ASK_QUESTION, json_build("{reply:'reject'}"));
}

const struct api_route routes_ask[] = {
    {"GET", "/permission", list_permissions, "List open permission requests"},
    {"POST", "/permission/{requestID}/reply", reply_permission, "Answer a permission request",
     ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/permissions/{requestID}", respond_permission,
     "Answer a permission request (deprecated)", ROUTE_GLOBAL},
    {"GET", "/permission/granted", list_grants, "List what \"always\" replies allow"},
    {"DELETE", "/permission/granted", clear_grants, "Forget all \"always\" replies"},
    {"GET", "/question", list_questions, "List open questions"},
    {"POST", "/question/{requestID}/reply", reply_question, "Answer a question", ROUTE_GLOBAL},
    {"POST", "/question/{requestID}/reject", reject_question, "Dismiss a question", ROUTE_GLOBAL},
    {0},
};
