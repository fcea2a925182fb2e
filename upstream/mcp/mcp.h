/* MCP servers, kept for each working directory until its config changes or the program ends.
 *
 * Nothing here blocks, and no callback comes from inside one of these calls, the listener apart. A
 * server may be gone by the next turn of the loop: keep its name, not its address. */
#pragma once

#include "base/loop.h"
#include "config/config.h"

enum mcp_status {
    MCP_IDLE, /* not started yet */
    MCP_CONNECTING,
    MCP_CONNECTED,
    MCP_DISABLED,
    MCP_FAILED,
    MCP_NEEDS_AUTH,
    MCP_NEEDS_CLIENT, /* its login wants a client id from the config */
};

struct mcp_server {
    char *name, *directory;
    json *config;
    int call_timeout_ms;
    bool added; /* by a client, so it stays whatever the config says */

    enum mcp_status status;
    char *error;
    int64_t started_ms; /* of the latest attempt to connect, on the steady clock */
    /* What it offers. After a crash these stay, and the next request starts it again. */
    json *hello;   /* its answer to `initialize` */
    json *tools;   /* see mcp_catalog_tools */
    json *prompts; /* as it lists them */
    struct mcp_link *link;

    char *challenge; /* its latest WWW-Authenticate */
    struct mcp_login *login;
    char *login_url;   /* while a login waits for the browser */
    char *login_error; /* of the latest login */
};

/* Brings the directory's servers in line with a config. It starts none. */
void mcp_load(const struct config *config, const char *directory);
/* Adds or replaces a server, until the program ends. */
NEVER_NULL struct mcp_server *mcp_add(const char *directory, const char *name, const json *config);
/* Connects the directory's idle servers: now, or once the first frame is surely out. */
void mcp_start(const char *directory);
void mcp_start_soon(const char *directory);
/* Ends them all. Not from a callback. */
void mcp_stop(void);

/* Adds each directory that has a server. */
void mcp_directories(struct strv *out);
struct mcp_server *mcp_find(const char *directory, const char *name);
struct mcp_server *mcp_next(const char *directory, const struct mcp_server *previous);
#define MCP_EACH(server, directory)                                                                \
    for (struct mcp_server *server = mcp_next(directory, NULL); server;                            \
         server = mcp_next(directory, server))
/* OpenCode's name for a status, or "connecting". */
NEVER_NULL const char *mcp_status_name(enum mcp_status status);
/* Why a server that is not connected cannot be asked. */
NEVER_NULL char *mcp_excuse(const struct mcp_server *server);

/* Both end its present connection, if any. */
void mcp_connect(struct mcp_server *server);
void mcp_disconnect(struct mcp_server *server, enum mcp_status status, const char *error);

/* Sets the one function that is told when a server's status or lists change. It must not call back
 * in. The revision grows with each such change. */
void mcp_listen(void (*listener)(const struct mcp_server *server));
unsigned mcp_revision(void);

enum mcp_goal {
    MCP_SETTLED,     /* it is not connecting */
    MCP_LOGIN_READY, /* its login has an address for the browser, or is over */
    MCP_LOGIN_OVER,  /* and it has settled since */
};

/* Calls `done` when the named server, or with NULL each one, has reached the goal or is gone; or
 * else after `most_ms`, unless that is 0. */
void mcp_wait(const char *directory, const char *name, enum mcp_goal goal, int64_t most_ms,
              loop_fn done, void *arg);
/* Ends the wait that was given `arg`, if any: with its callback, or without. */
void mcp_wait_hurry(const void *arg);
void mcp_wait_cancel(const void *arg);

/* Is lent the result, or else why there is none. */
typedef void (*mcp_fn)(void *arg, const json *result, const char *failure);

struct mcp_request;

/* Takes `params`, which may be NULL. Waits for a server that is connecting. */
NEVER_NULL struct mcp_request *mcp_request(struct mcp_server *server, const char *method,
                                           json *params, mcp_fn done, void *arg);
/* Tells the server, and `done` does not come. Not once it has been called. */
void mcp_cancel(struct mcp_request *request);

/* Starts a login unless one is under way; it ends with a new connection or in `login_error`. */
int mcp_login_start(struct mcp_server *server, bool opens_browser, struct error *err);
/* For a browser that cannot reach us: the code, or the address that it ended at. */
int mcp_login_paste(struct mcp_server *server, const char *text, struct error *err);
/* The `state` of the login under way, or NULL. */
const char *mcp_login_state(const struct mcp_server *server);
int mcp_logout(struct mcp_server *server, struct error *err);
/* Whether it is remote, with OAuth not turned off and no Authorization header of its own. */
bool mcp_uses_oauth(const json *config);
bool mcp_is_logged_in(const struct mcp_server *server);
