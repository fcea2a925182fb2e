#include "session/input.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/text.h"
#include "session/attach.h"
#include "session/news.h"
#include "session/sessions.h"
#include "store/store.h"

struct builder {
    const struct context *context;
    const json *next; /* the prompt's first part that has not been added */
    json *message;
    input_fn done;
    void *arg;
};

static int check_member(const json *object, const char *name, enum json_kind kind, bool required,
                        struct error *err)
{
    const json *value = json_at(object, name);

    if (value ? json_kind(value) == kind : !required)
        return 0;
    return error_set_kind(err, ERROR_INVALID, "\"%s\" must be %s", name, json_kind_name(kind));
}

static int check_id(const json *object, const char *name, const char *prefix, struct error *err)
{
    if (!json_get(object, name) || str_starts(json_str(object, name), prefix))
        return 0;
    return error_set_kind(err, ERROR_INVALID, "\"%s\" must start with %s", name, prefix);
}

static int check_part(const json *part, struct error *err)
{
    static const struct {
        const char *type, *members[4];
    } shapes[] = {{"text", {"text"}},
                  {"file", {"url", "mime"}},
                  {"agent", {"name"}},
                  {"subtask", {"prompt", "description", "agent"}},
                  {"compaction"}};

    for (size_t i = 0; i < ARRAY_LEN(shapes); i++) {
        if (!json_is(part, "type", shapes[i].type))
            continue;
        for (const char *const *name = shapes[i].members; *name; name++)
            if (check_member(part, *name, JSON_STRING, true, err) < 0)
                return error_prefix(err, "in a %s part", shapes[i].type);
        return check_id(part, "id", "prt", err);
    }
    return error_set_kind(err, ERROR_INVALID, "a part's type must be text, file, agent or subtask");
}

int input_check(const json *prompt, struct error *err)
{
    static const struct {
        const char *name;
        enum json_kind kind;
    } members[] = {{"agent", JSON_STRING}, {"variant", JSON_STRING}, {"system", JSON_STRING},
                   {"shell", JSON_STRING}, {"tools", JSON_OBJECT},   {"format.schema", JSON_OBJECT},
                   {"noReply", JSON_BOOL}, {"afterTurn", JSON_BOOL}, {"maxCost", JSON_NUMBER}};
    char *model = model_reference_name(json_get(prompt, "model"));
    bool bad_model = json_get(prompt, "model") && !model, empty = true;

    free(model);
    if (bad_model)
        return error_set_kind(err, ERROR_INVALID, "\"model\" must have a providerID and a modelID");
    if (check_member(prompt, "parts", JSON_ARRAY, true, err) < 0 ||
        check_id(prompt, "messageID", "msg", err) < 0)
        return -1;
    for (size_t i = 0; i < ARRAY_LEN(members); i++)
        if (check_member(prompt, members[i].name, members[i].kind, false, err) < 0)
            return -1;
    JSON_EACH (part, json_get(prompt, "parts")) {
        if (check_part(part, err) < 0)
            return -1;
        if (json_is(part, "type", "compaction") && json_count(json_get(prompt, "parts")) > 1)
            return error_set_kind(err, ERROR_INVALID, "a compaction part must stand alone");
        empty &= json_is(part, "type", "text") &&
                 (str_blank(json_str(part, "text")) ||
                  (json_bool(part, "ignored", false) && !json_bool(prompt, "noReply", false)));
    }
    return empty ? error_set_kind(err, ERROR_INVALID, "the message is empty") : 0;
}

json *input_new_message(const struct context *context, const char *id)
{
    const json *choice = context->choice;
    char *fresh = id_ascending("msg");
    json *message = json_build("{info:{id:s, sessionID:s, role:'user', time:{created:I}, agent:s, "
                               "model:{providerID:s, modelID:s, variant:s},"
                               "system:c, tools:c, format:c}, parts:[], notes:{}}",
                               id ? id : fresh, context->id, clock_now_ms(), context->agent->name,
                               context->model->provider_id, context->model->id, context->variant,
                               json_get(choice, "system"), json_get(choice, "tools"),
                               json_get(choice, "format"));

    free(fresh);
    return message;
}

void input_add_part(json *message, json *fields, json *note)
{
    json *part = session_new_part(json_get(message, "info"), fields);

    json_append(json_get(message, "parts"), part);
    json_set(json_get(message, "notes"), json_str(part, "id"), note);
}

static void add_news(const struct builder *builder)
{
    const json *first = json_first(json_get(builder->message, "parts"));
    json *news = news_note(builder->context);

    if (news && first)
        json_update(json_ensure(json_get(builder->message, "notes"), json_str(first, "id")), news);
    json_free(news);
}

static void add_agent_mention(json *message, const json *part)
{
    char *text =
        xasprintf("Hand this to the %s subagent with the task tool.", json_str(part, "name"));

    input_add_part(message, json_build("{type:'text', text:s, synthetic:true}", text), NULL);
    free(text);
}

static void add_parts(void *arg, int rc, struct error *err)
{
    struct builder *builder = arg;

    while (rc == 0 && builder->next) {
        const json *part = builder->next;

        builder->next = json_next(part);
        if (json_is(part, "type", "file")) {
            attach_file(builder->context, builder->message, part, add_parts, builder);
            return;
        }
        input_add_part(builder->message, json_copy(part), NULL);
        if (json_is(part, "type", "agent"))
            add_agent_mention(builder->message, part);
    }
    if (rc == 0)
        add_news(builder);
    else
        json_free(builder->message);
    builder->done(builder->arg, rc == 0 ? builder->message : NULL, err);
    free(builder);
}

void input_build(const struct context *context, const json *prompt, input_fn done, void *arg)
{
    struct builder *builder = xmalloc(sizeof(*builder));

    *builder =
        (struct builder){context, json_first(json_get(prompt, "parts")),
                         input_new_message(context, json_str(prompt, "messageID")), done, arg};
    add_parts(builder, 0, NULL);
}

int input_store(const struct context *context, const json *message, struct error *err)
{
    if (session_put_message(context->session, json_get(message, "info"), err) < 0)
        return -1;
    JSON_EACH (part, json_get(message, "parts"))
        if (session_put_part(context->session, part, err) < 0)
            return -1;
    JSON_EACH (note, json_get(message, "notes"))
        if (store_put_note(context->id, json_key(note), note, err) < 0)
            return -1;
    return 0;
}

void input_remember(const struct context *context, const json *message)
{
    history_add(context->history, json_get(message, "info"), json_get(message, "parts"),
                json_get(message, "notes"));
}
