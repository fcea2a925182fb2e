/* From a server's list of tools to what a model can be offered. */
#pragma once

#include "base/json.h"

/* A list of {server, tool, permission, readOnly, awkward, spec{name, description, parameters}}.
 * `tool` is the server's own name for it. An `awkward` schema is one that some providers refuse in
 * a request's tool list. With `has_resources`, a last entry without `tool` stands for reading
 * those. */
NEVER_NULL json *mcp_catalog_tools(const char *server, const json *listed, bool has_resources);
/* "SERVER_TOOL" as rules know it, with "_" for what is not a letter, a digit or "-". */
NEVER_NULL char *mcp_permission(const char *server, const char *tool);
