#include "lsp/server.h"

#include <signal.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "lsp/position.h"
#include "lsp/programs.h"
#include "project/git_index.h"

enum {
    MAX_STARTS = 3,
    MAX_DOCUMENTS = 32,
    MAX_REPORTS = 500,
    MAX_MESSAGE_BYTES = 32 << 20,
    LAST_WORDS_BYTES = 200,
};

static void report_free(void *report)
{
    if (report)
        json_free(((struct report *)report)->list);
    free(report);
}

static void drop_document(struct lsp_server *server, size_t index)
{
    free(server->documents.at[index].path);
    free(server->documents.at[index].uri);
    VEC_REMOVE(server->documents, index);
}

static void forget_conversation(struct lsp_server *server)
{
    while (server->documents.len)
        drop_document(server, 0);
    map_release(&server->reports, report_free);
    server->reports = (struct map){0};
    if (server->rpc)
        jsonrpc_free(server->rpc);
    server->rpc = NULL;
    buf_release(&server->last_words);
}

static void server_free(struct lsp_server *server)
{
    forget_conversation(server);
    project_free(server->project);
    json_free(server->program);
    json_free(server->capabilities);
    free(server->documents.at);
    free(server->root);
    free(server->failure);
    free(server);
}

static void fail(struct lsp_server *server, const char *why)
{
    if (server->failure)
        return;
    server->failure = text_one_line(why, 2 * (size_t)LAST_WORDS_BYTES);
    log_line(LOG_WARN, "language server %s: %s", json_str(server->program, "id"), server->failure);
    json_free(server->capabilities);
    server->capabilities = NULL;
    if (server->process)
        process_signal(server->process, SIGKILL);
    lsp_server_progressed(server, true);
}

static void on_published(struct lsp_server *server, const json *params)
{
    char *path = uri_to_path(json_str(params, "uri"));
    struct document *document = path ? lsp_server_document(server, path) : NULL;
    struct report *report = path ? map_get(&server->reports, path) : NULL;
    const json *list = json_get(params, "diagnostics");
    bool is_old = document && json_int(params, "version", document->version) < document->version;

    if (path && !report && (document || server->reports.len < MAX_REPORTS))
        map_put(&server->reports, path, report = xcalloc(1, sizeof(*report)));
    free(path);
    if (!report || is_old || json_kind(list) != JSON_ARRAY)
        return;
    if (!json_equal(report->list, list)) {
        json_free(report->list);
        *report = (struct report){json_copy(list), ++server->serial};
    }
    if (document)
        document->is_answered = server->is_warm = true;
    server->names_versions |= json_get(params, "version") != NULL;
    server->is_mute = false;
    lsp_server_progressed(server, false);
}

static json *folders_of(const struct lsp_server *server)
{
    char *uri = uri_from_path(server->root);
    json *folders = json_build("[{uri:s, name:s}]", uri, path_name(server->root));

    free(uri);
    return folders;
}

static json *settings_for(const struct lsp_server *server, const json *items)
{
    json *answers = json_array();

    JSON_EACH (item, items) {
        const json *value =
            json_at(json_get(server->program, "initialization"), json_str(item, "section"));

        json_append(answers, value ? json_copy(value) : json_null());
    }
    return answers;
}

static void on_request(void *arg, const json *id, const char *method, const json *params)
{
    static const char *const harmless[] = {
        "client/registerCapability",    "client/unregisterCapability",
        "window/showMessageRequest",    "window/workDoneProgress/create",
        "workspace/diagnostic/refresh", NULL};
    struct lsp_server *server = arg;

    if (!id && str_is(method, "textDocument/publishDiagnostics"))
        on_published(server, params);
    else if (id && str_is(method, "workspace/configuration"))
        jsonrpc_reply(server->rpc, id, settings_for(server, json_get(params, "items")));
    else if (id && str_is(method, "workspace/workspaceFolders"))
        jsonrpc_reply(server->rpc, id, folders_of(server));
    else if (id && str_among(method, harmless))
        jsonrpc_reply(server->rpc, id, NULL);
    else if (id)
        jsonrpc_refuse(server->rpc, id, JSONRPC_NO_METHOD, "not supported");
}

