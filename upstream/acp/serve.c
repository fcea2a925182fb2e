/* The connection: reading requests, and finding their methods. */
#include <unistd.h>

#include "acp/acp.h"
#include "acp/editor.h"
#include "base/channel.h"
#include "base/identity.h"
#include "base/loop.h"
#include "base/text.h"

enum { PROTOCOL_VERSION = 1, MAX_MESSAGE_BYTES = 64 << 20, LAST_WRITE_WAIT_MS = 5000 };

struct connection {
    struct editor editor;
    struct channel *channel;
    json *queue; /* {id, method, params} */
    bool ended;
    struct error failure;
};

static json *login_method(const json *capabilities)
{
    char *how = xasprintf("Run `%s auth login` in a terminal", identity()->name);
    json *method = json_build("{id:'login', name:'Add an API key', description:s}", how);

    if (json_bool(capabilities, "auth.terminal", false)) {
        json_set_str(method, "type", "terminal");
        json_set(method, "args", json_build("['--login']"));
    }
    free(how);
    return method;
}

static json *initialize(struct request *request)
{
    struct editor *editor = request->editor;

    json_free(editor->capabilities);
    editor->capabilities = json_copy(json_get(request->params, "clientCapabilities"));
    return json_build(
        "{protocolVersion:i, agentInfo:{name:s, version:s}, authMethods:[o],"
        "agentCapabilities:{loadSession:true, promptCapabilities:{image:true, "
        "embeddedContext:true}, mcpCapabilities:{http:true, sse:true},"
        "sessionCapabilities:{list:{}, resume:{}, fork:{}, close:{}, delete:{}, title:{}}}}",
        PROTOCOL_VERSION, identity()->name, identity()->version,
        login_method(editor->capabilities));
}

/* Only a prompt can still be under way when this is read. */
static json *cancel_request(struct request *request)
{
    MAP_EACH (entry, &request->editor->chats) {
        struct chat *chat = entry->value;

        if (chat->prompt_id && json_equal(chat->prompt_id, json_get(request->params, "requestId")))
            acp_stop_turn(chat);
    }
    return json_object();
}

static const struct method {
    const char *name;
    json *(*handle)(struct request *request);
    bool needs_chat;
    const char *strings[3]; /* the parameters that it cannot do without */
} methods[] = {
    {"initialize", initialize},
    {"authenticate", acp_authenticate},
    {"session/new", acp_new, false, {"cwd"}},
    {"session/load", acp_load, false, {"sessionId"}},
    {"session/resume", acp_resume, false, {"sessionId"}},
    {"session/fork", acp_fork, false, {"sessionId", "cwd"}},
    {"session/list", acp_list},
    {"session/delete", acp_delete, false, {"sessionId"}},
    {"session/set_title", acp_set_title, false, {"sessionId", "title"}},
    {"session/close", acp_close, true, {"sessionId"}},
    {"session/prompt", acp_prompt, true, {"sessionId"}},
    {"session/cancel", acp_cancel, true, {"sessionId"}},
    {"session/set_mode", acp_set_mode, true, {"sessionId", "modeId"}},
    {"session/set_model", acp_set_model, true, {"sessionId", "modelId"}},
    {"session/set_config_option", acp_set_option, true, {"sessionId", "configId", "value"}},
    {"$/cancel_request", cancel_request},
};

static int prepare(struct request *request, const struct method *method)
{
    const char *id = json_str(request->params, "sessionId"),
               *cwd = json_str(request->params, "cwd");

    for (size_t i = 0; i < ARRAY_LEN(method->strings) && method->strings[i]; i++)
        if (!json_str(request->params, method->strings[i]))
            return error_set_kind(&request->err, ERROR_INVALID, "\"%s\" must be a string",
                                  method->strings[i]);
    if (cwd && *cwd != '/')
        return error_set_kind(&request->err, ERROR_INVALID, "\"cwd\" must be an absolute path");
    request->chat = id ? map_get(&request->editor->chats, id) : NULL;
    if (method->needs_chat && !request->chat)
        return error_set_kind(&request->err, ERROR_NOT_FOUND, "session %s is not open", id);
    return 0;
}

