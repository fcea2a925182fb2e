/* The lists of OpenCode's second-generation API that its TUI reads at start. They restate the
 * first generation's, without request settings, which can hold secrets. */
#include "api/job.h"
#include "provider/listing.h"
#include "provider/providers.h"
#include "session/agent.h"
#include "session/command.h"
#include "session/skill.h"

/* Takes `data`. */
static void reply_list(struct api_request *request, json *data)
{
    api_reply(request, json_build("{location:o, data:o}", api_location(request), data));
}

static void get_location(struct api_request *request)
{
    api_reply(request, api_location(request));
}

static void list_agents(struct api_request *request)
{
    json *agents = agents_list(request->instance, true), *data = json_array();

    JSON_EACH (agent, agents) {
        json *rules = json_array();

        JSON_EACH (rule, json_get(agent, "permission"))
            json_append(rules,
                        json_build("{action:c, resource:c, effect:c}", json_get(rule, "permission"),
                                   json_get(rule, "pattern"), json_get(rule, "action")));
        json_append(data,
                    json_build("{id:c, description:c, system:c, mode:c, hidden:b, color:c, steps:c,"
                               "request:{headers:{}, body:{}}, permissions:o}",
                               json_get(agent, "name"), json_get(agent, "description"),
                               json_get(agent, "prompt"), json_get(agent, "mode"),
                               json_bool(agent, "hidden", false), json_get(agent, "color"),
                               json_get(agent, "steps"), rules));
    }
    json_free(agents);
    reply_list(request, data);
}

static void list_commands(struct api_request *request)
{
    json *commands = commands_list(request->instance), *data = json_array();

    JSON_EACH (command, commands)
        json_append(data, json_build("{name:c, template:c, description:c, agent:c, subtask:c}",
                                     json_get(command, "name"), json_get(command, "template"),
                                     json_get(command, "description"), json_get(command, "agent"),
                                     json_get(command, "subtask")));
    json_free(commands);
    reply_list(request, data);
}

static void add_provider(json *data, const json *provider)
{
    json_append(
        data, json_build(
                  "{id:c, name:c, api:{type:'native', settings:{}}, request:{headers:{}, body:{}}}",
                  json_get(provider, "id"), json_get(provider, "name")));
}

static json *modalities(const json *switches)
{
    json *names = json_array();

    JSON_EACH (each, switches)
        if (json_bool(each, NULL, false))
            json_append(names, json_string(json_key(each)));
    return names;
}

static void add_models(json *data, const json *provider)
{
    JSON_EACH (model, json_get(provider, "models")) {
        const json *can = json_get(model, "capabilities");
        json *variants = json_array();

        JSON_EACH (variant, json_get(model, "variants"))
            json_append(variants, json_build("{id:s, headers:{}, body:{}}", json_key(variant)));
        json_append(
            data,
            json_build(
                "{id:c, providerID:c, name:c, family:c, api:{id:c, type:'native', settings:{}},"
                "capabilities:{tools:c, input:o, output:o}, request:{headers:{}, body:{}},"
                "variants:o, time:{released:0}, cost:[c], status:c, enabled:true, limit:c}",
                json_get(model, "id"), json_get(provider, "id"), json_get(model, "name"),
                json_get(model, "family"), json_at(model, "api.id"), json_get(can, "toolcall"),
                modalities(json_get(can, "input")), modalities(json_get(can, "output")), variants,
                json_get(model, "cost"), json_get(model, "status"), json_get(model, "limit")));
    }
}

static void reply_connected(struct api_request *request,
                            void (*add)(json *data, const json *provider))
{
    char *text = listing_connected(api_config(request));
    json *listing = json_parse(slice_of(text), NULL), *data = json_array();

    JSON_EACH (provider, json_get(listing, "providers"))
        add(data, provider);
    json_free(listing);
    free(text);
    reply_list(request, data);
}

static void reply_providers(void *request)
{
    reply_connected(request, add_provider);
}

static void reply_models(void *request)
{
    reply_connected(request, add_models);
}

static void list_providers(struct api_request *request)
{
    providers_prepare_list(api_config(request), NULL, reply_providers, request);
}

static void list_models(struct api_request *request)
{
    providers_prepare_list(api_config(request), NULL, reply_models, request);
}

static void list_skills(struct api_request *request)
{
    const struct skills *skills = skills_of(request->instance);
    json *data = json_array();

    VEC_EACH (skill, skills->list)
        json_append(data, json_build("{name:s, description:s, slash:b, location:s, content:s}",
                                     skill->name, skill->description, skill->for_user,
                                     skill->location, skill->content));
    reply_list(request, data);
}

static void list_nothing(struct api_request *request)
{
    reply_list(request, json_array());
}

const struct api_route routes_located[] = {
    {"GET", "/api/location", get_location, "The directory and its project"},
    {"GET", "/api/agent", list_agents, "List agents"},
    {"GET", "/api/command", list_commands, "List commands"},
    {"GET", "/api/provider", list_providers, "List the providers that are set up"},
    {"GET", "/api/model", list_models, "List their models"},
    {"GET", "/api/integration", list_nothing, "Always empty; see /provider/auth"},
    {"GET", "/api/reference", list_nothing, "Reference folders; always empty"},
    {"GET", "/api/skill", list_skills, "List skills"},
    {0},
};
