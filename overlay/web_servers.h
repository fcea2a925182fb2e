#pragma once

#include "base/json.h"

/* The `web_servers` hook: the servers in OPENCODE_WEB_SERVERS_JSON and its _B64 twin. */
int web_servers_seed(json *servers, struct error *err);
