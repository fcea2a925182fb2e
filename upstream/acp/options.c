/* What a session's user can choose: the agent (ACP's mode), the model, its variant, and whatever
 * the extensions offer as a picker behind a composer control. */
#include "acp/editor.h"
#include "base/text.h"

static const json *find_by(const json *list, const char *key, const char *value)
{
    JSON_EACH (item, list)
        if (value && json_is(item, key, value))
            return item;
    return NULL;
}

static const json *find_model(const struct chat *chat, const char *name)
{
    struct slice rest = slice_of(name), provider_id;

    if (slice_split(&rest, '/', &provider_id))
        JSON_EACH (provider, json_get(chat->providers, "providers"))
            if (slice_is(provider_id, json_str_or(provider, "id", "")) && rest.len)
                return json_get(json_get(provider, "models"), rest.data);
    return NULL;
}

const json *acp_options_model(const struct chat *chat)
{
    return find_model(chat, chat->model);
}

static bool is_mode(const json *agent)
{
    return agent && !json_is(agent, "mode", "subagent") && !json_bool(agent, "hidden", false);
}

static bool choose_variant(struct chat *chat, const char *name)
{
    if (!str_is(name, "default") &&
        !(name && json_get(json_get(acp_options_model(chat), "variants"), name)))
        return false;
    str_set(&chat->variant, name);
    return true;
}

static bool choose_model(struct chat *chat, const char *name)
{
    if (!find_model(chat, name))
        return false;
    str_set(&chat->model, name);
    if (!choose_variant(chat, chat->variant))
        choose_variant(chat, "default");
    return true;
}

/* Takes either spelling of a model, if there is one. */
static void choose_reference(struct chat *chat, const json *reference)
{
    char *name = xasprintf("%s/%s", json_str_or(reference, "providerID", ""),
                           json_str_or(reference, "modelID", json_str_or(reference, "id", "")));

    choose_model(chat, name);
    free(name);
}

static bool choose_agent(struct chat *chat, const char *name)
{
    const json *agent = find_by(chat->agents, "name", name);

    if (!is_mode(agent))
        return false;
    str_set(&chat->agent, name);
    choose_reference(chat, json_get(agent, "model"));
    choose_variant(chat, json_str(agent, "variant"));
    return true;
}

static int choose_default_model(struct request *request, struct chat *chat, const json *session)
{
    json *model = api_wait(chat->api, &request->err, NULL, "GET /provider/default");

    if (model) {
        chat->model = xasprintf("%s/%s", json_str(model, "providerID"), json_str(model, "modelID"));
        choose_variant(chat, "default");
    }
    json_free(model);
    JSON_EACH (agent, chat->agents)
        if (!chat->agent)
            choose_agent(chat, json_str(agent, "name"));
    choose_agent(chat, json_str(session, "agent"));
    choose_reference(chat, json_get(session, "model"));
    choose_variant(chat, json_str(session, "model.variant"));
    if (!chat->model) {
        request->code = json_first(json_get(chat->providers, "providers")) ? 0 : ACP_AUTH_REQUIRED;
        return -1;
    }
    error_release(&request->err);
    return 0;
}

int acp_options_load(struct request *request, struct chat *chat, const json *session)
{
    chat->agents = api_wait(chat->api, &request->err, NULL, "GET /agent");
    if (chat->agents)
        chat->providers = api_wait(chat->api, &request->err, NULL, "GET /config/providers");
    return chat->providers ? choose_default_model(request, chat, session) : -1;
}

json *acp_authenticate(struct request *request)
{
    json *model = api_wait(request->editor->api, &request->err, NULL, "GET /provider/default");
    json *result = model ? json_object() : NULL;

    request->code = ACP_AUTH_REQUIRED;
    json_free(model);
    return result;
}

/* `key` is what the list calls an entry's id. */
static json *list_modes(const struct chat *chat, const char *key)
{
    json *list = json_array();

    JSON_EACH (agent, chat->agents) {
        if (!is_mode(agent))
            continue;
        json_append(list, json_build("{name:c, description:c}", json_get(agent, "name"),
                                     json_get(agent, "description")));
        json_set_str(json_last(list), key, json_str(agent, "name"));
    }
    return list;
}

static json *list_models(const struct chat *chat, const char *key)
{
    json *list = json_array();

    JSON_EACH (provider, json_get(chat->providers, "providers")) {
        JSON_EACH (model, json_get(provider, "models")) {
            char *id = xasprintf("%s/%s", json_str(provider, "id"), json_key(model));
            char *name = xasprintf("%s/%s", json_str_or(provider, "name", ""),
                                   json_str_or(model, "name", ""));

            json_append(list, json_build("{name:s}", name));
            json_set_str(json_last(list), key, id);
            free(name);
            free(id);
        }
    }
    /* A provider may accept models that it does not list. */
    if (!acp_options_model(chat)) {
        json_append(list, json_build("{name:s}", chat->model));
        json_set_str(json_last(list), key, chat->model);
    }
    return list;
}

