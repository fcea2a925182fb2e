#include "lsp/lsp.h"
#include "api/job.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "config/trust.h"
#include "lsp/format.h"
#include "lsp/position.h"
#include "session/instance.h"

enum { MAX_SYMBOLS = 10 };

static void get_status(struct api_request *request)
{
    const struct project *project = api_project(request);
    json *servers = lsp_status(request->instance->config, project), *list = json_array();

    JSON_EACH (server, servers) {
        const char *id = json_str(server, "id"), *root = json_str(server, "root");
        const char *below = path_within(project->directory, root);

        if (json_get(server, "failure") || json_bool(server, "ready", false))
            json_append(list,
                        json_build("{id:s, name:s, root:s, status:s}", id, id, below ? below : root,
                                   json_get(server, "failure") ? "error" : "connected"));
    }
    json_free(servers);
    api_reply(request, list);
}

static void get_formatters(struct api_request *request)
{
    api_reply(request, format_status(request->instance->config, api_project(request)));
}

static void on_symbols(void *request, const json *symbols, const char *trouble)
{
    json *list = json_array();
    size_t count = 0;

    JSON_EACH (symbol, symbols)
        if (json_at(symbol, "location.range") && count++ < MAX_SYMBOLS)
            json_append(list,
                        json_build("{name:s, kind:I, location:{uri:s, range:c}}",
                                   json_str_or(symbol, "name", ""), json_int(symbol, "kind", 0),
                                   json_str_or(symbol, "location.uri", ""),
                                   json_at(symbol, "location.range")));
    if (trouble)
        api_mark_partial(request, "a language server did not answer");
    api_reply(request, list);
}

static void find_symbols(struct api_request *request)
{
    struct error err = {0};
    const char *query = api_query_required(request, "query", &err);

    if (!query)
        api_fail(request, &err);
    else if (!lsp_request(request->instance->config, api_project(request), NULL, "workspace/symbol",
                          json_build("{query:s}", query), on_symbols, request))
        api_reply(request, json_array());
}

static void on_answer(void *request, const json *answer, const char *trouble)
{
    if (trouble && !json_first(answer))
        api_refuse(request, 502, "language server %s", trouble);
    else
        api_reply(request, json_copy(answer));
}

static struct lsp_query *ask_about(struct api_request *request, const struct strv *file)
{
    const struct config *config = request->instance->config;
    const char *question = json_str(request->params, "question");
    const char *query = json_str_or(request->query, "query", "");

    if (str_is(question, "diagnostics"))
        return lsp_diagnose(config, api_project(request), file, on_answer, request);
    char *uri = uri_from_path(file->at[0]);
    bool is_wide = str_is(question, "symbols");
    json *params =
        is_wide ? json_build("{query:s}", query) : json_build("{textDocument:{uri:s}}", uri);

    free(uri);
    return lsp_request(config, api_project(request), file->at[0],
                       is_wide ? "workspace/symbol" : "textDocument/documentSymbol", params,
                       on_answer, request);
}

static void ask(struct api_request *request)
{
    static const char *const questions[] = {"diagnostics", "symbols", "document-symbols", NULL};
    const char *given = json_str_or(request->query, "path", "");
    char *decoded = uri_to_path(given);
    char *path = path_resolve(api_project(request)->directory, decoded ? decoded : given);
    struct strv file = {0};

    strv_take(&file, path_real(path));
    if (!str_among(json_str(request->params, "question"), questions))
        api_refuse(request, 404, "ask for diagnostics, symbols or document-symbols");
    else if (!file_exists(path))
        api_refuse(request, 404, "there is no file %s", path);
    else if (!request->instance->config->lsp_allowed)
        api_refuse(request, 400, "language servers are off; see `%s trust --lsp` and the lsp key",
                   identity()->name);
    else if (!ask_about(request, &file))
        api_refuse(request, 400, "no installed language server handles %s", path);
    strv_release(&file);
    free(path);
    free(decoded);
}

static void allow(struct api_request *request)
{
    struct error err = {0};

    api_confirm(request, trust_set_servers(api_project(request), true, &err), &err);
}

const struct api_route routes_lsp[] = {
    {"GET", "/lsp", get_status, "The language servers that run or have failed"},
    {"GET", "/lsp/{question}", ask, "A file's diagnostics or symbols, as its servers give them"},
    {"POST", "/trust/lsp", allow, "Let the installed language servers run in this project"},
    {"GET", "/find/symbol", find_symbols, "Symbols from the language servers that run"},
    {"GET", "/formatter", get_formatters, "The formatters in force"},
    {0},
};
