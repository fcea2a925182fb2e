/* The servers' logins, in mcp-auth.json in the data root. One is kept under its server's name and
 * address together, so a token never goes to another server of the same name. It is
 * {tokenUrl, resource, clientId, clientSecret, method, access, refresh, expires, scope, wanted}. */
#pragma once

#include "base/oauth.h"
#include "mcp/mcp.h"

/* NULL if there is none. */
json *tokens_load(const struct mcp_server *server);
/* NULL removes it. */
int tokens_save(const struct mcp_server *server, const json *login, struct error *err);

/* Asks the login's token endpoint with `grant`, which it takes; and puts the answer in the login.
 */
NEVER_NULL struct oauth_request *tokens_request(const json *login, json *grant, oauth_fn done,
                                                void *arg);
int tokens_accept(json *login, const json *answer, struct error *err);
/* Notes the scope that a refusal asks for, so that the next login includes it. */
void tokens_want_scope(const struct mcp_server *server, const char *challenge);

/* A parameter of a WWW-Authenticate header, or NULL. */
char *challenge_value(const char *challenge, const char *name);
