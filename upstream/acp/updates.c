/* The agent's events, and a stored conversation, as session/update notifications. */
#include "acp/editor.h"
#include "base/text.h"

struct streamed {
    const char *kind;
    size_t sent;
};

void acp_update(struct chat *chat, const char *kind, json *fields)
{
    json_set_str(fields, "sessionUpdate", kind);
    jsonrpc_notify(chat->editor->rpc, "session/update",
                   json_build("{sessionId:s, update:o}", chat->id, fields));
}

void acp_notice(struct chat *chat, const char *severity, const char *text)
{
    if (json_at(chat->editor->capabilities, "session.notices")) {
        acp_update(chat, "notice", json_build("{severity:s, title:s}", severity, text));
        return;
    }
    char *quote = xasprintf("\n\n> %s\n\n", text);

    acp_update(chat, "agent_message_chunk", json_build("{content:{type:'text', text:s}}", quote));
    free(quote);
}

static const char *chunk_kind(const json *part)
{
    return json_is(part, "type", "reasoning") ? "agent_thought_chunk" : "agent_message_chunk";
}

static void stream(struct chat *chat, struct streamed *text, const json *about, struct slice more)
{
    if (!text || !more.len)
        return;
    text->sent += more.len;
    acp_update(chat, text->kind,
               json_build("{content:{type:'text', text:S}, messageId:c}", more,
                          json_get(about, "messageID")));
}

static void on_text(struct chat *chat, const json *part)
{
    const char *id = json_str_or(part, "id", "");
    struct streamed *text = map_get(&chat->texts, id);

    if (!text) {
        text = xmalloc(sizeof(*text));
        *text = (struct streamed){chunk_kind(part)};
        map_put(&chat->texts, id, text);
    }
    /* Until its end, the deltas alone carry the text. */
    if (json_at(part, "time.end"))
        stream(chat, text, part,
               slice_part(slice_of(json_str(part, "text")), text->sent, SIZE_MAX));
}

static void on_call(struct chat *chat, const json *part)
{
    const char *id = json_str_or(part, "id", "");
    bool open =
        json_is(part, "state.status", "pending") || json_is(part, "state.status", "running");

    acp_update(chat, json_get(chat->calls, id) ? "tool_call_update" : "tool_call",
               acp_call_describe(chat, part));
    json_set(chat->calls, id, open ? json_copy(part) : NULL);
}

/* A request that is tried again takes back what it had begun. */
static void on_part_removed(struct chat *chat, const char *id)
{
    if (!json_get(chat->calls, id))
        return;
    acp_update(chat, "tool_call_update", json_build("{toolCallId:s, status:'failed'}", id));
    json_set(chat->calls, id, NULL);
}

/* Returns the step's total. */
static int64_t add_usage(struct chat *chat, const json *tokens)
{
    static const struct {
        const char *ours, *theirs;
    } counts[] = {{"input", "inputTokens"},
                  {"output", "outputTokens"},
                  {"reasoning", "thoughtTokens"},
                  {"cache.read", "cachedReadTokens"},
                  {"cache.write", "cachedWriteTokens"}};
    int64_t total = 0;

    chat->usage = chat->usage ? chat->usage : json_object();
    for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
        int64_t count = json_int(tokens, counts[i].ours, 0);

        json_set_num(chat->usage, counts[i].theirs,
                     (double)(json_int(chat->usage, counts[i].theirs, 0) + count));
        total += count;
    }
    json_set_num(chat->usage, "totalTokens",
                 (double)(json_int(chat->usage, "totalTokens", 0) + total));
    return total;
}

static void on_message(struct chat *chat, const json *info)
{
    const char *id = json_str_or(info, "id", "");

    if (!json_is(info, "role", "assistant"))
        return;
    if (json_at(info, "time.completed")) {
        map_remove(&chat->messages, id);
        map_release(&chat->texts, free);
    } else if (!json_bool(info, "summary", false)) {
        map_put(&chat->messages, id, chat);
    } else if (!json_get(info, "finish")) {
        acp_notice(chat, "info", "Compacting the conversation.");
    }
}

static void send_usage(struct chat *chat, const json *session)
{
    int64_t size = json_int(acp_options_model(chat), "limit.context", 0);

    if (chat->context && size)
        acp_update(chat, "usage_update",
                   json_build("{used:I, size:I, cost:{amount:f, currency:'USD'}}", chat->context,
                              size, json_num(session, "cost", 0)));
    chat->context = 0;
}

static void on_session(struct chat *chat, const json *session)
{
    if (!json_is(session, "title", chat->title)) {
        str_set(&chat->title, json_str_or(session, "title", ""));
        acp_update(chat, "session_info_update", json_build("{title:s}", chat->title));
    }
    send_usage(chat, session);
}

