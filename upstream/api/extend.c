#include "api/extend.h"

#include "provider/providers.h"
#include "session/assemble.h"
#include "session/sessions.h"
#include "store/store.h"

json *api_session(const char *id, struct error *err)
{
    return store_get_session(id, err);
}

struct change {
    const char *key;
    const json *members;
};

static void change_metadata(json *info, const void *arg)
{
    const struct change *change = arg;

    json_update(json_ensure(json_ensure(info, "metadata"), change->key), change->members);
}

json *api_session_change(const char *id, const char *key, const json *changes, struct error *err)
{
    if (json_kind(changes) == JSON_OBJECT)
        return session_change(id, change_metadata, &(struct change){key, changes}, err);
    error_fill(err, ERROR_INVALID, "the changes must be an object");
    return NULL;
}

int api_plan_prompts(const struct api_request *request, const json *session, const json *choice,
                     struct prompt_plan *out, struct error *err)
{
    struct agent *agent = agent_find(request->instance,
                                     json_str_or(choice, "agent", json_str(session, "agent")), err);

    if (!agent)
        return -1;
    char *name = context_model_name(choice, agent, session);
    struct model *model = providers_find(api_config(request), name, NULL);
    json *about = context_describe_model(model);
    const json *metadata = json_get(json_get(choice, "metadata") ? choice : session, "metadata");
    int rc = assemble_plan(
        out, &(struct turn_context){api_config(request), metadata, about, agent->name}, agent, err);

    json_free(about);
    model_free(model);
    free(name);
    agent_free(agent);
    return rc;
}
