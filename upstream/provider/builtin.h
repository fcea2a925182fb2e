/* The providers that work with no catalog. Each is a file in builtin/, in the catalog's shape and
 * with facts from models.dev. These keys are ours:
 *
 *   default, small   the models to choose when the user has not
 *   api_env          a variable that replaces the address
 *   methods          the ways to log in, as GET /provider/auth gives them, if not just a key
 *   login            the client id and the addresses of a subscription
 *   local            a server on this machine: it needs no key and is asked for its models */
#pragma once

#include "base/json.h"

/* NULL-terminated, in the order in which a default model is sought. */
extern const char *const builtin_ids[];
/* Those of them that are local servers. */
extern const char *const builtin_local_ids[];

/* NULL if `id` is not built in. */
json *builtin_provider(const char *id);
