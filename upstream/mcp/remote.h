/* A remote server's transport, shared by remote.c, which decides what is sent when, and
 * remote_reply.c, which acts on what comes back.
 *
 * Each message is posted in an exchange of its own, and one more exchange listens. With streamable
 * HTTP an answer comes in its request's reply; with the older HTTP+SSE all come to the listener,
 * which first names the address to post to. */
#pragma once

#include "base/sse.h"
#include "mcp/bearer.h"
#include "mcp/internal.h"

struct exchange {
    struct remote *remote;
    json *message; /* NULL for the listener */
    char *body;
    struct http *http; /* NULL while it waits for its turn or for `retry` */
    struct timer *retry;
    char *token, *session;  /* that it was sent with */
    bool blocks;            /* those behind it wait for its end */
    bool repeats;           /* a handshake of our own, whose answer nobody else waits for */
    bool renewed, reopened; /* it has had its one more try after a 401, a 404 */
    int failures;           /* attempts in a row that brought nothing */

    int64_t started_ms;
    int status;
    bool is_stream, answered;
    struct sse sse;
    struct buf reply;
    char *last_id;
    int64_t retry_ms;
};

struct remote {
    struct transport transport;
    struct mcp_server *server;
    const struct transport_events *events; /* NULL once closed */
    void *arg;
    VEC(struct exchange *) exchanges;
    struct bearer bearer;
    json *hello; /* the initialize request */
    char *session, *version;
    char *endpoint; /* where to post, once that is known */
    bool legacy, switched;
};

extern const struct http_events exchange_events;

/* Takes `message`. It waits for remote_flush. */
NEVER_NULL struct exchange *exchange_add(struct remote *remote, json *message, bool in_front);
/* Drops its HTTP request, so that it waits for its turn again. */
void exchange_reset(struct exchange *exchange);
void exchange_free(struct exchange *exchange);
/* The id of its message if that is a request, else 0. */
int64_t exchange_id(const struct exchange *exchange);
/* Sends whatever may go now. */
void remote_flush(struct remote *remote);
/* Starts with one of the two protocols. */
void remote_choose(struct remote *remote, bool legacy);
