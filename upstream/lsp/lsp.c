/* A query has a part for each server and file. Its timer is the only place where it ends, so no
 * answer is given in the midst of a server's own work. */
#include "lsp/lsp.h"

#include "base/clock.h"
#include "base/loop.h"
#include "base/text.h"
#include "config/trust.h"
#include "lsp/programs.h"
#include "lsp/server.h"

enum {
    MAX_SERVERS = 8,
    COLD_WAIT_MS = 8000,
    WARM_WAIT_MS = 3000,
    MUTE_WAIT_MS = 200,
    SETTLE_MS = 150, /* for a second round from a server that does not say which text it means */
    REQUEST_WAIT_MS = 20000,
    SERVER_CANCELLED = -32802,
    CONTENT_MODIFIED = -32801,
    MAX_RETRIES = 5,
};

/* How a part gets its answer. */
enum step { STEP_UNSENT, STEP_PUSH, STEP_PULL, STEP_SYNTAX, STEP_TYPES, STEP_REQUEST, STEP_DONE };

struct part {
    struct lsp_query *query;
    struct lsp_server *server; /* NULL once it is retired */
    char *path;
    enum step step;
    int64_t call, serial;
    int retries;
};

struct lsp_query {
    VEC(struct part) parts;
    char *method; /* NULL for diagnostics */
    json *params, *answer;
    char *trouble;
    struct timer *timer;
    bool is_ending;
    lsp_fn done; /* NULL if it only opens the files */
    void *arg;
};

static VEC(struct lsp_server *) servers;
static VEC(struct lsp_query *) queries;
static void (*watcher)(const struct project *project);

static void advance(struct lsp_query *query);

static void give_up(struct part *part, const char *why)
{
    if (part->call && part->server->capabilities)
        jsonrpc_notify(part->server->rpc, "$/cancelRequest", json_build("{id:I}", part->call));
    if (part->call)
        jsonrpc_forget(part->server->rpc, part->call);
    if (why && !part->query->trouble)
        part->query->trouble = xasprintf("%s: %s", json_str(part->server->program, "id"), why);
    part->call = 0;
    part->step = STEP_DONE;
}

static void retire(size_t index)
{
    struct lsp_server *server = servers.at[index];

    VEC_REMOVE(servers, index);
    VEC_EACH (query, queries) {
        VEC_EACH (part, (*query)->parts) {
            if (part->server == server && part->step != STEP_DONE)
                give_up(part, "it was stopped");
            if (part->server == server)
                part->server = NULL;
        }
        advance(*query);
    }
    if (watcher)
        watcher(server->project);
    lsp_server_retire(server);
}

static bool serves(const struct lsp_server *server, const struct project *project)
{
    return str_is(server->project->directory, project->directory);
}

/* The programs that may run now. Servers that are no longer among them are stopped. */
static json *programs_in_force(const struct config *config, const struct project *project)
{
    json *programs = config->lsp_allowed ? programs_servers(config) : NULL;

    for (size_t i = servers.len; i--;) {
        bool stays = !serves(servers.at[i], project);

        JSON_EACH (program, programs)
            stays = stays || json_equal(program, servers.at[i]->program);
        if (!stays)
            retire(i);
    }
    return programs;
}

static struct lsp_server *server_at(const struct project *project, const json *program,
                                    const char *root)
{
    size_t idlest = 0;

    for (size_t i = 0; i < servers.len; i++) {
        struct lsp_server *server = servers.at[i];

        if (serves(server, project) && str_is(server->root, root) &&
            json_equal(server->program, program))
            return server;
        idlest = server->used_ms < servers.at[idlest]->used_ms ? i : idlest;
    }
    char *installed = program_locate(program, project);
    struct project *own = installed ? project_open(project->directory, NULL) : NULL;

    free(installed);
    if (!own)
        return NULL;
    if (servers.len == MAX_SERVERS)
        retire(idlest);
    return *VEC_PUSH(servers) = lsp_server_new(own, program, xstrdup(root));
}

static void add_part(struct lsp_query *query, struct lsp_server *server, const char *path)
{
    server->used_ms = clock_steady_ms();
    *VEC_PUSH(query->parts) = (struct part){query, server, xstrdup(path), .serial = server->serial};
}

static void add_parts(struct lsp_query *query, const json *programs, const struct project *project,
                      const char *path)
{
    JSON_EACH (program, project_holds(project, path) ? programs : NULL) {
        if (!program_handles(program, path))
            continue;
        char *root = program_marked_folder(program, project, path);
        struct lsp_server *server = server_at(project, program, root ? root : trust_root(project));

        free(root);
        /* One that is given up for good is not mentioned with every edit. */
        if (server && (lsp_server_start(server) || query->method))
            add_part(query, server, path);
    }
}

/* Takes `diagnostic`. */
static void add_diagnostic(struct lsp_query *query, const char *path, json *diagnostic)
{
    if (!json_get(query->answer, path))
        json_add(query->answer, path, json_array());
    json_append(json_get(query->answer, path), diagnostic);
}

