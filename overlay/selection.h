/* Which System and Tone a request gets: the session's choice, then the config's, then the model's
 * own. An agent's prompt stands in for the last two. */
#pragma once

#include "extension.h"

/* The members of the config's "responses". */
extern const struct config_key selection_config_keys[];

/* Turns a wish, {system?, tone?} or {template}, into what it changes in the session's metadata. A
 * null, which returns to the default, is kept. Fails unless every prompt named can be read. */
json *selection_check(const json *wish, struct error *err);

/* The extension's system_prompt hook. */
int selection_apply(const struct turn_context *context, struct prompt_plan *plan,
                    struct error *err);
