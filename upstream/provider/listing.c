#include "provider/listing.h"

#include "base/identity.h"
#include "provider/credentials.h"
#include "provider/lookup.h"
#include "provider/providers.h"
#include "provider/shape.h"

struct listing {
    struct lookup lookup;
    enum listing_models models;
    bool connected_only;
    struct buf text;
    json *defaults, *connected;
};

/* The text of the provider's models, or NULL for none. Notes its default. */
static char *models_text(struct listing *listing, const struct provider *provider, bool wanted)
{
    if (provider->in_catalog && !provider->settings && !provider->is_builtin) {
        json_add(listing->defaults, provider->id, json_copy(json_get(provider->spec, "default")));
        return wanted ? catalog_listing(listing->lookup.catalog, provider->id) : NULL;
    }
    char *best = provider_default_model(&listing->lookup, provider), *text = NULL;

    json_add(listing->defaults, provider->id, json_string(best));
    if (best && wanted && provider->in_catalog && !provider->settings && !provider->plan) {
        text = catalog_listing(listing->lookup.catalog, provider->id);
    } else if (best && wanted) {
        json *models = provider_models(&listing->lookup, provider, NULL);

        text = shape_models(provider->id, provider->spec, models);
        json_free(models);
    }
    free(best);
    return text;
}

static void add_provider(struct listing *listing, const struct provider *provider)
{
    bool connected = provider_is_set_up(provider);
    bool wanted = listing->models == LISTING_ALL_MODELS ||
                  (connected && listing->models == LISTING_CONNECTED_MODELS);

    if (listing->connected_only && !connected)
        return;
    char *models = models_text(listing, provider, wanted);

    connected = connected && json_get(listing->defaults, provider->id);
    if (connected)
        json_append(listing->connected, json_string(provider->id));
    if (connected || !listing->connected_only) {
        json *shown = shape_provider(provider->id, provider->spec, provider->source);

        if (!slice_ends(buf_slice(&listing->text), "["))
            buf_add_char(&listing->text, ',');
        json_write(&listing->text, shown);
        buf_set_len(&listing->text, listing->text.len - 1);
        buf_add_str(&listing->text, ",\"models\":");
        buf_add_str(&listing->text, models ? models : "{}");
        buf_add_char(&listing->text, '}');
        json_free(shown);
    }
    free(models);
}

static char *write_listing(struct listing *listing, const char *only)
{
    struct strv ids = {0};

    listing->defaults = json_object();
    listing->connected = json_array();
    if (only)
        strv_add(&ids, only);
    else
        lookup_all_ids(&ids, &listing->lookup);
    buf_add_str(&listing->text, listing->connected_only ? "{\"providers\":[" : "{\"all\":[");
    for (size_t i = 0; i < ids.len; i++) {
        struct provider *provider = provider_load(&listing->lookup, ids.at[i], NULL);

        if (provider)
            add_provider(listing, provider);
        provider_free(provider);
    }
    buf_add_str(&listing->text, "],\"default\":");
    json_write(&listing->text, listing->defaults);
    if (!listing->connected_only) {
        buf_add_str(&listing->text, ",\"connected\":");
        json_write(&listing->text, listing->connected);
    }
    buf_add_char(&listing->text, '}');
    json_free(listing->connected);
    json_free(listing->defaults);
    strv_release(&ids);
    lookup_release(&listing->lookup);
    return buf_detach(&listing->text);
}

char *listing_all(const json *config, const char *only, enum listing_models models,
                  struct error *err)
{
    if (only && providers_check(config, only, err) < 0)
        return NULL;
    return write_listing(&(struct listing){{config}, models}, only);
}

char *listing_connected(const json *config)
{
    return write_listing(&(struct listing){{config}, LISTING_CONNECTED_MODELS, true}, NULL);
}

json *listing_login_methods(const json *config)
{
    struct lookup lookup = {config};
    struct strv ids = {0};
    json *methods = json_object();

    lookup_all_ids(&ids, &lookup);
    for (size_t i = 0; i < ids.len; i++) {
        struct provider *provider = provider_load(&lookup, ids.at[i], NULL);

        if (provider && json_get(provider->spec, "methods") && provider->is_builtin)
            json_add(methods, provider->id, json_copy(json_get(provider->spec, "methods")));
        else if (provider)
            json_add(methods, provider->id, json_build("[{type:'api', label:'API key'}]"));
        provider_free(provider);
    }
    strv_release(&ids);
    lookup_release(&lookup);
    return methods;
}

json *listing_credentials(struct error *err)
{
    struct lookup lookup = {.credentials = credentials_load(err)};
    struct strv ids = {0};

    if (!lookup.credentials)
        return NULL;
    char *path = credentials_path();
    json *list = json_build("{path:s, stored:[], environment:[]}",
                            env_get("OPENCODE_AUTH_CONTENT") ? "OPENCODE_AUTH_CONTENT" : path);

    lookup_all_ids(&ids, &lookup);
    for (size_t i = 0; i < ids.len; i++) {
        const char *id = ids.at[i], *type = json_str(json_get(lookup.credentials, id), "type");
        struct provider *provider = provider_load(&lookup, id, NULL);
        const char *name = provider ? json_str_or(provider->spec, "name", id) : id;

        if (type)
            json_append(json_get(list, "stored"),
                        json_build("{id:s, name:s, type:s}", id, name, type));
        if (provider && provider->key_variable)
            json_append(json_get(list, "environment"),
                        json_build("{id:s, name:s, variable:s}", id, name, provider->key_variable));
        provider_free(provider);
    }
    free(path);
    strv_release(&ids);
    lookup_release(&lookup);
    return list;
}