static void add_diagnostics(struct lsp_query *query, const char *path, const json *list)
{
    JSON_EACH (diagnostic, list)
        add_diagnostic(query, path, json_copy(diagnostic));
}

static json *from_tsserver(const json *found)
{
    return json_build("{range:{start:{line:I, character:I}, end:{line:I, character:I}},"
                      "severity:i, code:c, source:'typescript', message:s}",
                      json_int(found, "start.line", 1) - 1, json_int(found, "start.offset", 1) - 1,
                      json_int(found, "end.line", 1) - 1, json_int(found, "end.offset", 1) - 1,
                      json_is(found, "category", "error") ? 1 : 2, json_get(found, "code"),
                      json_str(found, "text"));
}

static void on_reply(void *arg, const json *result, const json *error);

static void send_step(struct part *part, enum step step)
{
    const struct document *document = lsp_server_document(part->server, part->path);
    const char *method = step == STEP_PULL ? "textDocument/diagnostic" : "workspace/executeCommand";
    json *params;

    if (step == STEP_REQUEST) {
        method = part->query->method;
        params = json_copy(part->query->params);
    } else if (!document) {
        part->step = STEP_DONE;
        return;
    } else if (step == STEP_PULL) {
        params = json_build("{textDocument:{uri:s}}", document->uri);
    } else {
        params =
            json_build("{command:'typescript.tsserverRequest', arguments:[s, {file:s}]}",
                       step == STEP_SYNTAX ? "syntacticDiagnosticsSync" : "semanticDiagnosticsSync",
                       document->uri);
    }
    part->step = step;
    part->call = jsonrpc_call(part->server->rpc, method, params, on_reply, part);
}

static void take_result(struct part *part, const json *result)
{
    struct lsp_query *query = part->query;

    if (part->step == STEP_PULL) {
        add_diagnostics(query, part->path, json_get(result, "items"));
    } else if (part->step != STEP_REQUEST) {
        JSON_EACH (found, json_get(result, "body"))
            add_diagnostic(query, part->path, from_tsserver(found));
    } else if (json_kind(result) == JSON_ARRAY) {
        JSON_EACH (item, result)
            json_append(query->answer, json_copy(item));
    } else if (result) {
        json_append(query->answer, json_copy(result));
    }
    if (part->step == STEP_SYNTAX) {
        send_step(part, STEP_TYPES);
        return;
    }
    part->server->is_warm |= !query->method;
    part->server->is_mute = false;
    part->step = STEP_DONE;
}

static void on_reply(void *arg, const json *result, const json *error)
{
    struct part *part = arg;
    int64_t code = json_int(error, "code", 0);

    part->call = 0;
    if (!error)
        take_result(part, result);
    else if ((code == CONTENT_MODIFIED || code == SERVER_CANCELLED) &&
             part->retries++ < MAX_RETRIES)
        send_step(part, part->step);
    else if (part->step != STEP_REQUEST)
        part->step = STEP_PUSH;
    else
        give_up(part, json_str_or(error, "message", "it refused"));
    advance(part->query);
}

/* Asking beats waiting: some servers publish in rounds, and stay silent while a file stays clean.
 */
static enum step way_to_diagnose(const json *capabilities)
{
    JSON_EACH (command, json_at(capabilities, "executeCommandProvider.commands"))
        if (json_is(command, NULL, "typescript.tsserverRequest"))
            return STEP_SYNTAX;
    return json_get(capabilities, "diagnosticProvider") ? STEP_PULL : STEP_PUSH;
}

static void begin(struct part *part)
{
    enum step step =
        part->query->method ? STEP_REQUEST : way_to_diagnose(part->server->capabilities);

    lsp_server_sync(part->server, part->path);
    if (!part->query->done)
        part->step = STEP_DONE;
    else if (step == STEP_PUSH)
        part->step = step;
    else
        send_step(part, step);
}

static bool awaits_push(const struct part *part)
{
    const struct document *document = lsp_server_document(part->server, part->path);

    return document && !document->is_answered;
}

static void advance(struct lsp_query *query)
{
    bool waits = false, settles = false;

    /* Until it is launched its parts may move, so no call may point to one. */
    if (!query->timer)
        return;
    VEC_EACH (part, query->parts) {
        if (part->step != STEP_DONE && part->server->failure)
            give_up(part, part->server->failure);
        if (part->step == STEP_UNSENT && part->server->capabilities)
            begin(part);
        waits |= part->step == STEP_PUSH ? awaits_push(part) : part->step != STEP_DONE;
        settles |= part->step == STEP_PUSH && !part->server->names_versions;
    }
    if (!waits && !query->is_ending) {
        query->is_ending = true;
        timer_start(query->timer, settles ? SETTLE_MS : 0);
    }
}

void lsp_server_progressed(struct lsp_server *server, bool status_changed)
{
    if (status_changed && watcher)
        watcher(server->project);
    VEC_EACH (query, queries)
        advance(*query);
}

