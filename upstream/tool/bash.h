#pragma once

#include "base/json.h"

/* The shell that the bash tool runs, as a name or a path. `config` may be NULL. */
NEVER_NULL const char *bash_shell(const json *config);
