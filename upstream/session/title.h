/* Naming a session. It takes the first line of its first message at once, and the small model's
 * title when that comes; nothing ever waits for it. */
#pragma once

#include "session/context.h"

/* Returns the title to use meanwhile, or NULL if the session has one or the parts give none. */
char *title_begin(const struct context *context, const json *parts);
/* Lets the request leave. A server that answers one request at a time has started on the real one.
 */
void title_allow(const char *session_id);
void titles_cancel(void);
