/* Searching sessions, and moving them in and out. */
#include "session/transfer.h"
#include "api/route.h"
#include "base/identity.h"
#include "base/text.h"
#include "session/instance.h"
#include "session/migrate.h"
#include "store/store.h"

enum { DEFAULT_HITS = 50 };

static void search(struct api_request *request)
{
    const struct project *project = request->instance->project;
    struct session_query scope = {.limit = api_query_int(request, "limit", DEFAULT_HITS)};
    struct error err = {0};

    if (!env_is_on(json_str(request->query, "all"))) {
        /* All folders outside git share one project id. */
        scope.project_id = project->git_dir ? project->id : NULL;
        scope.directory = project->git_dir ? NULL : project->directory;
    }
    api_conclude(request, store_search(json_str(request->query, "query"), &scope, &err), &err);
}

static void export_session(struct api_request *request)
{
    const char *format = json_str_or(request->query, "format", "json");
    struct error err = {0};

    if (!str_is(format, "json") && !str_is(format, "markdown")) {
        api_refuse(request, 400, "the format must be json or markdown, not \"%s\"", format);
        return;
    }
    json *exported = transfer_export(json_str(request->params, "sessionID"), &err);
    if (exported && env_is_on(json_str(request->query, "sanitize")))
        transfer_sanitize(exported);
    if (exported && str_is(format, "markdown")) {
        struct buf text = {0};

        transfer_markdown(&text, exported);
        json_free(exported);
        exported = json_slice(buf_slice(&text));
        buf_release(&text);
    }
    api_conclude(request, exported, &err);
}

static void import_session(struct api_request *request)
{
    struct error err = {0};
    size_t dropped = transfer_drop_grants(request->body);
    json *info = transfer_import(request->body, request->instance->project, &err);

    api_conclude(request, info ? json_build("{info:o, droppedRules:z}", info, dropped) : NULL,
                 &err);
}

static void migrate(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request, migrate_run(json_get(request->body, "groups"), &err), &err);
}

static void survey(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request, migrate_run(NULL, &err), &err);
}

const struct api_route routes_transfer[] = {
    {"GET", "/session/search", search, "Find messages by their text"},
    {"GET", "/session/{sessionID}/export", export_session, "A whole session, as JSON or Markdown",
     ROUTE_GLOBAL},
    {"POST", "/session/import", import_session, "Add an exported session to this project"},
    {"GET", "/migrate", survey, "What could be copied from OpenCode", ROUTE_GLOBAL},
    {"POST", "/migrate", migrate, "Copy from OpenCode", ROUTE_GLOBAL},
    {0},
};
