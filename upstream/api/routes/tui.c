/* Remote control of the TUIs that show a directory. Each order is a tui.* event. A client with no
 * event stream can fetch the orders from the control queue instead. */
#include "api/job.h"
#include "base/loop.h"
#include "base/map.h"
#include "base/text.h"
#include "session/bus.h"
#include "store/store.h"

/* A poll ends by itself, since nothing tells a route that its client has gone. */
enum { POLL_MS = 60000, MAX_QUEUED = 64, TOAST_MS = 5000 };

/* Made by a directory's first poll. */
struct control {
    json *orders; /* not fetched yet */
    struct api_request *poll;
    struct timer *patience;
};

static struct map controls;

static void answer_poll(void *arg)
{
    struct control *control = arg;
    struct api_request *poll = control->poll;

    control->poll = NULL;
    timer_stop(control->patience);
    if (poll)
        api_reply(poll, json_detach(control->orders, json_first(control->orders)));
}

static void next_order(struct api_request *request)
{
    const char *directory = api_project(request)->directory;
    struct control *control = map_get(&controls, directory);

    if (!control) {
        control = xmalloc(sizeof(*control));
        *control = (struct control){json_array(), NULL, timer_new(answer_poll, control)};
        map_put(&controls, directory, control);
    }
    answer_poll(control);
    control->poll = request;
    timer_start(control->patience, json_first(control->orders) ? 0 : POLL_MS);
}

static void enqueue(const struct project *project, const char *path, const json *body)
{
    struct control *control = map_get(&controls, project->directory);

    if (!control)
        return;
    json_append(control->orders, json_build("{path:s, body:c}", path, body));
    if (json_count(control->orders) > MAX_QUEUED)
        json_free(json_detach(control->orders, json_first(control->orders)));
    answer_poll(control);
}

static int check_toast(const json *toast, struct error *err)
{
    static const char *const variants[] = {"info", "success", "warning", "error", NULL};

    if (str_among(json_str(toast, "variant"), variants))
        return 0;
    return error_set_kind(err, ERROR_INVALID,
                          "\"variant\" must be info, success, warning or error");
}

static int check_session(const json *choice, struct error *err)
{
    json *session = store_get_session(json_str(choice, "sessionID"), err);
    int rc = session ? 0 : -1;

    json_free(session);
    return rc;
}

enum { APPEND, EXECUTE, TOAST, SELECT };

static const struct order {
    const char *type, *path;
    const char *member; /* a string that it must have */
    int (*check)(const json *properties, struct error *err);
} orders[] = {
    [APPEND] = {"tui.prompt.append", "/tui/append-prompt", "text"},
    [EXECUTE] = {"tui.command.execute", "/tui/execute-command", "command"},
    [TOAST] = {"tui.toast.show", "/tui/show-toast", "message", check_toast},
    [SELECT] = {"tui.session.select", "/tui/select-session", "sessionID", check_session},
};

static void give(struct api_request *request, const struct order *order, const json *properties)
{
    struct error err = {0};

    if (!json_str(properties, order->member)) {
        api_refuse(request, 400, "\"%s\" must be a string", order->member);
    } else if (order->check && order->check(properties, &err) < 0) {
        api_fail(request, &err);
    } else {
        json *sent = json_copy(properties);

        if (order == &orders[TOAST])
            json_set_num(sent, "duration", json_num(sent, "duration", TOAST_MS));
        enqueue(api_project(request), order->path, sent);
        bus_publish(api_project(request), order->type, sent);
        api_confirm(request, 0, NULL);
    }
}

static void publish(struct api_request *request)
{
    for (size_t i = 0; i < ARRAY_LEN(orders); i++) {
        if (json_is(request->body, "type", orders[i].type)) {
            give(request, &orders[i], json_get(request->body, "properties"));
            return;
        }
    }
    api_refuse(request, 400,
               "\"type\" must be tui.prompt.append, tui.command.execute, tui.toast.show or "
               "tui.session.select");
}

static void execute(struct api_request *request, const char *command)
{
    json *properties = json_build("{command:s}", command);

    give(request, &orders[EXECUTE], properties);
    json_free(properties);
}

/* The route takes keybind names, such as messages_page_up for the event's session.page.up. */
static void execute_command(struct api_request *request)
{
    const char *name = json_str(request->body, "command");
    char *command =
        str_starts(name, "messages_") ? xasprintf("session%s", strchr(name, '_')) : xstrdup(name);

    for (char *at = command; at && !strchr(name, '.') && (at = strchr(at, '_'));)
        *at = '.';
    execute(request, command);
    free(command);
}

static void append_prompt(struct api_request *request)
{
    give(request, &orders[APPEND], request->body);
}

static void show_toast(struct api_request *request)
{
    give(request, &orders[TOAST], request->body);
}

static void select_session(struct api_request *request)
{
    give(request, &orders[SELECT], request->body);
}

static void submit_prompt(struct api_request *request)
{
    execute(request, "prompt.submit");
}

static void clear_prompt(struct api_request *request)
{
    execute(request, "prompt.clear");
}

static void open_help(struct api_request *request)
{
    execute(request, "help.show");
}

static void open_sessions(struct api_request *request)
{
    execute(request, "session.list");
}

static void open_themes(struct api_request *request)
{
    execute(request, "theme.switch");
}

static void open_models(struct api_request *request)
{
    execute(request, "model.list");
}

static void respond(struct api_request *request)
{
    bus_publish(api_project(request), "tui.control.response",
                json_build("{body:c}", request->body));
    api_confirm(request, 0, NULL);
}

const struct api_route routes_tui[] = {
    {"POST", "/tui/append-prompt", append_prompt, "Add text to the TUI's draft"},
    {"POST", "/tui/submit-prompt", submit_prompt, "Send the draft"},
    {"POST", "/tui/clear-prompt", clear_prompt, "Clear the draft"},
    {"POST", "/tui/execute-command", execute_command, "Run a TUI command"},
    {"POST", "/tui/show-toast", show_toast, "Show a short message"},
    {"POST", "/tui/select-session", select_session, "Show a session"},
    {"POST", "/tui/publish", publish, "Give one of these orders as its event"},
    {"POST", "/tui/open-help", open_help, "Open the help"},
    {"POST", "/tui/open-sessions", open_sessions, "Open the session list"},
    {"POST", "/tui/open-themes", open_themes, "Open the theme list"},
    {"POST", "/tui/open-models", open_models, "Open the model list"},
    {"GET", "/tui/control/next", next_order,
     "Wait for the next order; 204 after a minute or at a newer poll"},
    {"POST", "/tui/control/response", respond,
     "Announce an order's outcome as tui.control.response"},
    {0},
};
