/* Reloading directories, and the clients' way into the log. */
#include "session/instance.h"
#include "api/route.h"
#include "base/log.h"
#include "base/text.h"
#include "lsp/lsp.h"
#include "session/bus.h"

static void dispose_one(struct api_request *request)
{
    const struct project *project = request->instance->project;

    lsp_stop(project->directory);
    instance_forget(project->directory);
    bus_publish(project, "server.instance.disposed",
                json_build("{directory:s}", project->directory));
    api_confirm(request, 0, NULL);
}

static void dispose_all(struct api_request *request)
{
    lsp_stop(NULL);
    instance_forget(NULL);
    bus_publish(NULL, "global.disposed", json_object());
    api_confirm(request, 0, NULL);
}

static void write_log(struct api_request *request)
{
    static const char *const levels[] = {
        [LOG_DEBUG] = "debug", [LOG_INFO] = "info", [LOG_WARN] = "warn", [LOG_ERROR] = "error"};
    const json *body = request->body;
    enum log_level level = LOG_DEBUG;

    while (level < LOG_OFF && !json_is(body, "level", levels[level]))
        level++;
    if (level == LOG_OFF || !json_str(body, "service") || !json_str(body, "message")) {
        api_refuse(request, 400,
                   "an entry needs a service, a message and a level: debug, info, warn or error");
        return;
    }
    /* As JSON, so that no client's text can pass for a line of our own. */
    char *entry = json_text(body);

    log_line(level, "client %s", entry);
    free(entry);
    api_confirm(request, 0, NULL);
}

const struct api_route routes_instance[] = {
    {"POST", "/instance/dispose", dispose_one, "Load the directory afresh; running turns go on"},
    {"POST", "/global/dispose", dispose_all, "Load every directory afresh", ROUTE_GLOBAL},
    {"POST", "/log", write_log, "Write to the server's log, if that is on", ROUTE_GLOBAL},
    {0},
};
