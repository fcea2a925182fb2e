/* auth.json in the data root, in OpenCode's shape: provider id to {type, ...}. */
#pragma once

#include "base/json.h"

NEVER_NULL char *credentials_path(void);
/* The valid entries, from OPENCODE_AUTH_CONTENT if that is set. A missing file has none. */
json *credentials_load(struct error *err);
/* Sets one entry, or with NULL removes it. Other entries, and other processes' changes, are kept;
 * a file that cannot be parsed is left alone. */
int credentials_save(const char *provider_id, const json *entry, struct error *err);
