/* Lists of providers and models for clients. None holds a secret, and none uses the network: call
 * providers_prepare_list first. */
#pragma once

#include "base/json.h"

enum listing_models { LISTING_ALL_MODELS, LISTING_CONNECTED_MODELS, LISTING_NO_MODELS };

/* The text of {all, default, connected}, for every provider or with `only` for one. The catalog's
 * models are copied as stored, without being parsed. */
char *listing_all(const json *config, const char *only, enum listing_models models,
                  struct error *err);
/* The text of {providers, default}: those that are set up and have models, in the order in which a
 * default model is sought. */
NEVER_NULL char *listing_connected(const json *config);
/* Each provider's id to the ways of logging in to it. */
NEVER_NULL json *listing_login_methods(const json *config);
/* {path, stored: [{id, name, type}], environment: [{id, name, variable}]} */
json *listing_credentials(struct error *err);