static json *run_method(struct request *request, const char *name)
{
    for (const struct method *method = methods; method < methods + ARRAY_LEN(methods); method++)
        if (str_is(method->name, name))
            return prepare(request, method) < 0 ? NULL : method->handle(request);
    request->code = JSONRPC_NO_METHOD;
    error_fill(&request->err, ERROR_FAILED, "there is no method %s", name);
    return NULL;
}

static void handle(struct editor *editor, const json *message)
{
    struct request request = {editor, .id = json_get(message, "id"),
                              .params = json_get(message, "params")};
    json *result = run_method(&request, json_str(message, "method"));
    int code = request.code                          ? request.code
               : request.err.kind == ERROR_INVALID   ? JSONRPC_INVALID_PARAMS
               : request.err.kind == ERROR_NOT_FOUND ? ACP_NOT_FOUND
                                                     : JSONRPC_INTERNAL_ERROR;

    if (request.id && result)
        jsonrpc_reply(editor->rpc, request.id, json_lend(result));
    else if (request.id && request.err.message)
        jsonrpc_refuse(editor->rpc, request.id, code, request.err.message);
    json_free(result);
    error_release(&request.err);
}

static void on_request(void *arg, const json *id, const char *method, const json *params)
{
    struct connection *connection = arg;

    json_append(connection->queue, json_build("{id:c, method:s, params:c}", id, method, params));
}

static void on_skipped(void *arg, const json *id, int code, const char *why)
{
    jsonrpc_refuse(((struct connection *)arg)->editor.rpc, id, code, why);
}

static void on_send(void *arg, struct slice bytes)
{
    channel_write(((struct connection *)arg)->channel, bytes);
}

static void on_input(void *arg, struct slice bytes)
{
    struct connection *connection = arg;

    connection->ended |= !bytes.len;
    jsonrpc_feed(connection->editor.rpc, bytes.len ? bytes : slice_of("\n"), NULL);
}

static void on_broken(void *arg, const char *why)
{
    error_fill(&((struct connection *)arg)->failure, ERROR_FAILED, "cannot write to stdout: %s",
               why);
}

static void close_connection(struct connection *connection)
{
    struct editor *editor = &connection->editor;

    channel_stop_reading(connection->channel);
    MAP_EACH (entry, &editor->chats)
        acp_stop_turn(entry->value);
    while (editor->chats.len)
        acp_close_chat(map_next(&editor->chats, NULL)->value);
    channel_flush(connection->channel, LAST_WRITE_WAIT_MS);
    channel_free(connection->channel);
    map_release(&editor->chats, NULL);
    api_client_free(editor->api);
    jsonrpc_free(editor->rpc);
    json_free(editor->capabilities);
    json_free(connection->queue);
}

int acp_serve(const char *directory, const bool *stop, struct error *err)
{
    static const struct channel_events pipes = {.input = on_input, .broken = on_broken};
    static const struct jsonrpc_events messages = {on_send, on_request, on_skipped};
    struct connection connection = {.editor.api = api_client_local(directory),
                                    .queue = json_array()};

    connection.editor.rpc = jsonrpc_new(JSONRPC_LINES, MAX_MESSAGE_BYTES, &messages, &connection);
    connection.channel = channel_new(STDIN_FILENO, STDOUT_FILENO, &pipes, &connection);
    while (!*stop && !connection.failure.message) {
        json *message = json_detach(connection.queue, json_first(connection.queue));

        if (message)
            handle(&connection.editor, message);
        else if (connection.ended)
            break;
        else
            loop_run_once();
        json_free(message);
    }
    close_connection(&connection);
    *err = connection.failure;
    return err->message ? -1 : 0;
}
