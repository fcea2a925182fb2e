#include "provider/lookup.h"

#include "base/http.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/text.h"
#include "provider/azure.h"
#include "provider/builtin.h"
#include "provider/chatgpt/chatgpt.h"
#include "provider/copilot/copilot.h"
#include "provider/credentials.h"
#include "provider/discovery.h"
#include "provider/entry.h"
#include "provider/refresh.h"

void lookup_release(struct lookup *lookup)
{
    json_free(lookup->credentials);
    error_release(&lookup->credentials_error);
    catalog_close(lookup->catalog);
    *lookup = (struct lookup){lookup->config};
}

struct catalog *lookup_catalog(struct lookup *lookup)
{
    if (!lookup->wanted_catalog) {
        char *path = refresh_catalog_path();

        lookup->wanted_catalog = true;
        lookup->catalog = catalog_open(path);
        free(path);
    }
    return lookup->catalog;
}

static const json *lookup_credentials(struct lookup *lookup)
{
    if (!lookup->credentials && !lookup->credentials_error.message)
        lookup->credentials = credentials_load(&lookup->credentials_error);
    return lookup->credentials;
}

static bool passes(const json *allowed, const json *denied, const char *id)
{
    return (!allowed || json_find(allowed, NULL, id)) && !json_find(denied, NULL, id);
}

/* The last statement that matches decides. */
static bool policy_denies(const json *config, const char *id)
{
    bool denied = false;

    JSON_EACH (policy, json_at(config, "experimental.policies"))
        if (text_wildcard(json_str_or(policy, "action", ""), "provider.use") &&
            text_wildcard(json_str_or(policy, "resource", ""), id))
            denied = !json_is(policy, "effect", "allow");
    return denied;
}

bool lookup_allows(const struct lookup *lookup, const char *id)
{
    return !policy_denies(lookup->config, id) &&
           passes(json_get(lookup->config, "enabled_providers"),
                  json_get(lookup->config, "disabled_providers"), id);
}

static void add_id(struct strv *out, const struct lookup *lookup, const char *id)
{
    if (id && lookup_allows(lookup, id))
        strv_add_once(out, id);
}

void lookup_near_ids(struct strv *out, struct lookup *lookup)
{
    JSON_EACH (section, json_get(lookup->config, "provider"))
        add_id(out, lookup, json_key(section));
    JSON_EACH (credential, lookup_credentials(lookup))
        add_id(out, lookup, json_key(credential));
    for (const char *const *id = builtin_ids; *id; id++)
        add_id(out, lookup, *id);
}

void lookup_all_ids(struct strv *out, struct lookup *lookup)
{
    struct strv listed = {0};

    lookup_near_ids(out, lookup);
    catalog_ids(&listed, lookup_catalog(lookup));
    for (size_t i = 0; i < listed.len; i++)
        add_id(out, lookup, listed.at[i]);
    strv_release(&listed);
}

static const char *configured_address(const json *settings)
{
    const char *address = json_str(settings, "options.baseURL");

    if (str_blank(address))
        address = json_str(settings, "api");
    return str_blank(address) ? NULL : address;
}

static const json *configured_model(const json *settings, const char *model_id)
{
    return json_get(json_get(settings, "models"), model_id);
}

/* Whether the catalog could add nothing that a request needs. */
static bool is_described(const struct provider *provider, const char *model_id)
{
    const json *settings = provider->settings;
    const char *address = configured_address(settings);

    if (provider->is_local_kind || str_is(provider->id, COPILOT_ID))
        return true;
    if (!address || !json_at(configured_model(settings, model_id), "limit.context"))
        return false;
    return provider->is_builtin ||
           (json_str(settings, "npm") && (json_str(settings, "options.apiKey") ||
                                          json_get(settings, "env") || http_is_loopback(address)));
}

static bool take_key(struct provider *provider, const char *key, const char *source)
{
    if (str_blank(key))
        return false;
    provider->key = slice_dup(slice_trim(slice_of(key)));
    provider->source = source;
    log_add_secret(provider->key);
    return true;
}

