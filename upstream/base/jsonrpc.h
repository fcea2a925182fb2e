/* One end of a JSON-RPC 2.0 conversation: framing, ids and the calls that await a reply. Does no
 * I/O. Callbacks may send and may forget calls, but must not feed or free the conversation. */
#pragma once

#include "base/json.h"

enum jsonrpc_framing {
    JSONRPC_LINES,   /* one message a line, as in ACP and MCP */
    JSONRPC_HEADERS, /* each behind a Content-Length header, as in LSP */
};

enum {
    JSONRPC_PARSE_ERROR = -32700,
    JSONRPC_INVALID_REQUEST = -32600,
    JSONRPC_NO_METHOD = -32601,
    JSONRPC_INVALID_PARAMS = -32602,
    JSONRPC_INTERNAL_ERROR = -32603,
};

/* All arguments are lent. */
struct jsonrpc_events {
    /* One whole message for the other end, framed. */
    void (*send)(void *arg, struct slice bytes);
    /* `id` is NULL for a notification; any other request needs one reply or refusal. */
    void (*request)(void *arg, const json *id, const char *method, const json *params);
    /* A message was skipped: too long, not JSON, or not JSON-RPC. `id` may be NULL. */
    void (*skipped)(void *arg, const json *id, int code, const char *why);
};

struct jsonrpc;

/* `events` must outlive it. */
NEVER_NULL struct jsonrpc *jsonrpc_new(enum jsonrpc_framing framing, size_t max_message_bytes,
                                       const struct jsonrpc_events *events, void *arg);
/* Calls that still wait are dropped. */
void jsonrpc_free(struct jsonrpc *rpc);

/* Input may be cut anywhere. Fails only on headers after which no message can be found; the
 * conversation then takes no more input. */
int jsonrpc_feed(struct jsonrpc *rpc, struct slice input, struct error *err);
/* One message or batch without framing, from a transport that has its own. */
void jsonrpc_receive(struct jsonrpc *rpc, struct slice text);

/* Is lent the result, or else the error {code, message, data?}. A null result is NULL too. */
typedef void (*jsonrpc_fn)(void *arg, const json *result, const json *error);

/* These take `params` and `result`, which may be NULL. jsonrpc_call returns the call's id. */
int64_t jsonrpc_call(struct jsonrpc *rpc, const char *method, json *params, jsonrpc_fn done,
                     void *arg);
void jsonrpc_notify(struct jsonrpc *rpc, const char *method, json *params);
void jsonrpc_reply(struct jsonrpc *rpc, const json *id, json *result);
/* A NULL id is sent as null. */
void jsonrpc_refuse(struct jsonrpc *rpc, const json *id, int code, const char *message);

/* That call's `done` will not come. */
void jsonrpc_forget(struct jsonrpc *rpc, int64_t id);
