/* GitHub Copilot: the device login, and the models that the account has. */
#pragma once

#include "provider/lookup.h"
#include "provider/signin.h"

#define COPILOT_ID "github-copilot"

int copilot_sign_in(struct signin *signin, struct error *err);
/* Points a provider's "login" at the Enterprise server that `text`, a domain or a URL, names.
 * Returns the domain. */
char *copilot_use_enterprise(json *login, const char *text, struct error *err);

/* Asks for the account's models unless a recent list is in the cache. An old list that has
 * `model_id` is renewed without a wait. `done` always comes, within a few seconds, and may come
 * before this returns. */
void copilot_prepare(const struct provider *provider, const char *model_id, loop_fn done,
                     void *arg);
/* The entries last heard of, or NULL. */
json *copilot_models(const struct provider *provider);
/* Why the latest request for them failed, or NULL. */
const char *copilot_failure(void);
/* Drops the requests under way. Those waiting are told at once. */
void copilot_stop(void);
/* The package of the protocol that Copilot usually offers a model in, for one that no list has. */
NEVER_NULL const char *copilot_usual_package(const char *model_id);