static void on_send(void *arg, struct slice bytes)
{
    struct lsp_server *server = arg;

    if (server->process)
        process_write(server->process, bytes);
}

static void on_skipped(void *arg, const json *id, int code, const char *why)
{
    (void)id, (void)code;
    log_line(LOG_WARN, "language server %s: %s",
             json_str(((struct lsp_server *)arg)->program, "id"), why);
}

static void on_output(void *arg, struct slice bytes)
{
    struct lsp_server *server = arg;
    struct error err = {0};

    if (!server->is_retired && !server->failure && jsonrpc_feed(server->rpc, bytes, &err) < 0)
        fail(server, err.message);
    error_release(&err);
}

static void on_errors(void *arg, struct slice bytes)
{
    struct buf *words = &((struct lsp_server *)arg)->last_words;

    buf_add_slice(words, bytes);
    if (words->len > LAST_WORDS_BYTES)
        buf_splice(words, 0, words->len - LAST_WORDS_BYTES, slice_of(""));
}

static void on_end(void *arg, int code, int signal)
{
    struct lsp_server *server = arg;
    struct buf why = {0};

    server->process = NULL;
    if (server->is_retired) {
        server_free(server);
        return;
    }
    buf_printf(&why, "it ended with %s %d%s", signal ? "signal" : "status", signal ? signal : code,
               server->last_words.len ? ": " : "");
    utf8_repair(&why, buf_slice(&server->last_words));
    fail(server, why.data);
    buf_release(&why);
}

static void on_initialized(void *arg, const json *result, const json *error)
{
    struct lsp_server *server = arg;
    const json *settings = json_get(server->program, "initialization");

    if (server->failure || !json_get(result, "capabilities")) {
        fail(server, json_str_or(error, "message", "it did not say what it can do"));
        return;
    }
    server->capabilities = json_copy(json_get(result, "capabilities"));
    jsonrpc_notify(server->rpc, "initialized", json_object());
    if (settings)
        jsonrpc_notify(server->rpc, "workspace/didChangeConfiguration",
                       json_build("{settings:c}", settings));
    lsp_server_progressed(server, true);
}

static void greet(struct lsp_server *server)
{
    static const struct jsonrpc_events events = {on_send, on_request, on_skipped};
    json *folders = folders_of(server);

    server->rpc = jsonrpc_new(JSONRPC_HEADERS, MAX_MESSAGE_BYTES, &events, server);
    jsonrpc_call(
        server->rpc, "initialize",
        json_build("{processId:i, clientInfo:{name:s}, rootUri:s, workspaceFolders:c,"
                   "initializationOptions:c, capabilities:{general:{positionEncodings:['utf-16']},"
                   "workspace:{configuration:true, workspaceFolders:true, symbol:{}},"
                   "textDocument:{synchronization:{didSave:true}, diagnostic:{}, callHierarchy:{},"
                   "publishDiagnostics:{versionSupport:true}, definition:{}, references:{},"
                   "implementation:{}, hover:{contentFormat:['plaintext', 'markdown']},"
                   "documentSymbol:{hierarchicalDocumentSymbolSupport:true}}}}",
                   (int)getpid(), identity()->name, json_str(json_first(folders), "uri"), folders,
                   json_get(server->program, "initialization")),
        on_initialized, server);
    json_free(folders);
}

struct lsp_server *lsp_server_new(struct project *project, const json *program, char *root)
{
    struct lsp_server *server = xmalloc(sizeof(*server));

    *server = (struct lsp_server){project, json_copy(program), root};
    return server;
}

