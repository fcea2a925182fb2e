/* The agent's events, for transports. */
#pragma once

#include "base/json.h"

/* Is lent {id, type, properties} with the directory and project it is about; both are NULL for an
 * event that concerns everyone. It runs in the midst of the agent's work, so it must not dispatch.
 */
typedef void (*api_event_fn)(void *arg, const char *directory, const char *project_id,
                             const json *event);

struct api_listener;

NEVER_NULL struct api_listener *api_listen(api_event_fn fn, void *arg);
/* Allowed inside the callback, and on NULL. */
void api_unlisten(struct api_listener *listener);

/* The directory by which events know the one that a client names (NULL is the working directory).
 */
char *api_event_directory(const char *directory, struct error *err);
/* An event with no properties that the transport sends itself, such as "server.connected". */
NEVER_NULL json *api_event_new(const char *type);
