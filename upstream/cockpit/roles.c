#include "cockpit/roles.h"

#include "base/sandbox.h"
#include "base/text.h"
#include "session/sessions.h"
#include "store/store.h"

static void do_nothing(void *arg)
{
    (void)arg;
}

/* A sandbox that the user asked for is never dropped; the default one is, where it cannot work. */
static json *sandbox_for(const json *project)
{
    static int works = -1;
    const json *chosen = json_at(project, "own.sandbox");

    if (chosen || json_is(project, "hookMode", "relaxed"))
        return json_copy(chosen);
    if (works < 0)
        works = sandbox_run(&(struct sandbox){0}, do_nothing, NULL, NULL) == 0;
    return works ? json_boolean(true) : NULL;
}

static json *role_metadata(const json *project, const char *role, const json *marks)
{
    const json *wishes = json_get(json_at(project, "own.roles"), role);
    json *metadata =
        json_get(wishes, "metadata") ? json_copy(json_get(wishes, "metadata")) : json_object();
    json *own = json_build(
        "{name:s, mode:s, sandbox:o, instructions:s, project:s, model:s, variant:s}", role,
        json_str(project, "hookMode"), sandbox_for(project), json_str(project, "own.instructions"),
        json_str(project, "id"), json_str(wishes, "model"), json_str(wishes, "variant"));

    if (marks)
        json_update(own, marks);
    json_set(metadata, "role", own);
    return metadata;
}

json *roles_open(const json *project, const char *role, const char *directory, const char *title,
                 json *marks, struct error *err)
{
    struct instance *instance = instance_get(directory, err);
    json *fields = json_build("{title:s, metadata:o}", title,
                              role ? role_metadata(project, role, marks) : NULL);
    json *model = model_reference(json_str(fields, "metadata.role.model"));
    json *session = NULL;

    if (model)
        json_set(fields, "model",
                 json_build("{providerID:s, id:s}", json_str(model, "providerID"),
                            json_str(model, "modelID")));
    if (!model && json_str(fields, "metadata.role.model"))
        error_fill(instance ? err : NULL, ERROR_INVALID,
                   "the %s's model must be \"provider/model\"", role);
    else if (instance)
        session = session_create(instance, fields, err);
    if (instance)
        instance_drop(instance);
    json_free(model);
    json_free(fields);
    json_free(marks);
    return session;
}

json *roles_prompt(const json *session, const char *text)
{
    return json_build("{agent:'build', model:o, variant:s, parts:[{type:'text', text:s}]}",
                      model_reference(json_str(session, "metadata.role.model")),
                      json_str(session, "metadata.role.variant"), text);
}

static void on_accepted(void *arg, const struct prompt_result *result)
{
    json *session = arg;

    if (result->refusal)
        session_publish(
            session, "session.error",
            json_build("{error:o}", turn_error("UnknownError", result->refusal->message)));
    json_free(session);
}

void roles_say(const json *session, const char *text)
{
    runner_prompt(session, roles_prompt(session, text), NULL, WAIT_ACCEPTED, on_accepted,
                  json_copy(session));
}

static json *last_message(const char *session_id)
{
    char *id = store_last_message(session_id, NULL, NULL);
    json *message = id ? store_get_message(session_id, id, NULL) : NULL;

    free(id);
    return message;
}

char *roles_answer(const char *session_id)
{
    json *message = last_message(session_id);
    const json *info = json_get(message, "info");
    bool ended = json_is(info, "role", "assistant") && json_at(info, "time.completed") &&
                 !json_get(info, "error") && !json_bool(info, "summary", false);
    struct buf text = {0};

    JSON_EACH (part, json_get(message, "parts")) {
        ended &= !json_is(part, "type", "tool");
        if (json_is(part, "type", "text"))
            buf_printf(&text, "%s%s", text.len ? "\n" : "", json_str_or(part, "text", ""));
    }
    json_free(message);
    if (ended)
        return buf_detach(&text);
    buf_release(&text);
    return NULL;
}

char *roles_failure(const char *session_id)
{
    json *message = last_message(session_id);
    char *why = xstrdup(
        json_str_or(message, "info.error.data.message", json_str(message, "info.error.name")));

    json_free(message);
    return why;
}
