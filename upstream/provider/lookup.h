/* Puts a provider together from its layers, each over the one before: built in or from the catalog,
 * what its server reported, and the config. Uses no network. */
#pragma once

#include "provider/model.h"
#include "store/catalog.h"

/* The sources, each opened when first needed. Start with {config} and release it before returning
 * to the loop. */
struct lookup {
    const json *config;
    json *credentials;
    struct error credentials_error;
    struct catalog *catalog;
    bool wanted_catalog;
};

void lookup_release(struct lookup *lookup);
/* NULL if none has been fetched. */
struct catalog *lookup_catalog(struct lookup *lookup);
/* Whether enabled_providers and disabled_providers allow it. */
bool lookup_allows(const struct lookup *lookup, const char *id);
/* Adds the allowed providers that need no catalog to be found: those of the config, of auth.json,
 * and the built-in ones, in that order. */
void lookup_near_ids(struct strv *out, struct lookup *lookup);
/* Adds those, and then the catalog's. */
void lookup_all_ids(struct strv *out, struct lookup *lookup);

struct provider {
    char *id;
    json *spec;           /* in the config's shape, without "models" */
    json *builtin_models; /* used if the catalog does not know the provider */
    const json *settings; /* its section of the config, or NULL */
    char *key;            /* or NULL */
    const char *source;   /* of the key, else of the provider: "config", "api", "env" or "custom" */
    char *key_variable;   /* where the source is "env" */
    enum plan plan;
    bool is_builtin, in_catalog;
    bool is_local_kind; /* Ollama, LM Studio or llama.cpp */
    bool own_address;   /* the config says where it is */
};

/* NULL if no layer knows it. The catalog is left alone if the config describes `model_id` fully. */
struct provider *provider_load(struct lookup *lookup, const char *id, const char *model_id);
void provider_free(struct provider *provider);
/* Whether it has what it needs to be called. */
bool provider_is_set_up(const struct provider *provider);
/* Whether its server is the one to ask for its models, or for the size of `model_id`. */
bool provider_wants_discovery(const struct provider *provider, const char *model_id);
/* Whether its whitelist and blacklist allow a model. */
bool provider_allows(const struct provider *provider, const char *model_id);
/* Its allowed entries by id: all of them, or with `only` just that one. */
NEVER_NULL json *provider_models(struct lookup *lookup, const struct provider *provider,
                                 const char *only);
/* The id of the model to use when none is named, or NULL if it has none. */
char *provider_default_model(struct lookup *lookup, const struct provider *provider);
/* The address of an entry, or for NULL the provider's, with variables filled in. */
char *provider_address(const struct provider *provider, const json *entry, struct error *err);
/* The model, ready to call. */
struct model *provider_model(const struct provider *provider, const json *entry, struct error *err);
