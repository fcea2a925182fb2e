#include "mcp/remote.h"

#include <strings.h>

#include "base/clock.h"
#include "base/net.h"
#include "base/text.h"
#include "mcp/tokens.h"

enum { FAREWELL_MS = 250, FAREWELL_MAX_BYTES = 64 * 1024 };

static size_t farewells;
static bool farewells_over;

int64_t exchange_id(const struct exchange *exchange)
{
    return json_get(exchange->message, "method") ? json_int(exchange->message, "id", 0) : 0;
}

static void on_retry(void *arg)
{
    remote_flush(((struct exchange *)arg)->remote);
}

struct exchange *exchange_add(struct remote *remote, json *message, bool in_front)
{
    struct exchange *exchange = xmalloc(sizeof(*exchange));

    *exchange = (struct exchange){remote, message, message ? json_text(message) : NULL,
                                  .retry = timer_new(on_retry, exchange)};
    /* Requests on other connections could overtake it, and some servers refuse those. */
    exchange->blocks = json_is(message, "method", "notifications/initialized");
    *VEC_PUSH(remote->exchanges) = exchange;
    for (size_t i = remote->exchanges.len - 1; in_front && i; i--) {
        remote->exchanges.at[i] = remote->exchanges.at[i - 1];
        remote->exchanges.at[i - 1] = exchange;
    }
    return exchange;
}

void exchange_reset(struct exchange *exchange)
{
    http_cancel(exchange->http);
    exchange->http = NULL;
    exchange->status = 0;
    sse_release(&exchange->sse);
    buf_release(&exchange->reply);
}

void exchange_free(struct exchange *exchange)
{
    struct remote *remote = exchange->remote;

    for (size_t i = 0; i < remote->exchanges.len; i++)
        if (remote->exchanges.at[i] == exchange)
            VEC_REMOVE(remote->exchanges, i);
    exchange_reset(exchange);
    timer_free(exchange->retry);
    json_free(exchange->message);
    free(exchange->body);
    free(exchange->token);
    free(exchange->session);
    free(exchange->last_id);
    free(exchange);
}

static json *common_headers(const struct remote *remote)
{
    json *headers = json_object();
    const char *token = bearer_token(&remote->bearer);
    char *authorization = token ? xasprintf("Bearer %s", token) : NULL;

    json_set_str(headers, "Authorization", authorization);
    json_set_str(headers, "Mcp-Session-Id", remote->session);
    json_set_str(headers, "MCP-Protocol-Version", remote->version);
    JSON_EACH (header, json_get(remote->server->config, "headers"))
        if (strcasecmp(json_key(header), "Accept") != 0)
            json_set(headers, json_key(header), json_copy(header));
    free(authorization);
    return headers;
}

static void start(struct exchange *exchange)
{
    const struct remote *remote = exchange->remote;
    bool posts = exchange->message && !exchange->last_id;
    json *headers = common_headers(remote);
    struct http_spec spec = {
        posts ? "POST" : "GET", posts ? remote->endpoint : json_str(remote->server->config, "url"),
        headers, slice_of(posts ? exchange->body : NULL), .follow_redirects = true};

    json_set_str(headers, "Accept",
                 posts ? "application/json, text/event-stream" : "text/event-stream");
    if (posts)
        json_set_str(headers, "Content-Type", "application/json");
    json_set_str(headers, "Last-Event-ID", exchange->last_id);
    str_set(&exchange->token, bearer_token(&remote->bearer));
    str_set(&exchange->session, remote->session);
    exchange->started_ms = clock_steady_ms();
    exchange->http = http_start(&spec, &exchange_events, exchange);
    json_free(headers);
}

void remote_flush(struct remote *remote)
{
    VEC_EACH (each, remote->exchanges) {
        struct exchange *exchange = *each;
        bool ready = !exchange->http && !timer_pending(exchange->retry) &&
                     (remote->endpoint || !exchange->message);

        if (!remote->events)
            return;
        if (ready && !exchange->renewed && bearer_has_expired(&remote->bearer))
            exchange->renewed = bearer_renew(&remote->bearer);
        if (remote->bearer.renewal)
            return;
        if (ready)
            start(exchange);
        if (exchange->blocks && !exchange->answered)
            return;
    }
}

void remote_choose(struct remote *remote, bool legacy)
{
    remote->legacy = legacy;
    str_set(&remote->endpoint, legacy ? NULL : json_str(remote->server->config, "url"));
    if (legacy)
        exchange_add(remote, NULL, true);
}

static void on_renewed(void *arg, enum mcp_status status, const char *why)
{
    struct remote *remote = arg;

    if (remote->events && status != MCP_CONNECTED)
        remote->events->broken(remote->arg, status, why);
    remote_flush(remote);
}

static void remote_send(struct transport *transport, struct slice line)
{
    struct remote *remote = (struct remote *)transport;
    json *message = json_parse(line, NULL);

    if (json_is(message, "method", "initialize"))
        remote->hello = json_copy(message);
    if (exchange_add(remote, message, false)->blocks && !remote->legacy)
        exchange_add(remote, NULL, false);
    remote_flush(remote);
}

static void remote_forget(struct transport *transport, int64_t id)
{
    struct remote *remote = (struct remote *)transport;

    VEC_EACH (exchange, remote->exchanges)
        if (exchange_id(*exchange) == id && !(*exchange)->repeats) {
            exchange_free(*exchange);
            return;
        }
}

static void farewell_over(void *arg, struct http_reply *reply)
{
    (void)arg, (void)reply;
    farewells_over = !--farewells;
}

static void say_farewell(const struct remote *remote)
{
    json *headers = common_headers(remote);

    http_fetch(&(struct http_spec){"DELETE", remote->endpoint, headers, .timeout_ms = FAREWELL_MS},
               FAREWELL_MAX_BYTES, farewell_over, NULL);
    farewells++;
    farewells_over = false;
    json_free(headers);
}

void transport_finish_farewells(void)
{
    if (farewells)
        loop_run_until(&farewells_over);
}

static void remote_free(void *arg)
{
    struct remote *remote = arg;

    for (size_t i = remote->exchanges.len; i--;)
        exchange_free(remote->exchanges.at[i]);
    free(remote->exchanges.at);
    json_free(remote->hello);
    free(remote->session);
    free(remote->version);
    free(remote->endpoint);
    free(remote);
}

/* An exchange may be in the midst of reporting, so the memory goes later. */
static void remote_close(struct transport *transport)
{
    struct remote *remote = (struct remote *)transport;

    if (remote->session && remote->endpoint)
        say_farewell(remote);
    VEC_EACH (exchange, remote->exchanges) {
        http_cancel((*exchange)->http);
        (*exchange)->http = NULL;
    }
    bearer_release(&remote->bearer);
    remote->events = NULL;
    loop_defer(remote_free, remote);
}

struct transport *transport_remote(struct mcp_server *server, const struct transport_events *events,
                                   void *arg, struct error *err)
{
    const char *url = json_str_or(server->config, "url", "");
    struct slice address = {url, strcspn(url, "?#")};

    if (!url_same_origin(url, url)) {
        error_fill(err, ERROR_INVALID, "its \"url\" must be an http or https address");
        return NULL;
    }
    struct remote *remote = xmalloc(sizeof(*remote));

    *remote = (struct remote){{remote_send, remote_forget, remote_close}, server, events, arg};
    remote->bearer =
        (struct bearer){server, mcp_uses_oauth(server->config) ? tokens_load(server) : NULL, NULL,
                        on_renewed, remote};
    remote_choose(remote, slice_ends(address, "/sse") || slice_ends(address, "/sse/"));
    return &remote->transport;
}