/* A provider's "env" also lists regions, hosts and account names. */
static bool names_a_key(const json *variables, const char *name)
{
    return json_count(variables) == 1 || str_ends(name, "KEY") || str_ends(name, "TOKEN") ||
           str_ends(name, "_PAT");
}

/* A plan's token goes only to the plan's own address, never to one that was meant for a key. */
static bool take_login(struct provider *provider, const json *stored)
{
    if (str_is(provider->id, COPILOT_ID)) {
        json_set_str(json_ensure(provider->spec, "options"), "enterpriseUrl",
                     json_str(stored, "enterpriseUrl"));
        return take_key(provider, json_str(stored, "refresh"), "custom");
    }
    if (!str_is(provider->id, CHATGPT_ID))
        return false;
    provider->plan = PLAN_CHATGPT;
    provider->own_address = false;
    provider->source = "custom";
    provider->key = xstrdup(json_str(stored, "access"));
    json_set(json_ensure(provider->spec, "options"), "baseURL", NULL);
    json_set_str(provider->spec, "api", json_str(provider->spec, "login.api"));
    return true;
}

static void find_key(struct provider *provider, struct lookup *lookup)
{
    const json *variables = json_get(provider->spec, "env"), *stored;

    if (take_key(provider, json_str(provider->settings, "options.apiKey"), "config"))
        return;
    stored = json_get(lookup_credentials(lookup), provider->id);
    if (json_is(stored, "type", "api") && take_key(provider, json_str(stored, "key"), "api"))
        return;
    if (json_is(stored, "type", "oauth") && take_login(provider, stored))
        return;
    JSON_EACH (variable, variables) {
        const char *name = json_str_or(variable, NULL, "");

        if (names_a_key(variables, name) && take_key(provider, env_get(name), "env")) {
            provider->key_variable = xstrdup(name);
            return;
        }
    }
    provider->source = provider->settings ? "config" : "custom";
}

/* A built-in provider's address and variables are never the catalog's. */
static void load_base(struct provider *provider, struct lookup *lookup, const char *model_id)
{
    json *builtin = builtin_provider(provider->id), *listed = NULL;

    provider->is_builtin = builtin != NULL;
    provider->is_local_kind = json_bool(builtin, "local", false);
    provider->builtin_models = json_detach(builtin, json_get(builtin, "models"));
    if (!is_described(provider, model_id))
        listed = catalog_provider(lookup_catalog(lookup), provider->id);
    provider->in_catalog = listed != NULL;
    provider->spec = builtin ? builtin : listed;
    if (builtin)
        json_free(listed);
}

static void apply_settings(struct provider *provider)
{
    json *settings = json_object();

    JSON_EACH (member, provider->settings)
        if (!str_is(json_key(member), "models"))
            json_add(settings, json_key(member), json_lend(member));
    if (!provider->spec)
        provider->spec = json_object();
    json_merge(provider->spec, settings);
    json_free(settings);
    provider->own_address = configured_address(provider->settings) != NULL;
}

static void address_copilot(struct provider *provider)
{
    const char *enterprise = json_str(provider->spec, "options.enterpriseUrl");
    json *login = json_get(provider->spec, "login");
    char *domain = str_blank(enterprise) ? NULL : copilot_use_enterprise(login, enterprise, NULL);

    provider->plan = PLAN_COPILOT;
    if (!provider->own_address && (domain || str_blank(enterprise)))
        json_set_str(provider->spec, "api", json_str(login, "api"));
    free(domain);
}

struct provider *provider_load(struct lookup *lookup, const char *id, const char *model_id)
{
    struct provider *provider = xcalloc(1, sizeof(*provider));

    provider->id = xstrdup(id);
    provider->settings = json_get(json_get(lookup->config, "provider"), id);
    load_base(provider, lookup, model_id);
    if (!provider->spec && !provider->settings) {
        provider_free(provider);
        return NULL;
    }
    apply_settings(provider);
    find_key(provider, lookup);
    azure_adjust_spec(provider->spec, json_get(lookup->credentials, id));
    if (str_is(id, COPILOT_ID))
        address_copilot(provider);
    return provider;
}

void provider_free(struct provider *provider)
{
    if (!provider)
        return;
    free(provider->id);
    json_free(provider->spec);
    json_free(provider->builtin_models);
    free(provider->key);
    free(provider->key_variable);
    free(provider);
}

