/* The agent's built-in System prompts. */
#pragma once

#include "base/strv.h"

/* The id that OpenCode would choose for a model. */
NEVER_NULL const char *system_id_for(const char *provider_id, const char *api_id);
/* The text for an id, or NULL. */
const char *system_text(const char *id);
void system_ids(struct strv *out);
