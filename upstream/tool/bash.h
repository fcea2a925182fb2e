#pragma once

#include "tool/tool.h"

/* The shell that the bash tool runs, as a name or a path. `config` may be NULL. */
NEVER_NULL const char *bash_shell(const json *config);
/* Adds the needs of a command line that starts in `directory`, and sets call->read_only. */
void bash_add_needs(struct call *call, const char *command, const char *directory);
