/* Sessions themselves. */
#include "api/extend.h"
#include "api/session_route.h"
#include "base/text.h"
#include "session/news.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "store/store.h"

enum { DEFAULT_LIST_LIMIT = 100 };

static void list(struct api_request *request)
{
    const struct project *project = request->instance->project;
    bool whole_project =
        json_is(request->query, "scope", "project") || json_get(request->query, "path");
    struct session_query query = {
        .title_holds = json_str(request->query, "search"),
        .roots_only = json_is(request->query, "roots", "true"),
        .updated_since = api_query_int(request, "start", 0),
        .limit = api_query_int(request, "limit", DEFAULT_LIST_LIMIT),
    };
    struct buf text = {0};
    struct error err = {0};

    /* Outside git, one project id covers every folder. */
    if (whole_project && project->git_dir) {
        query.project_id = project->id;
        query.path =
            str_blank(json_str(request->query, "path")) ? NULL : json_str(request->query, "path");
    } else if (!json_is(request->query, "scope", "all")) {
        query.directory = project->directory;
    }
    int rc = store_list_sessions(&text, &query, &err);

    api_conclude(request, rc < 0 ? NULL : json_raw(buf_detach(&text)), &err);
    buf_release(&text);
}

static int check_fields(const json *body, struct error *err)
{
    static const char *const actions[] = {"allow", "ask", "deny", NULL};
    static const struct {
        const char *path;
        enum json_kind kind;
    } fields[] = {{NULL, JSON_OBJECT},        {"title", JSON_STRING},
                  {"parentID", JSON_STRING},  {"agent", JSON_STRING},
                  {"model", JSON_OBJECT},     {"metadata", JSON_OBJECT},
                  {"permission", JSON_ARRAY}, {"time.archived", JSON_NUMBER}};

    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        if (json_at(body, fields[i].path) &&
            json_kind(json_at(body, fields[i].path)) != fields[i].kind)
            return error_set_kind(err, ERROR_INVALID, "%s must be %s",
                                  i ? fields[i].path : "the body", json_kind_name(fields[i].kind));
    JSON_EACH (rule, json_get(body, "permission"))
        if (!json_str(rule, "permission") || !json_str(rule, "pattern") ||
            !str_among(json_str(rule, "action"), actions))
            return error_set_kind(
                err, ERROR_INVALID,
                "a rule needs a permission, a pattern and an action: allow, ask or deny");
    return 0;
}

static void create(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request,
                 check_fields(request->body, &err) < 0
                     ? NULL
                     : session_create(request->instance, request->body, &err),
                 &err);
}

static void get(struct api_request *request)
{
    json *session = route_session(request);

    if (session)
        api_reply(request, session);
}

static void apply_update(json *info, const void *body)
{
    static const char *const replaced[] = {"title", "metadata", "permission"};

    for (size_t i = 0; i < ARRAY_LEN(replaced); i++)
        if (json_get(body, replaced[i]))
            json_set(info, replaced[i], json_copy(json_get(body, replaced[i])));
    if (json_get(body, "time"))
        json_set(json_ensure(info, "time"), "archived", json_copy(json_at(body, "time.archived")));
}

static void update(struct api_request *request)
{
    struct error err = {0};

    if (check_fields(request->body, &err) < 0)
        api_fail(request, &err);
    else
        api_conclude(request,
                     session_change(route_session_id(request), apply_update, request->body, &err),
                     &err);
}

static void update_metadata(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request,
                 api_session_change(route_session_id(request), json_str(request->params, "key"),
                                    request->body, &err),
                 &err);
}

/* The first session in the tree below `id` that is at work, or NULL. */
static char *find_busy(const char *id)
{
    json *children = runner_is_busy(id) ? NULL : session_children(id, NULL);
    char *busy = runner_is_busy(id) ? xstrdup(id) : NULL;

    JSON_EACH (child, children)
        busy = busy ? busy : find_busy(json_str(child, "id"));
    json_free(children);
    return busy;
}

static void delete_when_idle(void *arg)
{
    struct api_request *request = arg;
    char *id = xstrdup(route_session_id(request)), *busy = find_busy(id);
    struct error err = {0};

    if (busy) {
        runner_abort(busy, delete_when_idle, request);
    } else if (store_claim_session(id, &err) < 0) {
        api_fail(request, &err);
    } else {
        api_confirm(request, session_delete(id, &err), &err);
        store_release_session(id);
    }
    free(busy);
    free(id);
}

static void delete_session(struct api_request *request)
{
    delete_when_idle(request);
}

static void children(struct api_request *request)
{
    json *session = route_session(request);
    struct error err = {0};

    if (session)
        api_conclude(request, session_children(route_session_id(request), &err), &err);
    json_free(session);
}

static void fork_session(struct api_request *request)
{
    struct error err = {0};

    runner_flush(route_session_id(request));
    api_conclude(request,
                 session_fork(request->instance, route_session_id(request),
                              json_str(request->body, "messageID"), &err),
                 &err);
}

static void statuses(struct api_request *request)
{
    api_reply(request, runner_statuses(request->instance->project->directory));
}

static void get_todos(struct api_request *request)
{
    json *session = route_session(request);
    struct error err = {0};

    if (session)
        api_conclude(request, todos_get(route_session_id(request), &err), &err);
    json_free(session);
}

static void clear_todos(struct api_request *request)
{
    json *session = route_session(request), *none = json_array();
    struct error err = {0};

    if (session)
        api_confirm(
            request,
            todos_set(session, none, &err) < 0
                ? -1
                : news_hold(route_session_id(request), "The user cleared your to-do list.", &err),
            &err);
    json_free(none);
    json_free(session);
}

const struct api_route routes_session[] = {
    {"GET", "/session", list, "List sessions, newest first"},
    {"POST", "/session", create, "Create a session"},
    {"GET", "/session/status", statuses, "The status of each busy session"},
    {"GET", "/session/{sessionID}", get, "Get a session", ROUTE_GLOBAL},
    {"PATCH", "/session/{sessionID}", update, "Set title, metadata, permission or archiving",
     ROUTE_GLOBAL},
    {"PATCH", "/session/{sessionID}/metadata/{key}", update_metadata,
     "Change members under one metadata key", ROUTE_GLOBAL},
    {"DELETE", "/session/{sessionID}", delete_session, "Delete a session and its children",
     ROUTE_GLOBAL},
    {"GET", "/session/{sessionID}/children", children, "List a session's children", ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/fork", fork_session, "Copy a session, up to a message"},
    {"GET", "/session/{sessionID}/todo", get_todos, "Get the to-do list", ROUTE_GLOBAL},
    {"DELETE", "/session/{sessionID}/todo", clear_todos, "Clear the to-do list", ROUTE_GLOBAL},
    {0},
};
