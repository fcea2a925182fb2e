/* Providers and models as OpenCode's API shows them. Nothing that could be a secret is included: no
 * key or header, and of an address neither password nor query. Safe on any thread. */
#pragma once

#include "base/json.h"

/* A provider without its "models". */
NEVER_NULL json *shape_provider(const char *id, const json *spec, const char *source);
/* The text of its "models", holding the entries that are offered. */
NEVER_NULL char *shape_models(const char *id, const json *spec, const json *models);
/* An address that is safe to show; NULL gives "". */
NEVER_NULL char *shape_address(const char *address);