static const json *discovered_models(const struct provider *provider)
{
    char *address = provider_address(provider, NULL, NULL);
    const json *report = address ? discovery_report(address) : NULL;

    free(address);
    /* What answers at a default port may be another program, such as a proxy to the cloud. */
    if (provider->is_local_kind && !provider->settings && !json_is(report, "kind", provider->id))
        return NULL;
    return json_get(report, "models");
}

bool provider_is_set_up(const struct provider *provider)
{
    if (provider->is_local_kind)
        return provider->settings || json_first(discovered_models(provider));
    if (provider->own_address || json_first(json_at(provider->settings, "options.headers")))
        return true;
    if (provider->key)
        return entry_address(provider->spec, NULL) != NULL || provider->settings;
    return provider->settings && !json_first(json_get(provider->spec, "env"));
}

bool provider_wants_discovery(const struct provider *provider, const char *model_id)
{
    const json *models = json_get(provider->settings, "models");
    bool sized = json_first(models) != NULL;

    if (!provider->is_local_kind &&
        (!provider->own_address || provider->is_builtin || provider->in_catalog))
        return false;
    if (model_id) {
        sized = json_at(json_get(models, model_id), "limit.context") != NULL;
    } else {
        JSON_EACH (entry, models)
            sized = sized && json_at(entry, "limit.context");
    }
    if (provider->is_local_kind)
        return !model_id || !sized;
    /* A hosted service whose models are listed is not asked. */
    return !sized &&
           (!json_first(models) || str_starts(configured_address(provider->settings), "http://"));
}

bool provider_allows(const struct provider *provider, const char *model_id)
{
    return passes(json_get(provider->spec, "whitelist"), json_get(provider->spec, "blacklist"),
                  model_id);
}

/* Ollama takes "name" for "name:latest". */
static const json *entry_named(const json *models, const char *id)
{
    char *tagged = xasprintf("%s:latest", id);
    const json *entry = json_get(models, id) ? json_get(models, id) : json_get(models, tagged);

    free(tagged);
    return entry;
}

static json *listed_models(struct lookup *lookup, const struct provider *provider, const char *only)
{
    json *models = catalog_models(lookup->catalog, provider->id, only);

    /* The user's address holds for every model, also one that the catalog puts elsewhere. */
    JSON_EACH (entry, provider->own_address ? models : NULL)
        if (json_at(entry, "provider.api"))
            json_set(json_get(entry, "provider"), "api", NULL);
    return models;
}

static json *chosen_models(const json *all, const char *only)
{
    json *models = json_object();

    if (only)
        json_add(models, only, json_copy(entry_named(all, only)));
    else
        json_merge(models, all);
    return models;
}

/* The entries from below the config. */
static json *known_models(struct lookup *lookup, const struct provider *provider, const char *only)
{
    json *account = provider->plan == PLAN_COPILOT ? copilot_models(provider) : NULL;
    const json *all = account ? account : provider->builtin_models;
    json *models = provider->in_catalog
                       ? listed_models(lookup, provider, only)
                       : chosen_models(all ? all : discovered_models(provider), only);

    if (provider->plan == PLAN_CHATGPT)
        chatgpt_narrow_models(models);
    json_free(account);
    return models;
}

/* A configured model whose "id" names a known one starts as a copy of that. */
static json *configured_entry(struct lookup *lookup, const struct provider *provider,
                              const json *settings)
{
    const char *api_id = json_str_or(settings, "id", json_key(settings));
    json *known = known_models(lookup, provider, api_id);
    json *entry = json_first(known) ? json_detach(known, json_first(known)) : json_object();

    if (!str_is(api_id, json_key(settings)))
        json_set(entry, "name", NULL);
    json_set(entry, "status", NULL);
    json_merge(entry, settings);
    json_free(known);
    return entry;
}

