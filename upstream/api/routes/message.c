/* Reading and changing stored messages. */
#include "api/session_route.h"
#include "session/sessions.h"
#include "store/store.h"

static void list(struct api_request *request)
{
    json *session = route_session(request);
    struct buf text = {0};
    struct error err = {0};
    char *cursor = NULL;

    if (!session)
        return;
    runner_flush(route_session_id(request));
    int rc =
        store_list_messages(&text, route_session_id(request), json_str(request->query, "before"),
                            MAX_OF(api_query_int(request, "limit", 0), 0), &cursor, &err);

    if (cursor)
        api_set_header(request, "x-next-cursor", cursor);
    api_conclude(request, rc < 0 ? NULL : json_raw(buf_detach(&text)), &err);
    buf_release(&text);
    free(cursor);
    json_free(session);
}

static void get(struct api_request *request)
{
    struct error err = {0};

    runner_flush(route_session_id(request));
    api_conclude(
        request,
        store_get_message(route_session_id(request), json_str(request->params, "messageID"), &err),
        &err);
}

/* Runs `change` while no turn can, and answers with what it returns. */
static void change_idle(struct api_request *request,
                        json *(*change)(const struct api_request *, const json *, struct error *))
{
    json *session = route_session(request), *result = NULL;
    struct error err = {0};

    if (!session)
        return;
    if (runner_hold(session, &err) == 0) {
        if (runner_invalidate(route_session_id(request), &err) == 0)
            result = change(request, session, &err);
        runner_release(route_session_id(request));
    }
    api_conclude(request, result, &err);
    json_free(session);
}

/* Without it, all that was undone would count again while its files stay restored. */
static int refuse_revert_point(const json *session, const char *field, const char *id,
                               struct error *err)
{
    if (!json_is(json_get(session, "revert"), field, id))
        return 0;
    return error_set_kind(err, ERROR_INVALID, "an undo starts at %s; redo or send a prompt first",
                          id);
}

static json *remove_message(const struct api_request *request, const json *session,
                            struct error *err)
{
    const char *id = json_str(request->params, "messageID");

    if (refuse_revert_point(session, "messageID", id, err) < 0 ||
        session_remove_message(session, id, err) < 0)
        return NULL;
    return json_boolean(true);
}

static json *stored_part(const struct api_request *request, struct error *err)
{
    const char *id = json_str(request->params, "partID"),
               *message_id = json_str(request->params, "messageID");
    json *part = store_get_part(route_session_id(request), id, err);

    if (!part || json_is(part, "messageID", message_id))
        return part;
    json_free(part);
    error_fill(err, ERROR_NOT_FOUND, "message %s has no part %s", message_id, id);
    return NULL;
}

static json *remove_part(const struct api_request *request, const json *session, struct error *err)
{
    json *part = stored_part(request, err);
    int rc =
        part && refuse_revert_point(session, "partID", json_str(part, "id"), err) == 0
            ? session_remove_part(session, json_str(part, "messageID"), json_str(part, "id"), err)
            : -1;

    json_free(part);
    return rc < 0 ? NULL : json_boolean(true);
}

static json *replace_part(const struct api_request *request, const json *session, struct error *err)
{
    static const char *const fixed[] = {"id", "messageID", "sessionID", "type"};
    json *old = stored_part(request, err);
    int rc = old ? 0 : -1;

    for (size_t i = 0; i < ARRAY_LEN(fixed) && rc == 0; i++)
        if (!json_is(request->body, fixed[i], json_str(old, fixed[i])))
            rc = error_set_kind(err, ERROR_INVALID, "a part's %s cannot change", fixed[i]);
    json_free(old);
    return rc < 0 || session_put_part(session, request->body, err) < 0 ? NULL
                                                                       : json_copy(request->body);
}

static void delete_message(struct api_request *request)
{
    change_idle(request, remove_message);
}

static void delete_part(struct api_request *request)
{
    change_idle(request, remove_part);
}

static void update_part(struct api_request *request)
{
    change_idle(request, replace_part);
}

const struct api_route routes_message[] = {
    {"GET", "/session/{sessionID}/message", list, "List messages, oldest first", ROUTE_GLOBAL},
    {"GET", "/session/{sessionID}/message/{messageID}", get, "Get a message", ROUTE_GLOBAL},
    {"DELETE", "/session/{sessionID}/message/{messageID}", delete_message, "Delete a message",
     ROUTE_GLOBAL},
    {"PATCH", "/session/{sessionID}/message/{messageID}/part/{partID}", update_part,
     "Replace a part", ROUTE_GLOBAL},
    {"DELETE", "/session/{sessionID}/message/{messageID}/part/{partID}", delete_part,
     "Delete a part", ROUTE_GLOBAL},
    {0},
};