static void send_plan(struct chat *chat, const json *todos)
{
    json *entries = json_array();

    JSON_EACH (todo, todos)
        if (!json_is(todo, "status", "cancelled"))
            json_append(entries, json_build("{content:c, status:c, priority:s}",
                                            json_get(todo, "content"), json_get(todo, "status"),
                                            json_str_or(todo, "priority", "medium")));
    acp_update(chat, "plan", json_build("{entries:o}", entries));
}

static void on_status(struct chat *chat, const json *status)
{
    if (json_is(status, "type", "retry")) {
        char *text = xasprintf("%s; retry %d.", json_str_or(status, "message", ""),
                               (int)json_int(status, "attempt", 0));

        acp_notice(chat, "warning", text);
        free(text);
    }
    /* A command that was still being expanded had no turn to stop. */
    if (chat->cancelled && json_is(status, "type", "busy"))
        acp_stop_turn(chat);
}

static void on_own_event(struct chat *chat, const char *type, const json *properties)
{
    const json *part = json_get(properties, "part");

    if (str_is(type, "message.part.delta"))
        stream(chat, map_get(&chat->texts, json_str(properties, "partID")), properties,
               slice_of(json_str(properties, "delta")));
    else if (json_get(part, "text") && map_get(&chat->messages, json_str(part, "messageID")))
        on_text(chat, part);
    else if (json_is(part, "type", "step-finish"))
        chat->context = add_usage(chat, json_get(part, "tokens"));
    else if (str_is(type, "message.updated"))
        on_message(chat, json_get(properties, "info"));
    else if (str_is(type, "session.updated"))
        on_session(chat, json_get(properties, "info"));
    else if (str_is(type, "todo.updated"))
        send_plan(chat, json_get(properties, "todos"));
    else if (str_is(type, "session.notice"))
        chat->at_limit |= json_is(properties, "level", "stopped");
}

static bool is_ours(const struct chat *chat, const char *id)
{
    return id && (str_is(id, chat->id) || strv_has(&chat->children, id));
}

/* Of a subagent, the editor is shown the calls, the asks and the warnings. */
void acp_on_event(void *arg, const json *event)
{
    struct chat *chat = arg;
    const json *properties = json_get(event, "properties");
    const char *type = json_str(event, "type"), *id = json_str(properties, "sessionID");

    if (id && str_is(type, "session.updated") &&
        is_ours(chat, json_str(properties, "info.parentID")))
        strv_add_once(&chat->children, id);
    if (!is_ours(chat, id))
        return;
    if (json_is(properties, "part.type", "tool"))
        on_call(chat, json_get(properties, "part"));
    else if (str_is(type, "message.part.removed"))
        on_part_removed(chat, json_str_or(properties, "partID", ""));
    else if (str_is(type, "session.status"))
        on_status(chat, json_get(properties, "status"));
    else if (str_is(type, "session.notice"))
        acp_notice(chat, json_is(properties, "level", "info") ? "info" : "warning",
                   json_str_or(properties, "message", ""));
    else
        acp_asks_on_event(chat, type, properties);
    if (str_is(id, chat->id))
        on_own_event(chat, type, properties);
    else if (json_is(properties, "part.type", "step-finish"))
        add_usage(chat, json_at(properties, "part.tokens"));
}

static void replay_message(struct chat *chat, const json *message)
{
    bool is_user = json_is(message, "info.role", "user");

    JSON_EACH (part, json_get(message, "parts")) {
        json *content = acp_content_of(part);

        if (content)
            acp_update(
                chat, is_user ? "user_message_chunk" : chunk_kind(part),
                json_build("{content:o, messageId:c}", content, json_get(part, "messageID")));
        else if (json_is(part, "type", "tool"))
            acp_update(chat, "tool_call", acp_call_describe(chat, part));
        else if (json_is(part, "type", "step-finish"))
            chat->context = add_usage(chat, json_get(part, "tokens"));
    }
}

int acp_replay(struct chat *chat, const json *session, struct error *err)
{
    json *messages = api_wait(chat->api, err, NULL, "GET /session/%s/message", chat->id);
    json *todos =
        messages ? api_wait(chat->api, err, NULL, "GET /session/%s/todo", chat->id) : NULL;
    int rc = todos ? 0 : -1;

    JSON_EACH (message, messages) {
        if (str_is(json_str(message, "info.id"), json_str(session, "revert.messageID")))
            break;
        if (!json_bool(message, "info.summary", false))
            replay_message(chat, message);
    }
    if (json_first(todos))
        send_plan(chat, todos);
    send_usage(chat, session);
    json_free(chat->usage);
    chat->usage = NULL;
    json_free(todos);
    json_free(messages);
    return rc;
}
