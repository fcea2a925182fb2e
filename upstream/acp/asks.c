/* The agent's permission requests and questions, put to the editor. Anything but a clear yes,
 * an error included, is a refusal. */
#include "acp/editor.h"
#include "base/text.h"

struct ask {
    struct chat *chat;
    json *request;
    int64_t call;
};

static void ask_free(struct ask *ask)
{
    struct chat *chat = ask->chat;

    for (size_t i = chat->asks.len; i--;)
        if (chat->asks.at[i] == ask)
            VEC_REMOVE(chat->asks, i);
    jsonrpc_forget(chat->editor->rpc, ask->call);
    json_free(ask->request);
    free(ask);
}

/* Takes `params`. */
static void put(struct chat *chat, const json *request, const char *method, json *params,
                jsonrpc_fn done)
{
    struct ask *ask = xmalloc(sizeof(*ask));

    json_set_str(params, "sessionId", chat->id);
    *ask = (struct ask){chat, json_copy(request),
                        jsonrpc_call(chat->editor->rpc, method, params, done, ask)};
    *VEC_PUSH(chat->asks) = ask;
}

static const json *part_of(const struct chat *chat, const json *request)
{
    JSON_EACH (part, chat->calls)
        if (json_equal(json_get(part, "callID"), json_at(request, "tool.callID")) &&
            json_equal(json_get(part, "messageID"), json_at(request, "tool.messageID")))
            return part;
    return NULL;
}

static char *listed(const char *lead, const json *patterns)
{
    struct buf text = {0};

    buf_add_str(&text, lead);
    JSON_EACH (pattern, patterns)
        buf_printf(&text, "%s %s", pattern == json_first(patterns) ? ":" : ",",
                   json_str_or(pattern, NULL, ""));
    return buf_detach(&text);
}

static void on_permission_reply(void *arg, const json *result, const json *error)
{
    static const char *const grants[] = {"once", "always", NULL};
    struct ask *ask = arg;
    const char *choice = json_str(result, "outcome.optionId");
    bool granted = json_is(result, "outcome.outcome", "selected") && str_among(choice, grants);

    (void)error;
    api_call(ask->chat->api, NULL, NULL, json_build("{reply:s}", granted ? choice : "reject"),
             "POST /permission/%s/reply", json_str(ask->request, "id"));
    ask_free(ask);
}

static void ask_permission(struct chat *chat, const json *request)
{
    const json *part = part_of(chat, request);
    const char *permission = json_str_or(request, "permission", "");
    char *wanted = listed(permission, json_get(request, "patterns"));
    char *lead = xasprintf("Always allow %s", permission),
         *always = listed(lead, json_get(request, "always"));
    json *call = part ? acp_call_describe(chat, part)
                      : json_build("{toolCallId:c}", json_get(request, "id"));
    json *options = json_build("[{optionId:'once', kind:'allow_once', name:'Allow once'}]");

    json_set_str(call, "status", "pending");
    json_set_str(call, "title",
                 str_is(permission, "bash") ? json_str_or(request, "metadata.command", wanted)
                                            : wanted);
    acp_show_patch(call, json_str(request, "metadata.diff"));
    acp_show_text(call, json_str(request, "reason"));
    if (json_first(json_get(request, "always")))
        json_append(options,
                    json_build("{optionId:'always', kind:'allow_always', name:s}", always));
    json_append(options, json_build("{optionId:'reject', kind:'reject_once', name:'Reject'}"));
    put(chat, request, "session/request_permission",
        json_build("{toolCall:o, options:o}", call, options), on_permission_reply);
    free(always);
    free(lead);
    free(wanted);
}

/* Each question has two fields in the form: its choices, and room for an answer of one's own. */
static char *field_name(size_t index, bool own)
{
    return xasprintf("%s%zu", own ? "other" : "choice", index + 1);
}

static json *read_answer(const json *content, size_t index)
{
    json *labels = json_array();

    for (int own = 0; own < 2; own++) {
        char *name = field_name(index, own);

        if (!str_blank(json_str(content, name)))
            json_append(labels, json_copy(json_get(content, name)));
        JSON_EACH (label, json_get(content, name))
            json_append(labels, json_string(json_str(label, NULL)));
        free(name);
    }
    return labels;
}

static void on_form_reply(void *arg, const json *result, const json *error)
{
    struct ask *ask = arg;
    json *answers = json_is(result, "action", "accept") ? json_array() : NULL;
    const char *verb = answers ? "reply" : "reject";

    (void)error;
    for (size_t i = 0; answers && i < json_count(json_get(ask->request, "questions")); i++)
        json_append(answers, read_answer(json_get(result, "content"), i));
    api_call(ask->chat->api, NULL, NULL, json_build("{answers:o}", answers), "POST /question/%s/%s",
             json_str(ask->request, "id"), verb);
    ask_free(ask);
}

static void add_fields(json *fields, const json *question, size_t index)
{
    char *choice = field_name(index, false), *own = field_name(index, true);
    json *options = json_array();

    JSON_EACH (option, json_get(question, "options"))
        json_append(options,
                    json_build("{const:c, title:c, description:c}", json_get(option, "label"),
                               json_get(option, "label"), json_get(option, "description")));
    json *field =
        json_build(json_bool(question, "multiple", false) ? "{type:'array', items:{anyOf:o}}"
                                                          : "{type:'string', oneOf:o}",
                   options);

    json_set_str(field, "title", json_str(question, "header"));
    json_set_str(field, "description", json_str(question, "question"));
    json_set(fields, choice, field);
    json_set(fields, own, json_build("{type:'string', title:'Or in your own words'}"));
    free(own);
    free(choice);
}

static void ask_question(struct chat *chat, const json *request)
{
    const json *questions = json_get(request, "questions");
    json *fields = json_object();
    size_t count = 0;

    JSON_EACH (question, questions)
        add_fields(fields, question, count++);
    put(chat, request, "elicitation/create",
        json_build(
            "{mode:'form', message:s, toolCallId:c, requestedSchema:{type:'object', properties:o}}",
            count == 1 ? json_str(json_first(questions), "question")
                       : "The agent has some questions.",
            json_get(part_of(chat, request), "id"), fields),
        on_form_reply);
}

/* The turn was stopped, or an "always" elsewhere has answered it. */
static void withdraw(struct chat *chat, const char *id)
{
    for (size_t i = chat->asks.len; i--;) {
        struct ask *ask = chat->asks.at[i];

        if (!json_is(ask->request, "id", id))
            continue;
        jsonrpc_notify(chat->editor->rpc, "$/cancel_request",
                       json_build("{requestId:I}", ask->call));
        ask_free(ask);
    }
}

void acp_asks_on_event(struct chat *chat, const char *type, const json *properties)
{
    if (str_is(type, "permission.asked"))
        ask_permission(chat, properties);
    else if (str_is(type, "question.asked"))
        ask_question(chat, properties);
    else if (json_str(properties, "requestID"))
        withdraw(chat, json_str(properties, "requestID"));
}

void acp_asks_release(struct chat *chat)
{
    for (size_t i = chat->asks.len; i--;)
        ask_free(chat->asks.at[i]);
    free(chat->asks.at);
}
