/* Undo, redo and diffs. */
#include "session/revert.h"
#include "api/session_route.h"
#include "base/text.h"

static void reply(void *request, json *result, struct error *err)
{
    api_conclude(request, result, err);
}

static void moved(void *request, json *result, struct error *err)
{
    runner_release(route_session_id(request));
    api_conclude(request, result, err);
}

static void move(struct api_request *request, const char *message_id, const char *part_id)
{
    struct instance *instance;
    json *session = route_session_at(request, &instance);
    struct error err = {0};

    if (session && runner_hold(session, &err) < 0)
        api_fail(request, &err);
    else if (session)
        revert_move(instance, session, message_id, part_id, moved, request);
    instance_drop(instance);
    json_free(session);
}

static void revert(struct api_request *request)
{
    const char *part_id = json_str(request->body, "partID");

    if (json_str(request->body, "messageID"))
        move(request, json_str(request->body, "messageID"), str_blank(part_id) ? NULL : part_id);
    else
        api_refuse(request, 400, "\"messageID\" must name the first message to undo");
}

static void unrevert(struct api_request *request)
{
    move(request, NULL, NULL);
}

static void diff(struct api_request *request)
{
    const char *message_id = json_str(request->query, "messageID");
    struct instance *instance;
    json *session = route_session_at(request, &instance);

    if (session)
        revert_diffs(instance, session, str_blank(message_id) ? NULL : message_id, reply, request);
    instance_drop(instance);
    json_free(session);
}

const struct api_route routes_revert[] = {
    {"POST", "/session/{sessionID}/revert", revert, "Undo from a message, or one of its parts, on",
     ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/unrevert", unrevert, "Redo all that was undone", ROUTE_GLOBAL},
    {"GET", "/session/{sessionID}/diff", diff,
     "What the session, or with ?messageID one turn, changed", ROUTE_GLOBAL},
    {0},
};
