#include "provider/providers.h"

#include "base/identity.h"
#include "base/text.h"
#include "provider/copilot/copilot.h"
#include "provider/demo.h"
#include "provider/discovery.h"
#include "provider/entry.h"
#include "provider/lookup.h"
#include "provider/refresh.h"
#include "provider/shape.h"

enum { NEAR_NAMES = 4 };

const json *providers_config_for(const json *config, const char *id)
{
    return str_is(id, DEMO_PROVIDER) ? demo_config() : config;
}

/* " Did you mean ...?", or "". */
static char *suggest(const char *word, const struct strv *candidates)
{
    struct strv near = {0};

    text_nearest(&near, word, candidates, NEAR_NAMES);
    char *list = strv_join(&near, ", ");
    char *text = near.len ? xasprintf(" Did you mean %s?", list) : xstrdup("");

    free(list);
    strv_release(&near);
    return text;
}

static void refuse_provider(struct lookup *lookup, const char *id, struct error *err)
{
    struct strv ids = {0};

    lookup_all_ids(&ids, lookup);
    char *hint = suggest(id, &ids);

    if (refresh_failure())
        error_fill(err, ERROR_NOT_FOUND, "there is no provider \"%s\" (%s).%s", id,
                   refresh_failure(), hint);
    else if (lookup->catalog)
        error_fill(err, ERROR_NOT_FOUND,
                   "there is no provider \"%s\".%s `%s models` lists the models.", id, hint,
                   identity()->name);
    else
        error_fill(err, ERROR_NOT_FOUND,
                   "there is no provider \"%s\" in the config or built in.%s The catalog of other "
                   "providers is not here; `%s models --refresh` loads it.",
                   id, hint, identity()->name);
    free(hint);
    strv_release(&ids);
}

static void refuse_keyless(const struct lookup *lookup, const struct provider *provider,
                           struct error *err)
{
    const json *variables = json_get(provider->spec, "env");
    const char *variable = json_str_or(json_first(variables), NULL, "options.apiKey in the config");

    JSON_EACH (name, variables)
        if (!str_ends(variable, "KEY") && !str_ends(variable, "TOKEN"))
            variable = json_str_or(name, NULL, variable);
    if (lookup->credentials_error.message)
        error_fill(err, ERROR_INVALID, "%s", lookup->credentials_error.message);
    else
        error_fill(err, ERROR_INVALID, "there is no key for %s. Set %s, or run `%s auth login %s`.",
                   provider->id, variable, identity()->name, provider->id);
}

static void refuse_model(struct lookup *lookup, const struct provider *provider, const char *name,
                         struct error *err)
{
    json *models = provider_models(lookup, provider, NULL);
    struct strv names = {0};

    JSON_EACH (entry, models)
        strv_take(&names, xasprintf("%s/%s", provider->id, json_key(entry)));
    char *hint = suggest(name, &names);

    error_fill(err, ERROR_NOT_FOUND, "there is no model %s%s.%s `%s models %s` lists the others.",
               name,
               provider_allows(provider, strchr(name, '/') + 1) ? "" : " that the config allows",
               hint, identity()->name, provider->id);
    free(hint);
    strv_release(&names);
    json_free(models);
}

/* Fails if the provider's server was asked for its models in vain. */
static int check_answered(const struct provider *provider, struct error *err)
{
    char *address = provider_address(provider, NULL, NULL), *shown = shape_address(address);
    const char *failure = address ? json_str(discovery_report(address), "failure") : NULL;

    if (provider->plan == PLAN_COPILOT && (failure = copilot_failure()))
        error_fill(err, ERROR_NOT_FOUND,
                   "cannot get the models of %s from %s: %s. `%s auth login %s` logs in again.",
                   provider->id, shown, failure, identity()->name, provider->id);
    else if (failure)
        error_fill(err, ERROR_NOT_FOUND,
                   "cannot get the models of %s from %s: %s. Is its server running?", provider->id,
                   shown, failure);
    free(shown);
    free(address);
    return failure ? -1 : 0;
}

/* New models appear before any list has them, so a name that we do not know is left for the server
 * to judge. Only a provider that exists through the config's list of models is held to that list.
 */
static int check_unlisted(struct lookup *lookup, const struct provider *provider, const char *name,
                          struct error *err)
{
    bool closed = !provider->is_builtin && !provider->in_catalog &&
                  json_first(json_get(provider->settings, "models"));

    if (closed || !provider_allows(provider, strchr(name, '/') + 1)) {
        refuse_model(lookup, provider, name, err);
        return -1;
    }
    return provider->is_local_kind ? check_answered(provider, err) : 0;
}

static struct model *find_in(struct lookup *lookup, const struct provider *provider,
                             const char *name, struct error *err)
{
    const char *model_id = strchr(name, '/') + 1;
    struct model *model = NULL;

    if (!provider->is_local_kind && !provider->key && !provider_is_set_up(provider) &&
        entry_address(provider->spec, NULL)) {
        refuse_keyless(lookup, provider, err);
        return NULL;
    }
    json *models = provider_models(lookup, provider, model_id);

    if (!json_first(models) && check_unlisted(lookup, provider, name, err) == 0)
        json_add(models, model_id, json_object());
    if (json_first(models))
        model = provider_model(provider, json_first(models), err);
    json_free(models);
    return model;
}

static struct provider *load_named(struct lookup *lookup, const char *id, const char *model_id,
                                   struct error *err)
{
    struct provider *provider = NULL;

