/* What the files of this folder share. */
#pragma once

#include "mcp/mcp.h"

/* Wakes those who wait, and tells the listener. */
void mcp_changed(const struct mcp_server *server);
void mcp_login_cancel(struct mcp_server *server);

/* A way to reach a server. No event comes from inside the call that opens it, or after `close`. */
struct transport {
    void (*send)(struct transport *transport, struct slice line);
    /* Optional: nobody waits for the answer to that request any more. */
    void (*forget)(struct transport *transport, int64_t id);
    /* Frees it. Allowed inside its events. */
    void (*close)(struct transport *transport);
};

struct transport_events {
    void (*bytes)(void *arg, struct slice lines);  /* cut anywhere */
    void (*message)(void *arg, struct slice text); /* whole */
    /* One request will get no answer. */
    void (*undelivered)(void *arg, int64_t id, const char *why);
    /* It is of no more use, and must be closed. */
    void (*broken)(void *arg, enum mcp_status status, const char *why);
};

enum { MCP_MAX_MESSAGE_BYTES = 64 << 20 };

/* The server is lent until `close`. */
struct transport *transport_local(const struct mcp_server *server,
                                  const struct transport_events *events, void *arg,
                                  struct error *err);
struct transport *transport_remote(struct mcp_server *server, const struct transport_events *events,
                                   void *arg, struct error *err);
/* Runs the loop, briefly, until the remote servers have been told that their sessions are over. */
void transport_finish_farewells(void);
