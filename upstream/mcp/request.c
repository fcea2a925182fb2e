/* A request's one timer is first its deadline and then, once it is settled, its delivery. So no
 * callback runs inside a transport, and each may do what it likes with the server. */
#include "base/identity.h"
#include "base/log.h"
#include "mcp/link.h"

enum { OWN_TIMEOUT_MS = 30000 };

struct mcp_request {
    struct mcp_link *link; /* NULL once that is gone */
    char *method;
    json *params;
    int64_t id;    /* 0 until it is sent */
    int64_t token; /* for progress */
    int timeout_ms;
    struct timer *timer;
    bool is_own, settled;
    json *result;
    char *failure;
    mcp_fn done;
    void *arg;
};

static void part(struct mcp_request *request)
{
    struct mcp_link *link = request->link;

    for (size_t i = 0; link && i < link->requests.len; i++)
        if (link->requests.at[i] == request)
            VEC_REMOVE(link->requests, i);
    request->link = NULL;
}

static void request_free(struct mcp_request *request)
{
    part(request);
    timer_free(request->timer);
    json_free(request->params);
    json_free(request->result);
    free(request->method);
    free(request->failure);
    free(request);
}

static void settle(struct mcp_request *request, const json *result, const char *failure)
{
    if (request->settled)
        return;
    request->settled = true;
    request->result = failure ? NULL : result ? json_copy(result) : json_object();
    request->failure = failure ? log_mask(failure) : NULL;
    timer_start(request->timer, 0);
}

static void withdraw(struct mcp_request *request, const char *reason)
{
    struct mcp_link *link = request->link;

    if (!link || !request->id || request->settled)
        return;
    jsonrpc_forget(link->rpc, request->id);
    if (link->transport->forget)
        link->transport->forget(link->transport, request->id);
    if (!request->is_own)
        jsonrpc_notify(link->rpc, "notifications/cancelled",
                       json_build("{requestId:I, reason:s}", request->id, reason));
}

static void on_timer(void *arg)
{
    struct mcp_request *request = arg;

    if (!request->settled) {
        request->failure = xasprintf("no answer to %s came within %g s", request->method,
                                     request->timeout_ms / 1000.0);
        withdraw(request, "timed out");
    }
    part(request);
    request->done(request->arg, request->result, request->failure);
    request_free(request);
}

static void on_answer(void *arg, const json *result, const json *error)
{
    settle(arg, result, error ? json_str_or(error, "message", "it answered with an error") : NULL);
}

static void send_request(struct mcp_request *request)
{
    request->id =
        jsonrpc_call(request->link->rpc, request->method, request->params, on_answer, request);
    request->params = NULL;
}

static struct mcp_request *request_new(struct mcp_link *link, const char *method, json *params,
                                       int timeout_ms, mcp_fn done, void *arg)
{
    struct mcp_request *request = xmalloc(sizeof(*request));

    *request = (struct mcp_request){link,
                                    xstrdup(method),
                                    params,
                                    .timeout_ms = timeout_ms,
                                    .timer = timer_new(on_timer, request),
                                    .done = done,
                                    .arg = arg};
    timer_start(request->timer, timeout_ms);
    if (link)
        *VEC_PUSH(link->requests) = request;
    return request;
}

void request_own(struct mcp_server *server, const char *method, json *params, mcp_fn done,
                 void *arg)
{
    int timeout_ms = (int)MIN_OF(json_int(server->config, "timeout", OWN_TIMEOUT_MS), INT32_MAX);
    struct mcp_request *request = request_new(server->link, method, params, timeout_ms, done, arg);

    request->is_own = true;
    send_request(request);
}

char *mcp_excuse(const struct mcp_server *server)
{
    if (server->status == MCP_NEEDS_AUTH)
        return xasprintf("it needs a login: `%s mcp auth %s`", identity()->name, server->name);
    return xstrdup(server->error ? server->error : "it is turned off");
}

struct mcp_request *mcp_request(struct mcp_server *server, const char *method, json *params,
                                mcp_fn done, void *arg)
{
    static int64_t last_token;

    if (server->status == MCP_IDLE || (server->status == MCP_FAILED && server->hello))
        mcp_connect(server);
    struct mcp_request *request = request_new(server->link, method, params ? params : json_object(),
                                              server->call_timeout_ms, done, arg);

    request->token = ++last_token;
    json_set(request->params, "_meta", json_build("{progressToken:I}", request->token));
    if (server->status == MCP_CONNECTED) {
        send_request(request);
    } else if (!server->link) {
        char *why = mcp_excuse(server);

        settle(request, NULL, why);
        free(why);
    }
    return request;
}

void mcp_cancel(struct mcp_request *request)
{
    withdraw(request, "cancelled by the user");
    request_free(request);
}

void requests_send(struct mcp_link *link)
{
    VEC_EACH (request, link->requests)
        if (!(*request)->id)
            send_request(*request);
}

void requests_end(struct mcp_link *link, const char *why)
{
    size_t count = link->requests.len;

    link->requests.len = 0;
    for (size_t i = 0; i < count; i++) {
        struct mcp_request *request = link->requests.at[i];

        request->link = NULL;
        if (request->is_own)
            request_free(request);
        else
            settle(request, NULL, why);
    }
}

void request_fail(struct mcp_link *link, int64_t id, const char *why)
{
    jsonrpc_forget(link->rpc, id);
    VEC_EACH (request, link->requests)
        if ((*request)->id == id)
            settle(*request, NULL, why);
}

void request_prolong(struct mcp_link *link, int64_t token)
{
    VEC_EACH (request, link->requests)
        if (token && (*request)->token == token && !(*request)->settled)
            timer_start((*request)->timer, (*request)->timeout_ms);
}
