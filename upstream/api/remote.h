#pragma once

#include "api/client.h"

/* The agent behind the server at `url`, working in `directory` there; NULL is the server's own.
 * A NULL user or password is taken from OPENCODE_SERVER_*; failing that, a server of this user on
 * this machine is given its generated password.
 *
 * Events reconnect by themselves. Each outage, also one at the start, is announced once by an event
 * "server.disconnected" with a "message"; "server.connected" ends it. */
NEVER_NULL struct api_client *api_client_remote(const char *url, const char *user,
                                                const char *password, const char *directory);