static json *list_variants(const struct chat *chat)
{
    json *list = json_build("[{value:'default', name:'Default'}]");

    JSON_EACH (variant, json_get(acp_options_model(chat), "variants"))
        json_append(list, json_build("{value:s, name:s}", json_key(variant), json_key(variant)));
    return list;
}

/* Takes `choices`. */
static json *option(const char *id, const char *name, const char *category, const char *current,
                    json *choices)
{
    return json_build("{id:s, name:s, category:s, type:'select', currentValue:s, options:o}", id,
                      name, category, current, choices);
}

static json *scope(const struct chat *chat, const char *arguments)
{
    return json_build("{sessionID:s, model:s, agent:s, arguments:s}", chat->id, chat->model,
                      chat->agent, arguments);
}

/* NULL unless the command answers with a picker. */
static json *picker_option(const struct chat *chat, const char *command)
{
    json *reply = api_wait(chat->api, NULL, scope(chat, ""), "POST /ui/command/%s", command);
    json *choices = json_array(), *result = NULL;
    const char *current = json_str(json_last(json_at(reply, "picker.items")), "arguments");

    JSON_EACH (item, json_at(reply, "picker.items")) {
        json_append(choices,
                    json_build("{value:c, name:c, description:c}", json_get(item, "arguments"),
                               json_get(item, "label"), json_get(item, "detail")));
        current = json_bool(item, "current", false) ? json_str(item, "arguments") : current;
    }
    if (current)
        result = option(command, json_str_or(reply, "picker.title", command), NULL, current,
                        json_copy(choices));
    json_free(choices);
    json_free(reply);
    return result;
}

static json *list_options(const struct chat *chat)
{
    json *controls = api_wait(chat->api, NULL, scope(chat, NULL), "POST /ui/controls");
    json *list =
        json_build("[o, o]", option("mode", "Mode", "mode", chat->agent, list_modes(chat, "value")),
                   option("model", "Model", "model", chat->model, list_models(chat, "value")));

    if (json_first(json_get(acp_options_model(chat), "variants")))
        json_append(
            list, option("effort", "Effort", "thought_level", chat->variant, list_variants(chat)));
    JSON_EACH (control, controls)
        if (json_bool(control, "isState", false) && json_get(control, "command"))
            json_append(list, picker_option(chat, json_str(control, "command")));
    json_free(controls);
    return list;
}

json *acp_options_describe(struct chat *chat)
{
    return json_build("{modes:{currentModeId:s, availableModes:o}, models:{currentModelId:s, "
                      "availableModels:o}, configOptions:o}",
                      chat->agent, list_modes(chat, "id"), chat->model,
                      list_models(chat, "modelId"), list_options(chat));
}

static int choose(struct chat *chat, const char *id, const char *value, struct error *err)
{
    json *options = list_options(chat), *reply = NULL;
    const json *found = find_by(options, "id", id);
    int rc = 0;

    if (!found)
        rc = error_set_kind(err, ERROR_INVALID, "there is no option \"%s\"", id);
    else if (!find_by(json_get(found, "options"), "value", value))
        rc = error_set_kind(err, ERROR_INVALID, "there is no %s \"%s\"", id, value);
    else if (str_is(id, "mode"))
        choose_agent(chat, value);
    else if (str_is(id, "model"))
        choose_model(chat, value);
    else if (str_is(id, "effort"))
        choose_variant(chat, value);
    else
        reply = api_wait(chat->api, err, scope(chat, value), "POST /ui/command/%s", id);
    json_free(reply);
    json_free(options);
    return err->message ? -1 : rc;
}

/* An editor may show both the older modes and the options, so each hears of the other's change. */
static json *set_by_older_method(struct request *request, const char *id, const char *parameter)
{
    if (choose(request->chat, id, json_str(request->params, parameter), &request->err) < 0)
        return NULL;
    acp_update(request->chat, "config_option_update",
               json_build("{configOptions:o}", list_options(request->chat)));
    return json_object();
}

json *acp_set_mode(struct request *request)
{
    return set_by_older_method(request, "mode", "modeId");
}

json *acp_set_model(struct request *request)
{
    return set_by_older_method(request, "model", "modelId");
}

json *acp_set_option(struct request *request)
{
    struct chat *chat = request->chat;
    const char *id = json_str(request->params, "configId");

    if (choose(chat, id, json_str(request->params, "value"), &request->err) < 0)
        return NULL;
    if (str_is(id, "mode"))
        acp_update(chat, "current_mode_update", json_build("{currentModeId:s}", chat->agent));
    return json_build("{configOptions:o}", list_options(chat));
}
