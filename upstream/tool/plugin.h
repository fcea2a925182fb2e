/* The extensions' tools, as rows like our own. */
#pragma once

#include "tool/tool.h"

/* NULL-terminated, and lent for the life of the process. */
NEVER_NULL const struct tool *const *plugin_tools(void);