json *provider_models(struct lookup *lookup, const struct provider *provider, const char *only)
{
    json *models = json_object(), *known = known_models(lookup, provider, only), *entry;

    JSON_EACH (settings, json_get(provider->settings, "models")) {
        const char *id = json_key(settings);

        if (id && (!only || str_is(id, only)) && provider_allows(provider, id))
            json_add(models, id, configured_entry(lookup, provider, settings));
    }
    while ((entry = json_detach(known, json_first(known)))) {
        const char *id = json_key(entry);

        if (provider_allows(provider, id) && !configured_model(provider->settings, id))
            json_add(models, id, entry);
        else
            json_free(entry);
    }
    json_free(known);
    return models;
}

char *provider_default_model(struct lookup *lookup, const struct provider *provider)
{
    const char *hint = json_key(json_first(json_get(provider->settings, "models")));

    /* A section that only adjusts a hosted provider's models does not choose among them. */
    if (!hint || (!provider->own_address && json_str(provider->spec, "default")))
        hint = json_str(provider->spec, "default");
    json *models = provider_models(lookup, provider, hint);

    if (hint && !entry_best(provider->spec, models)) {
        json_free(models);
        models = provider_models(lookup, provider, NULL);
    }
    char *id = xstrdup(json_key(entry_best(provider->spec, models)));

    json_free(models);
    return id;
}

/* The catalog may name only the provider's own variables, and none that holds a key. */
static const char *address_variable(const struct provider *provider, const char *name)
{
    bool listed = json_find(json_get(provider->spec, "env"), NULL, name);

    if (str_ends(name, "RESOURCE_NAME") && json_str(provider->spec, "options.resourceName"))
        return json_str(provider->spec, "options.resourceName");
    if (provider->settings || (listed && !names_a_key(NULL, name)))
        return env_get(name);
    return NULL;
}

static int expand_address(struct buf *out, const struct provider *provider, const char *text,
                          struct error *err)
{
    const char *open, *close;

    while ((open = strstr(text, "${")) && (close = strchr(open, '}'))) {
        char *name = xstrndup(open + 2, close - open - 2);
        const char *value = address_variable(provider, name);

        if (!value)
            error_fill(err, ERROR_INVALID, "the address of %s needs the variable %s", provider->id,
                       name);
        free(name);
        if (!value)
            return -1;
        buf_printf(out, "%.*s%s", (int)(open - text), text, value);
        text = close + 1;
    }
    buf_add_slice(out, slice_trim(slice_of(text)));
    while (slice_ends(buf_slice(out), "/"))
        buf_set_len(out, out->len - 1);
    if (!str_starts(buf_str(out), "http://") && !str_starts(buf_str(out), "https://"))
        return error_set_kind(err, ERROR_INVALID,
                              "the address of %s must start with http:// or https://",
                              provider->id);
    return 0;
}

char *provider_address(const struct provider *provider, const json *entry, struct error *err)
{
    const char *written = entry_address(provider->spec, entry);
    struct buf address = {0};

    if (!written) {
        error_fill(err, ERROR_INVALID,
                   "%s has no address that speaks Chat Completions, Responses, Anthropic Messages "
                   "or Gemini with a plain key; set \"npm\" and \"options.baseURL\" under "
                   "provider.%s in the config",
                   provider->id, provider->id);
        return NULL;
    }
    if (expand_address(&address, provider, written, err) == 0)
        return buf_detach(&address);
    buf_release(&address);
    return NULL;
}

struct model *provider_model(const struct provider *provider, const json *entry, struct error *err)
{
    char *address = provider_address(provider, entry, err);

    if (!address)
        return NULL;
    struct model *model = entry_model(provider->id, provider->spec, entry);

    free(model->base_url);
    model->base_url = address;
    model->key = xstrdup(provider->key);
    model->plan = provider->plan;
    model->login = model->plan ? json_copy(json_get(provider->spec, "login")) : NULL;
    model->is_local = provider->is_local_kind || (!model->plan && http_is_loopback(address));
    azure_adjust_model(model);
    JSON_EACH (header, model->headers) {
        const char *name = json_key(header), *value = json_str(header, NULL);

        if (str_holds(name, "auth") || str_holds(name, "key") || str_holds(name, "token") ||
            str_holds(name, "secret") || str_holds(name, "cookie"))
            log_add_secret(str_starts(value, "Bearer ") ? value + strlen("Bearer ") : value);
    }
    return model;
}
