/* The token that a connection sends, and its renewal. */
#pragma once

#include "base/oauth.h"
#include "mcp/mcp.h"

struct bearer {
    const struct mcp_server *server;
    json *login; /* NULL without one */
    struct oauth_request *renewal;
    /* A renewal is over. Unless `status` is MCP_CONNECTED, it failed. */
    void (*renewed)(void *arg, enum mcp_status status, const char *why);
    void *arg;
};

const char *bearer_token(const struct bearer *bearer);
bool bearer_has_expired(const struct bearer *bearer);
/* Takes up a token that another process has stored, or else starts a renewal, if none is under way.
 * False if neither is possible. */
bool bearer_renew(struct bearer *bearer);
void bearer_release(struct bearer *bearer);