static bool asks_about(const struct lsp_query *query, const char *path)
{
    VEC_EACH (part, query->parts)
        if (str_is(part->path, path))
            return true;
    return false;
}

static void conclude_part(struct part *part)
{
    struct lsp_server *server = part->server;

    if (part->step == STEP_PUSH && !awaits_push(part)) {
        const struct report *report = map_get(&server->reports, part->path);

        add_diagnostics(part->query, part->path, report ? report->list : NULL);
    } else if (part->step != STEP_DONE) {
        /* Said once, since silence may be how this server says that all is well. */
        give_up(part, server->is_mute && !part->query->method ? NULL : "no answer in time");
        server->is_mute |= part->query->done && !part->query->is_ending;
    }
    if (!server || part->query->method)
        return;
    MAP_EACH (entry, &server->reports) {
        const struct report *report = entry->value;

        if (report->serial > part->serial && !asks_about(part->query, entry->key) &&
            !json_get(part->query->answer, entry->key))
            add_diagnostics(part->query, entry->key, report->list);
    }
}

static void query_free(struct lsp_query *query)
{
    VEC_EACH (part, query->parts)
        free(part->path);
    if (query->timer)
        timer_free(query->timer);
    json_free(query->params);
    json_free(query->answer);
    free(query->parts.at);
    free(query->method);
    free(query->trouble);
    free(query);
}

static void unlist(const struct lsp_query *query)
{
    for (size_t i = queries.len; i--;)
        if (queries.at[i] == query)
            VEC_REMOVE(queries, i);
}

static void conclude(void *arg)
{
    struct lsp_query *query = arg;

    unlist(query);
    VEC_EACH (part, query->parts)
        conclude_part(part);
    if (query->done)
        query->done(query->arg, query->answer, query->trouble);
    query_free(query);
}

static int64_t patience(const struct lsp_query *query, const struct lsp_server *server)
{
    int64_t usual = server->is_warm ? WARM_WAIT_MS : COLD_WAIT_MS;

    if (server->is_mute && !query->method)
        return MUTE_WAIT_MS;
    return json_int(server->program, "timeout", query->method ? REQUEST_WAIT_MS : usual);
}

/* It is listed from the start, since making room for one server may retire another of its own. */
static struct lsp_query *query_new(const char *method, json *params, lsp_fn done, void *arg)
{
    struct lsp_query *query = xmalloc(sizeof(*query));

    *query = (struct lsp_query){.method = xstrdup(method),
                                .params = params,
                                .answer = method ? json_array() : json_object(),
                                .done = done,
                                .arg = arg};
    return *VEC_PUSH(queries) = query;
}

static struct lsp_query *launch(struct lsp_query *query)
{
    int64_t wait_ms = 0;

    if (!query->parts.len) {
        unlist(query);
        query_free(query);
        return NULL;
    }
    VEC_EACH (part, query->parts)
        wait_ms = part->server ? MAX_OF(wait_ms, patience(query, part->server)) : wait_ms;
    query->timer = timer_new(conclude, query);
    timer_start(query->timer, wait_ms);
    advance(query);
    return query;
}

struct lsp_query *lsp_diagnose(const struct config *config, const struct project *project,
                               const struct strv *paths, lsp_fn done, void *arg)
{
    json *programs = programs_in_force(config, project);
    struct lsp_query *query = query_new(NULL, NULL, done, arg);

    for (size_t i = 0; i < paths->len; i++)
        add_parts(query, programs, project, paths->at[i]);
    json_free(programs);
    return launch(query);
}

struct lsp_query *lsp_request(const struct config *config, const struct project *project,
                              const char *path, const char *method, json *params, lsp_fn done,
                              void *arg)
{
    json *programs = programs_in_force(config, project);
    struct lsp_query *query = query_new(method, params, done, arg);

    if (path)
        add_parts(query, programs, project, path);
    VEC_EACH (server, servers)
        if (!path && serves(*server, project))
            add_part(query, *server, NULL);
    json_free(programs);
    return launch(query);
}

void lsp_hurry(struct lsp_query *query)
{
    query->is_ending = true;
    timer_start(query->timer, 0);
}

void lsp_warm(const struct config *config, const struct project *project, const char *path)
{
    struct strv paths = {0};

    strv_add(&paths, path);
    lsp_diagnose(config, project, &paths, NULL, NULL);
    strv_release(&paths);
}

json *lsp_status(const struct config *config, const struct project *project)
{
    json *list = json_array();

    json_free(programs_in_force(config, project));
    VEC_EACH (each, servers) {
        const struct lsp_server *server = *each;

        if (serves(server, project))
            json_append(list, json_build("{id:s, root:s, ready:b, failure:s}",
                                         json_str(server->program, "id"), server->root,
                                         server->capabilities != NULL, server->failure));
    }
    return list;
}

void lsp_watch(void (*changed)(const struct project *project))
{
    watcher = changed;
}

void lsp_stop(const char *directory)
{
    for (size_t i = servers.len; i--;)
        if (!directory || str_is(servers.at[i]->project->directory, directory))
            retire(i);
}