bool lsp_server_start(struct lsp_server *server)
{
    static const struct process_events events = {on_output, on_end, on_errors};
    struct strv argv = {0}, env = {0};
    struct error err = {0};

    if (server->process || server->starts == MAX_STARTS)
        return server->process;
    server->starts++;
    server->is_warm = server->is_mute = false;
    forget_conversation(server);
    str_set(&server->failure, NULL);
    if (program_command(&argv, &env, server->program, server->project, NULL, &err) == 0)
        server->process =
            process_start_piped(&(struct process_spec){(const char *const *)argv.at, server->root,
                                                       (const char *const *)env.at},
                                &events, server, &err);
    if (server->process)
        greet(server);
    else
        fail(server, err.message);
    error_release(&err);
    strv_release(&argv);
    strv_release(&env);
    return true;
}

/* A server that is killed outright leaves its temporary files, which for clangd are megabytes. */
void lsp_server_retire(struct lsp_server *server)
{
    server->is_retired = true;
    if (!server->process) {
        server_free(server);
        return;
    }
    if (server->capabilities) {
        jsonrpc_forget(server->rpc, jsonrpc_call(server->rpc, "shutdown", NULL, NULL, NULL));
        jsonrpc_notify(server->rpc, "exit", NULL);
    }
    process_stop(server->process);
}

struct document *lsp_server_document(struct lsp_server *server, const char *path)
{
    VEC_EACH (document, server->documents)
        if (str_is(document->path, path))
            return document;
    return NULL;
}

static void send_text(struct lsp_server *server, struct document *document, struct slice text)
{
    const json *save = json_at(server->capabilities, "textDocumentSync.save");

    document->is_answered = false;
    if (!document->version++) {
        jsonrpc_notify(server->rpc, "textDocument/didOpen",
                       json_build("{textDocument:{uri:s, languageId:s, version:1, text:S}}",
                                  document->uri, program_language_id(document->path), text));
    } else {
        jsonrpc_notify(server->rpc, "textDocument/didChange",
                       json_build("{textDocument:{uri:s, version:I}, contentChanges:[{text:S}]}",
                                  document->uri, document->version, text));
    }
    /* The older form of the capability, a bare number, includes saves. */
    if (save ? json_bool(save, NULL, true)
             : json_int(server->capabilities, "textDocumentSync", 0) > 0)
        jsonrpc_notify(server->rpc, "textDocument/didSave",
                       json_build("{textDocument:{uri:s}, text:o}", document->uri,
                                  json_bool(save, "includeText", false) ? json_slice(text) : NULL));
}

/* Returns whether the file is still text. */
static bool refresh(struct lsp_server *server, struct document *document)
{
    struct buf text = {0};
    struct stat info;

    if (lstat(document->path, &info) < 0 || !S_ISREG(info.st_mode))
        return false;
    if (document->stamp == stat_stamp(&info))
        return true;
    bool is_text = document_read(&text, document->path);
    uint64_t hash = hash_bytes(buf_slice(&text));

    if (is_text && (!document->version || hash != document->hash))
        send_text(server, document, buf_slice(&text));
    document->stamp = stat_stamp(&info);
    document->hash = hash;
    buf_release(&text);
    return is_text;
}

static void move_to_end(struct lsp_server *server, const char *path)
{
    struct document *known = lsp_server_document(server, path);
    struct document wanted = known ? *known : (struct document){xstrdup(path), uri_from_path(path)};

    if (known)
        VEC_REMOVE(server->documents, (size_t)(known - server->documents.at));
    /* Two writes within one tick of the file system's clock can leave the same stamp. */
    wanted.stamp = 0;
    *VEC_PUSH(server->documents) = wanted;
}

void lsp_server_sync(struct lsp_server *server, const char *path)
{
    if (path)
        move_to_end(server, path);
    for (size_t i = 0; i < server->documents.len;) {
        struct document *document = &server->documents.at[i];

        if (server->documents.len <= MAX_DOCUMENTS && refresh(server, document)) {
            i++;
            continue;
        }
        if (document->version)
            jsonrpc_notify(server->rpc, "textDocument/didClose",
                           json_build("{textDocument:{uri:s}}", document->uri));
        report_free(map_remove(&server->reports, document->path));
        drop_document(server, i);
    }
}
