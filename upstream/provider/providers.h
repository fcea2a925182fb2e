/* Finding models: the config over the catalog over the built-in providers, with credentials and
 * what local servers report. Models are named "provider/model". `config` is the merged
 * configuration. */
#pragma once

#include "provider/model.h"

/* Learns from local servers what providers_find(config, name) needs, if it needs anything, and
 * refreshes a stale catalog in the background without waiting for it. `done` always comes, within a
 * few seconds; with nothing to wait for, before this returns. */
void providers_prepare(const json *config, const char *name, void (*done)(void *arg), void *arg);

/* Stops the wait of the providers_prepare that was given `arg`: its `done` comes at the loop's next
 * turn. Harmless if there is none. */
void providers_hurry(const void *arg);

/* As providers_prepare, for a list of models: of one provider, or with NULL of all. It asks every
 * local server, and never waits for a download. */
void providers_prepare_list(const json *config, const char *provider_id, void (*done)(void *arg),
                            void *arg);

/* NULL is the default: the config's "model", else the best of a provider that is set up. The error
 * says what to do: it lists near names, or how to get a provider. Uses no network. */
struct model *providers_find(const json *config, const char *name, struct error *err);

/* The model for titles and summaries: "small_model", else a cheap one of the same provider, else a
 * copy of `main`. Only "small_model" can lead to another provider. */
NEVER_NULL struct model *providers_find_small(const json *config, const struct model *main);

/* Fails, saying why, if a provider is unknown or turned off, or its server did not answer. */
int providers_check(const json *config, const char *id, struct error *err);

/* Drops background work, so that nothing but a token's refresh delays an exit. A `done` still owed
 * may never come. Not from a callback. */
void providers_stop(void);

/* For this folder's own use. */

struct lookup;

/* The name of the default model, from what is known so far. */
char *providers_default_name(struct lookup *lookup, struct error *err);
/* `config`, or for the demo's provider the one that describes it. */
const json *providers_config_for(const json *config, const char *id);
