/* The inspector. */
#include "api/session_route.h"
#include "base/text.h"
#include "session/input.h"
#include "session/inspect.h"
#include "session/workspace.h"
#include "store/notes.h"
#include "store/store.h"

struct look {
    struct api_request *request;
    struct context *context;
};

static bool wants(const struct api_request *request, const char *name)
{
    return json_bool(request->body, name, json_is(request->query, name, "true"));
}

static void conclude(struct look *look, json *report, struct error *err)
{
    api_conclude(look->request, report, err);
    context_free(look->context);
    free(look);
}

static void have_message(void *arg, json *message, struct error *err)
{
    struct look *look = arg;
    struct inspection wanted = {message, wants(look->request, "text"),
                                wants(look->request, "request")};
    struct error own = {0};

    if (!message && err)
        conclude(look, NULL, err);
    else
        conclude(look, inspect_request(look->context, &wanted, &own), &own);
    json_free(message);
}

static void have_context(void *arg, struct context *context, struct error *err)
{
    struct look *look = arg;

    look->context = context;
    if (!context)
        conclude(look, NULL, err);
    else if (json_get(look->request->body, "parts"))
        input_build(context, look->request->body, have_message, look);
    else
        have_message(look, NULL, NULL);
}

/* The tools and system text that a prompt chose are taken to be the next one's too. */
static json *last_choice(const char *session_id)
{
    char *id = session_id ? store_last_message(session_id, "user", NULL) : NULL;
    json *message = id ? store_get_message(session_id, id, NULL) : NULL;
    json *choice = json_build("{tools:c, system:c}", json_at(message, "info.tools"),
                              json_at(message, "info.system"));

    json_free(message);
    free(id);
    return choice;
}

static void inspect(struct api_request *request)
{
    const char *id = route_session_id(request);
    struct instance *instance = id ? NULL : instance_hold(request->instance);
    json *session = id ? route_session_at(request, &instance) : json_object();
    struct error err = {0};

    if (!session)
        return;
    if (!json_get(request->body, "parts") || input_check(request->body, &err) == 0) {
        struct look *look = xcalloc(1, sizeof(*look));
        json *choice = last_choice(id);

        look->request = request;
        json_update(choice, request->body);
        json_merge(json_ensure(session, "metadata"), json_get(request->body, "metadata"));
        if (!id && json_at(session, "metadata.workspace")) {
            json_set_str(session, "directory", instance->project->directory);
            workspace_enter(&instance, session);
        }
        runner_flush(id);
        context_open(instance, session, choice, NULL, have_context, look);
        json_free(choice);
    } else {
        api_fail(request, &err);
    }
    instance_drop(instance);
    json_free(session);
}

static void usage(struct api_request *request)
{
    json *session = route_session(request);
    struct error err = {0};

    if (session)
        api_conclude(request, inspect_usage(route_session_id(request), &err), &err);
    json_free(session);
}

static void set_result(struct api_request *request)
{
    const char *id = route_session_id(request);
    struct error err = {0};
    int64_t handle = 0;

    str_to_int(json_str(request->params, "handle"), &handle);
    int rc = inspect_set_result(id, handle, json_str(request->body, "state"), &err);

    api_confirm(request, rc < 0 ? rc : runner_invalidate(id, &err), &err);
}

static void get_result(struct api_request *request)
{
    const char *id = route_session_id(request);
    struct error err = {0};
    int64_t handle = 0;

    str_to_int(json_str(request->params, "handle"), &handle);
    runner_flush(id);
    char *part_id = store_find_handle(id, handle, &err);

    api_conclude(request, part_id ? store_get_part(id, part_id, &err) : NULL, &err);
    free(part_id);
}

static void list_handles(struct api_request *request)
{
    struct error err = {0};
    const char *since = json_str(request->query, "since");

    api_conclude(request, store_list_handles(route_session_id(request), since, &err), &err);
}

const struct api_route routes_context[] = {
    {"POST", "/context", inspect, "The first request of a session that is still a draft"},
    {"GET", "/session/{sessionID}/context", inspect, "The segments of the next request",
     ROUTE_GLOBAL},
    {"POST", "/session/{sessionID}/context", inspect, "The same, for a given prompt", ROUTE_GLOBAL},
    {"GET", "/session/{sessionID}/usage", usage, "Tokens, cache hits, cost and savings by step",
     ROUTE_GLOBAL},
    {"GET", "/session/{sessionID}/result", list_handles, "The handle of each call, by part id",
     ROUTE_GLOBAL},
    {"GET", "/session/{sessionID}/result/{handle}", get_result, "The tool part with that handle",
     ROUTE_GLOBAL},
    {"PUT", "/session/{sessionID}/result/{handle}", set_result, "Pin or drop a tool result",
     ROUTE_GLOBAL},
    {0},
};
