/* What follows from one model's entry, in the shape that the catalog and the config share. An entry
 * may say very little, so what it leaves out is guessed from the model's id. Safe on any thread. */
#pragma once

#include "provider/model.h"

/* Entries are the members of a provider's "models"; `spec` is that provider. */

/* The model without its key, and with its address as entry_address gives it. */
NEVER_NULL struct model *entry_model(const char *provider_id, const json *spec, const json *entry);
/* The address as written, with any ${VARIABLE}; NULL if there is none that we can speak to. */
const char *entry_address(const json *spec, const json *entry);
/* Whether lists and defaults include it. One that they leave out can still be named. */
bool entry_is_offered(const json *entry);
/* The best of `models` for coding, or NULL. */
const json *entry_best(const json *spec, const json *models);
/* One of `models` for titles that is cheaper than `main`, or NULL. */
const json *entry_small(const json *spec, const json *models, const struct model *main);
