#pragma once

#include "base/json.h"

/* A copy of the "server" section of the working directory's config; empty if it has none. */
json *api_server_settings(struct error *err);
