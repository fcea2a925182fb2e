/* One connection to a server, shared by link.c, which opens it and keeps its lists, and request.c.
 */
#pragma once

#include "base/jsonrpc.h"
#include "mcp/internal.h"

/* One of the server's lists, which come in pages. */
struct listing {
    struct mcp_server *server;
    const char *key; /* in capabilities, methods and results */
    json *items;     /* so far; NULL unless it is being fetched */
    int pages, rounds;
    bool stale; /* it changed again meanwhile */
};

struct mcp_link {
    struct transport *transport;
    struct jsonrpc *rpc;
    VEC(struct mcp_request *) requests;
    struct listing tools, prompts;
    bool greeted; /* the handshake is over */
};

/* One of the link's own: it goes out at once, and ends with the link, unanswered. */
void request_own(struct mcp_server *server, const char *method, json *params, mcp_fn done,
                 void *arg);
/* Sends those that waited for the connection. */
void requests_send(struct mcp_link *link);
/* Parts all from the link; those that wait fail. */
void requests_end(struct mcp_link *link, const char *why);
void request_fail(struct mcp_link *link, int64_t id, const char *why);
/* The server reports progress, so the request gets its time again. */
void request_prolong(struct mcp_link *link, int64_t token);
