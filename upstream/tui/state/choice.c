#include "tui/state/choice.h"

#include "tui/state/prefs.h"
#include "tui/state/sync.h"

enum { MAX_RECENT = 8 };

static struct {
    char *agent, *model, *variant;
    char *agent_model; /* the agent's own, until the user picks another */
    char *fallback;    /* the default of the first provider that is set up */
    bool variant_chosen;
} choice;

const json *choice_find_agent(const char *name)
{
    JSON_EACH (agent, app.agents)
        if (json_is(agent, "name", name))
            return agent;
    return NULL;
}

bool choice_is_primary(const json *agent)
{
    return agent && !json_is(agent, "mode", "subagent") && !json_bool(agent, "hidden", false);
}

bool choice_is_local(const json *provider)
{
    static const char *const servers[] = {"ollama", "lmstudio", "llama.cpp", NULL};

    return str_among(json_str(provider, "id"), servers);
}

const char *choice_agent(void)
{
    return choice.agent ? choice.agent : json_str(json_first(app.agents), "name");
}

const json *choice_find_model(const char *name)
{
    const char *slash = name ? strchr(name, '/') : NULL;

    JSON_EACH (provider, slash ? json_get(app.providers, "providers") : NULL)
        if (slice_is((struct slice){name, slash - name}, json_str_or(provider, "id", "")))
            return json_get(json_get(provider, "models"), slash + 1);
    return NULL;
}

const char *choice_model(void)
{
    if (choice.agent_model || choice.model)
        return choice.agent_model ? choice.agent_model : choice.model;
    if (json_str(app.config, "model"))
        return json_str(app.config, "model");
    JSON_EACH (recent, json_get(prefs(), "recent"))
        if (!app.providers || choice_find_model(json_str(recent, NULL)))
            return json_str(recent, NULL);
    return choice.fallback;
}

const json *choice_model_info(void)
{
    return choice_find_model(choice_model());
}

const char *choice_variant(void)
{
    const char *model = choice_model();

    if (choice.variant_chosen || !model)
        return choice.variant;
    const char *name = json_str_or(choice_find_agent(choice_agent()), "variant",
                                   json_str(json_get(json_get(prefs(), "variants"), model), NULL));

    return name && json_get(json_get(choice_model_info(), "variants"), name) ? name : NULL;
}

static char *model_name(const json *reference)
{
    const char *id = json_str_or(reference, "modelID", json_str(reference, "id"));

    return id ? xasprintf("%s/%s", json_str_or(reference, "providerID", ""), id) : NULL;
}

static void forget_variant(void)
{
    str_set(&choice.variant, NULL);
    choice.variant_chosen = false;
}

static void take_agent(const char *name)
{
    char *own = model_name(json_get(choice_find_agent(name), "model"));

    if (!str_is(own, choice.agent_model))
        forget_variant();
    str_set(&choice.agent, name);
    free(choice.agent_model);
    choice.agent_model = own;
}

void choice_set_agent(const char *name)
{
    take_agent(name);
    sync_load_controls();
}

void choice_follow_agent(const char *name)
{
    /* While a turn is being admitted, the user may already have moved on. */
    if (json_str(app.session, "agent") && json_is(app.session, "agent", choice_agent()))
        choice_set_agent(name);
}

void choice_set_model(const char *name)
{
    json *recent = json_build("[s]", name);

    str_set(&choice.model, name);
    str_set(&choice.agent_model, NULL);
    forget_variant();
    JSON_EACH (older, json_get(prefs(), "recent"))
        if (!json_is(older, NULL, choice.model) && json_count(recent) < MAX_RECENT)
            json_append(recent, json_copy(older));
    prefs_set("recent", recent);
    sync_load_controls();
}

void choice_set_variant(const char *name)
{
    const json *known = json_get(prefs(), "variants");
    json *variants = json_kind(known) == JSON_OBJECT ? json_copy(known) : json_object();

    str_set(&choice.variant, name);
    choice.variant_chosen = true;
    if (choice_model())
        json_set_str(variants, choice_model(), choice.variant);
    prefs_set("variants", variants);
}

void choice_follow(const json *session)
{
    char *model = model_name(json_get(session, "model"));
    const char *variant = json_str(session, "model.variant");

    /* A subagent's choices are not the user's. */
    if (json_get(session, "parentID")) {
        free(model);
        return;
    }
    if (choice_is_primary(choice_find_agent(json_str(session, "agent"))))
        take_agent(json_str(session, "agent"));
    if (model && !str_is(model, choice.agent_model)) {
        str_set(&choice.model, model);
        str_set(&choice.agent_model, NULL);
    }
    if (model) {
        str_set(&choice.variant, str_is(variant, "default") ? NULL : variant);
        choice.variant_chosen = true;
    }
    free(model);
}

void choice_override(const json *flags)
{
    if (json_str(flags, "agent") || !choice.agent)
        take_agent(json_str_or(flags, "agent", choice_agent()));
    if (json_str(flags, "model")) {
        str_set(&choice.model, json_str(flags, "model"));
        str_set(&choice.agent_model, NULL);
        forget_variant();
    }
    if (json_str(flags, "variant")) {
        str_set(&choice.variant, json_str(flags, "variant"));
        choice.variant_chosen = true;
    }
}

bool choice_settle(void)
{
    str_set(&choice.fallback, NULL);
    JSON_EACH (provider, json_get(app.providers, "providers")) {
        const char *id = json_str_or(provider, "id", "");
        const char *best = json_str(json_get(json_get(app.providers, "default"), id), NULL);

        if (best && !choice.fallback && !choice_is_local(provider))
            choice.fallback = xasprintf("%s/%s", id, best);
    }
    return choice_model() != NULL;
}

json *choice_fields(void)
{
    const char *name = choice_model(), *slash = name ? strchr(name, '/') : NULL;
    const char *variant = choice_variant();
    json *model = slash ? json_build("{providerID:S, modelID:s}",
                                     (struct slice){name, slash - name}, slash + 1)
                        : NULL;

    return json_build("{agent:s, model:o, variant:s}", choice_agent(), model,
                      !variant && choice.variant_chosen ? "default" : variant);
}

void choice_release(void)
{
    free(choice.agent);
    free(choice.model);
    free(choice.variant);
    free(choice.agent_model);
    free(choice.fallback);
    memset(&choice, 0, sizeof(choice));
}