    if (!lookup_allows(lookup, id))
        error_fill(err, ERROR_INVALID,
                   "the provider %s is turned off by enabled_providers, disabled_providers or "
                   "experimental.policies",
                   id);
    else if (!(provider = provider_load(lookup, id, model_id)))
        refuse_provider(lookup, id, err);
    return provider;
}

int providers_check(const json *config, const char *id, struct error *err)
{
    struct lookup lookup = {config};
    struct provider *provider = load_named(&lookup, id, NULL, err);
    int rc = provider ? 0 : -1;

    if (provider && !json_first(json_get(provider->settings, "models")))
        rc = check_answered(provider, err);
    provider_free(provider);
    lookup_release(&lookup);
    return rc;
}

static struct model *find_named(struct lookup *lookup, const char *name, struct error *err)
{
    const char *slash = strchr(name, '/');
    struct provider *provider = NULL;
    struct model *model = NULL;

    if (!slash || slash == name || !slash[1]) {
        error_fill(
            err, ERROR_INVALID,
            "a model is named as provider/model, which \"%s\" is not. `%s models` lists them.",
            name, identity()->name);
        return NULL;
    }
    char *id = xstrndup(name, slash - name);

    lookup->config = providers_config_for(lookup->config, id);
    provider = load_named(lookup, id, slash + 1, err);
    if (provider)
        model = find_in(lookup, provider, name, err);
    provider_free(provider);
    free(id);
    return model;
}

static char *best_name(struct lookup *lookup, const struct provider *provider)
{
    char *id = provider_default_model(lookup, provider);
    char *name = id ? xasprintf("%s/%s", provider->id, id) : NULL;

    free(id);
    return name;
}

/* GITHUB_TOKEN and its like are set for other purposes, so they choose no provider. */
static bool may_be_default(const struct provider *provider)
{
    return provider_is_set_up(provider) && (provider->settings || !provider->key_variable ||
                                            str_ends(provider->key_variable, "_API_KEY"));
}

/* Whoever configured a server of their own, or logged in to a plan, meant to use it. */
static bool was_meant(const struct provider *provider)
{
    if (provider->plan)
        return may_be_default(provider);
    return provider->settings && (provider->own_address || provider->is_local_kind);
}

/* The default among `ids`. While a provider that was meant has no models, this fails rather than go
 * on to one outside the config. */
static int seek_default(char **name, struct lookup *lookup, const struct strv *ids,
                        struct error *err)
{
    struct provider *silent = NULL;

    for (size_t i = 0; i < ids->len && !*name; i++) {
        const json *settings = json_get(json_get(lookup->config, "provider"), ids->at[i]);
        const char *first = json_key(json_first(json_get(settings, "models")));
        struct provider *provider = provider_load(lookup, ids->at[i], first);

        if (provider && may_be_default(provider) && (settings || !silent))
            *name = best_name(lookup, provider);
        if (provider && !silent && was_meant(provider))
            silent = provider;
        else
            provider_free(provider);
    }
    bool failed = silent && !*name;

    if (failed && check_answered(silent, err) == 0)
        error_fill(err, ERROR_NOT_FOUND, "the provider %s has no models; name one as %s/MODEL",
                   silent->id, silent->id);
    provider_free(silent);
    return failed ? -1 : 0;
}

char *providers_default_name(struct lookup *lookup, struct error *err)
{
    const char *chosen = json_str(lookup->config, "model"), *program = identity()->name;
    struct strv ids = {0};
    char *name = NULL;

    if (!str_blank(chosen))
        return xstrdup(chosen);
    lookup_near_ids(&ids, lookup);
    int rc = seek_default(&name, lookup, &ids, err);

    if (rc == 0 && !name) {
        lookup_all_ids(&ids, lookup);
        rc = seek_default(&name, lookup, &ids, err);
    }
    if (rc == 0 && !name && lookup->credentials_error.message)
        error_fill(err, ERROR_INVALID, "%s", lookup->credentials_error.message);
    else if (rc == 0 && !name)
        error_fill(err, ERROR_INVALID,
                   "no provider is set up. To get one:\n"
                   "  - run `%s auth login` to paste an API key or log in to a plan, or\n"
                   "  - set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or another "
                   "provider's variable, or\n"
                   "  - start Ollama, LM Studio or llama.cpp.\n"
                   "`%s run --demo` shows the agent at work with no account.",
                   program, program);
    strv_release(&ids);
    return name;
}

struct model *providers_find(const json *config, const char *name, struct error *err)
{
    struct lookup lookup = {config};
    char *chosen = name ? xstrdup(name) : providers_default_name(&lookup, err);
    struct model *model = chosen ? find_named(&lookup, chosen, err) : NULL;

    free(chosen);
    lookup_release(&lookup);
    return model;
}

static struct model *find_cheaper(struct lookup *lookup, const struct model *main)
{
    struct provider *provider = provider_load(lookup, main->provider_id, main->id);
    struct model *model = NULL;

    /* Behind an address of the user's own, the provider's other models may not exist. */
    if (provider && !provider->own_address && !provider->is_local_kind) {
        json *models = provider_models(lookup, provider, json_str(provider->spec, "small"));
        const json *entry = entry_small(provider->spec, models, main);

        model = entry ? provider_model(provider, entry, NULL) : NULL;
        json_free(models);
    }
    provider_free(provider);
    return model;
}

struct model *providers_find_small(const json *config, const struct model *main)
{
    struct lookup lookup = {providers_config_for(config, main->provider_id)};
    const char *chosen = json_str(lookup.config, "small_model");
    struct model *model =
        str_blank(chosen) ? find_cheaper(&lookup, main) : find_named(&lookup, chosen, NULL);

    lookup_release(&lookup);
    return model ? model : model_copy(main);
}
