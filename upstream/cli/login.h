/* Logging in to a provider at the command line. */
#pragma once

#include "api/client.h"

/* `methods` is the provider's list from GET /provider/auth, or NULL for a key alone. `wanted` is
 * part of a method's label, or its type, or NULL to ask. Returns the exit status. */
int log_in(struct api_client *client, const char *id, const json *methods, const char *wanted);
