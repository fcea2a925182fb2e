/* Finding where a server's users log in: its resource metadata (RFC 9728), then its authorization
 * server's (RFC 8414 or OpenID). An older server that has neither is its own authorization server.
 */
#pragma once

#include "base/json.h"

struct mcp_discovery;

/* `done` is lent {resource, scopes[], issuer{the metadata}} or a failure; the discovery is gone. */
NEVER_NULL struct mcp_discovery *
discover_start(const char *server_url, const char *challenge,
               void (*done)(void *arg, const json *found, const char *failure), void *arg);
void discover_cancel(struct mcp_discovery *discovery);

/* Whether a server may send us or the browser to `url`: by https, or to its own host; and to this
 * machine only if it is on it. */
bool discover_may_visit(const char *server_url, const char *url);
/* Whether a token for `resource` is one for the server: the same origin, and a path above its own.
 */
bool discover_covers(const char *resource, const char *server_url);
