/* Text that the agent itself adds to a conversation. */
#pragma once

#include "base/buf.h"

/* A file below session/prompts/, such as "agent/title.md". */
NEVER_NULL const char *wording(const char *name);
/* Appends `text`, marked so that the model does not take it for the user's words. */
void wording_add_reminder(struct buf *out, const char *text);
