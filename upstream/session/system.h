/* The agent's built-in System prompts. */
#pragma once

#include "base/strv.h"

/* The id that OpenCode would choose for a model. */
NEVER_NULL const char *system_id_for(const char *provider_id, const char *api_id);
/* The text for an id, or NULL. It is lent for the life of the process. Loop thread only. */
const char *system_text(const char *id);
void system_ids(struct strv *out);
/* Appends a prompt's source, trimmed, with each line "@include NAME" replaced by the text of
 * prompts/common/NAME.md. For built-in sources only: a name that does not exist is a bug. */
void system_expand(struct buf *out, struct slice source);
