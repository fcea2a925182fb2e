/* Opening, listing and closing sessions. */
#include <inttypes.h>
#include <time.h>

#include "acp/editor.h"
#include "base/loop.h"
#include "base/text.h"

enum { PAGE_SESSIONS = 100 };

static void chat_free(struct chat *chat)
{
    api_client_free(chat->api);
    acp_asks_release(chat);
    strv_release(&chat->children);
    map_release(&chat->messages, NULL);
    map_release(&chat->texts, free);
    json_free(chat->calls);
    json_free(chat->agents);
    json_free(chat->providers);
    json_free(chat->commands);
    json_free(chat->usage);
    free(chat->agent);
    free(chat->model);
    free(chat->variant);
    free(chat->title);
    free(chat->directory);
    free(chat->id);
    free(chat);
}

void acp_close_chat(struct chat *chat)
{
    acp_stop_turn(chat);
    loop_run_until(&chat->idle);
    map_remove(&chat->editor->chats, chat->id);
    chat_free(chat);
}

/* `session` is NULL for one that is yet to be made. */
static struct chat *chat_new(struct request *request, const char *directory, const json *session)
{
    struct chat *chat = xmalloc(sizeof(*chat));

    *chat = (struct chat){request->editor, api_client_local(directory), .calls = json_object(),
                          .idle = true};
    if (acp_options_load(request, chat, session) == 0)
        return chat;
    chat_free(chat);
    return NULL;
}

static json *pairs_as_object(const json *pairs)
{
    json *object = json_object();

    JSON_EACH (pair, pairs)
        json_set_str(object, json_str_or(pair, "name", ""), json_str(pair, "value"));
    return object;
}

static json *server_config(const json *server)
{
    if (json_get(server, "url"))
        return json_build("{type:'remote', url:c, headers:o}", json_get(server, "url"),
                          pairs_as_object(json_get(server, "headers")));
    json *command = json_build("[c]", json_get(server, "command"));

    JSON_EACH (word, json_get(server, "args"))
        json_append(command, json_copy(word));
    return json_build("{type:'local', command:o, environment:o}", command,
                      pairs_as_object(json_get(server, "env")));
}

static void server_added(void *chat, struct api_result *result)
{
    if (result->error)
        acp_notice(chat, "warning", result->error);
}

static void add_server(struct chat *chat, const json *server)
{
    api_call(chat->api, server_added, chat,
             json_build("{name:c, config:o}", json_get(server, "name"), server_config(server)),
             "POST /mcp?wait=false");
}

/* Answers the request, since an editor drops updates for a session that it does not know yet. */
static void chat_start(struct request *request, struct chat *chat, const json *session, bool replay)
{
    chat->id = xstrdup(json_str(session, "id"));
    chat->directory = xstrdup(json_str(session, "directory"));
    chat->title = xstrdup(json_str(session, "title"));
    if (!session || (replay && acp_replay(chat, session, &request->err) < 0)) {
        chat_free(chat);
        return;
    }
    json *result = acp_options_describe(chat);

    json_set_str(result, "sessionId", chat->id);
    map_put(&chat->editor->chats, chat->id, chat);
    api_subscribe(chat->api, acp_on_event, chat);
    jsonrpc_reply(chat->editor->rpc, request->id, result);
    acp_announce_commands(chat);
    JSON_EACH (server, json_get(request->params, "mcpServers"))
        add_server(chat, server);
}

json *acp_new(struct request *request)
{
    struct chat *chat = chat_new(request, json_str(request->params, "cwd"), NULL);
    json *session =
        chat ? api_wait(chat->api, &request->err, json_object(), "POST /session") : NULL;

    if (chat)
        chat_start(request, chat, session, false);
    json_free(session);
    return NULL;
}

/* Takes `session`, which may be NULL. It works in its own directory, whatever the editor names. */
static json *open_stored(struct request *request, json *session, bool replay)
{
    struct chat *chat = session ? chat_new(request, json_str(session, "directory"), session) : NULL;

    if (chat)
        chat_start(request, chat, session, replay);
    json_free(session);
    return NULL;
}

static json *reopen(struct request *request, bool replay)
{
    if (request->chat)
        acp_close_chat(request->chat);
    return open_stored(request,
                       api_wait(request->editor->api, &request->err, NULL, "GET /session/%s",
                                json_str(request->params, "sessionId")),
                       replay);
}

json *acp_load(struct request *request)
{
    return reopen(request, true);
}

json *acp_resume(struct request *request)
{
    return reopen(request, false);
}

json *acp_fork(struct request *request)
{
    return open_stored(request,
                       api_wait(request->editor->api, &request->err, json_object(),
                                "POST /session/%s/fork?directory=%s",
                                json_str(request->params, "sessionId"),
                                json_str(request->params, "cwd")),
                       false);
}

static json *describe_session(const json *session)
{
    time_t seconds = json_int(session, "time.updated", 0) / 1000;
    char when[64] = "";
    struct tm utc;

    if (gmtime_r(&seconds, &utc))
        strftime(when, sizeof(when), "%Y-%m-%dT%H:%M:%SZ", &utc);
    return json_build("{sessionId:c, cwd:c, title:c, updatedAt:s}", json_get(session, "id"),
                      json_get(session, "directory"), json_get(session, "title"), when);
}

/* A cursor is the number of sessions to pass over. */
json *acp_list(struct request *request)
{
    const char *cwd = json_str(request->params, "cwd");
    int64_t from, at = 0;

    if (!str_to_int(json_str_or(request->params, "cursor", "0"), &from) || from < 0 ||
        from > INT32_MAX) {
        error_fill(&request->err, ERROR_INVALID, "that cursor is not one of ours");
        return NULL;
    }
    char *end = xasprintf("%" PRId64, from + PAGE_SESSIONS),
         *limit = xasprintf("%" PRId64, from + PAGE_SESSIONS + 1);
    json *sessions = api_wait(request->editor->api, &request->err, NULL,
                              "GET /session?roots=true&limit=%s&%s=%s", limit,
                              cwd ? "directory" : "scope", cwd ? cwd : "all");
    json *page = sessions ? json_build("{sessions:[]}") : NULL;

    JSON_EACH (session, sessions) {
        if (at == from + PAGE_SESSIONS)
            json_set_str(page, "nextCursor", end);
        else if (at >= from && !json_at(session, "time.archived"))
            json_append(json_get(page, "sessions"), describe_session(session));
        at++;
    }
    json_free(sessions);
    free(limit);
    free(end);
    return page;
}

json *acp_close(struct request *request)
{
    acp_close_chat(request->chat);
    return json_object();
}

json *acp_delete(struct request *request)
{
    if (request->chat)
        acp_close_chat(request->chat);
    json *done = api_wait(request->editor->api, &request->err, NULL, "DELETE /session/%s",
                          json_str(request->params, "sessionId"));
    json *result = done || request->err.kind == ERROR_NOT_FOUND ? json_object() : NULL;

    json_free(done);
    return result;
}

json *acp_set_title(struct request *request)
{
    json *session = api_wait(request->editor->api, &request->err,
                             json_build("{title:c}", json_get(request->params, "title")),
                             "PATCH /session/%s", json_str(request->params, "sessionId"));
    json *result = session ? json_build("{title:c}", json_get(session, "title")) : NULL;

    json_free(session);
    return result;
}
