/* What comes back from a remote server. Any event may close the transport; `events` is NULL then.
 */
#include "base/clock.h"
#include "base/identity.h"
#include "base/net.h"
#include "base/text.h"
#include "mcp/remote.h"
#include "mcp/tokens.h"

enum {
    RETRY_MS = 500,
    MAX_RETRY_MS = 60000,
    MAX_FAILURES = 5,
    HEALTHY_MS = 10000,
    SAID_CHARS = 200
};

static bool is_handshake(const struct exchange *exchange)
{
    return exchange->message
               ? json_is(exchange->message, "method", "initialize") && !exchange->repeats
               : !exchange->remote->endpoint;
}

static void note_answer(struct exchange *exchange, const json *message)
{
    struct remote *remote = exchange->remote;
    int64_t id = json_get(message, "method") ? 0 : json_int(message, "id", 0);

    exchange->answered |= id && id == exchange_id(exchange);
    if (id && id == json_int(remote->hello, "id", 0))
        str_set(&remote->version, json_str(message, "result.protocolVersion"));
}

static void take_text(struct exchange *exchange, struct slice text)
{
    struct remote *remote = exchange->remote;
    json *value = json_parse(text, NULL);

    note_answer(exchange, value);
    JSON_EACH (message, json_kind(value) == JSON_ARRAY ? value : NULL)
        note_answer(exchange, message);
    if (value)
        remote->events->message(remote->arg, text);
    json_free(value);
}

static void take_endpoint(struct remote *remote, struct slice text)
{
    const char *url = json_str(remote->server->config, "url");
    char *given = slice_dup(slice_trim(text)), *endpoint = url_resolve(url, given);

    /* Our headers must not reach anyone else. */
    if (url_same_origin(url, endpoint))
        str_set(&remote->endpoint, endpoint);
    else
        remote->events->broken(remote->arg, MCP_FAILED,
                               "it asked for messages to be sent to another origin");
    free(endpoint);
    free(given);
}

static void on_event(void *arg, const struct sse_event *event)
{
    struct exchange *exchange = arg;

    if (!exchange->remote->events)
        return;
    if (exchange->message || event->data.len)
        exchange->failures = 0;
    if (slice_is(event->name, "endpoint") && exchange->remote->legacy)
        take_endpoint(exchange->remote, event->data);
    else if (!event->name.len || slice_is(event->name, "message"))
        take_text(exchange, event->data);
}

static void on_head(void *arg, int status, const json *headers)
{
    struct exchange *exchange = arg;
    struct remote *remote = exchange->remote;

    exchange->status = status;
    exchange->is_stream =
        status == 200 && str_holds(json_str(headers, "content-type"), "text/event-stream");
    if (status / 100 == 2 && json_is(exchange->message, "method", "initialize") &&
        !exchange->last_id)
        str_set(&remote->session, json_str(headers, "mcp-session-id"));
    if (status == 401 || status == 403)
        str_set(&remote->server->challenge, json_str(headers, "www-authenticate"));
}

/* Ends an exchange that has failed. */
static void drop(struct exchange *exchange, const char *why)
{
    struct remote *remote = exchange->remote;
    bool vital =
        is_handshake(exchange) || exchange->repeats || (remote->legacy && !exchange->message);

    if (vital)
        remote->events->broken(remote->arg, MCP_FAILED, why);
    else if (exchange_id(exchange))
        remote->events->undelivered(remote->arg, exchange_id(exchange), why);
    exchange_free(exchange);
}

static void on_data(void *arg, struct slice bytes)
{
    struct exchange *exchange = arg;
    struct remote *remote = exchange->remote;
    bool too_large = exchange->reply.len + bytes.len > MCP_MAX_MESSAGE_BYTES;

    if (exchange->is_stream)
        too_large = sse_feed(&exchange->sse, bytes, on_event, exchange, NULL) < 0;
    else if (!too_large)
        buf_add_slice(&exchange->reply, bytes);
    if (too_large && remote->events)
        drop(exchange, "its reply is larger than 64 MB");
    remote_flush(remote);
}

static void authenticate(struct exchange *exchange)
{
    struct remote *remote = exchange->remote;
    bool outdated = !str_is(exchange->token, bearer_token(&remote->bearer));

    if (!mcp_uses_oauth(remote->server->config)) {
        drop(exchange, "it refused the credentials in its config (HTTP status 401)");
    } else if (outdated || (!exchange->renewed && bearer_renew(&remote->bearer))) {
        exchange->renewed |= !outdated;
        exchange_reset(exchange);
    } else if (!exchange->message && !remote->legacy) {
        exchange_free(exchange); /* some let anyone ask, but not listen */
    } else {
        remote->events->broken(remote->arg, MCP_NEEDS_AUTH, NULL);
    }
}

static void switch_protocol(struct exchange *exchange)
{
    struct remote *remote = exchange->remote;

    if (exchange->message)
        exchange_reset(exchange);
    else
        exchange_free(exchange);
    remote->switched = true;
    remote_choose(remote, !remote->legacy);
}

/* The server has forgotten our session, so the request did not run: shake hands again, then repeat
 * it. */
static void reopen(struct exchange *exchange)
{
    struct remote *remote = exchange->remote;

    exchange->reopened = true;
    exchange_reset(exchange);
    if (!str_is(exchange->session, remote->session))
        return;
    str_set(&remote->session, NULL);
    for (size_t i = remote->exchanges.len; i--;)
        if (!remote->exchanges.at[i]->message)
            exchange_free(remote->exchanges.at[i]);
    exchange_add(remote, json_build("{jsonrpc:'2.0', method:'notifications/initialized'}"), true);
    exchange_add(remote, NULL, false);
    struct exchange *hello = exchange_add(remote, json_copy(remote->hello), true);

    hello->blocks = hello->repeats = true;
}

static char *refusal_text(const struct exchange *exchange)
{
    const struct mcp_server *server = exchange->remote->server;

    if (exchange->status == 403 && str_holds(server->challenge, "insufficient_scope") &&
        mcp_uses_oauth(server->config)) {
        tokens_want_scope(server, server->challenge);
        return xasprintf("its login does not allow that; `%s mcp auth %s` asks for more",
                         identity()->name, server->name);
    }
    json *reply = json_parse(buf_slice(&exchange->reply), NULL);
    const char *plain =
        slice_starts(slice_trim(buf_slice(&exchange->reply)), "<") ? "" : buf_str(&exchange->reply);
    char *said = text_one_line(json_str_or(reply, "error.message", plain), SAID_CHARS);
    char *text = xasprintf("HTTP status %d%s%s", exchange->status, *said ? ": " : "", said);

    free(said);
    json_free(reply);
    return text;
}

static void on_refusal(struct exchange *exchange)
{
    int status = exchange->status;
    bool wrong_protocol = status / 100 == 4 && status != 403 && status != 429;

    if (status == 401) {
        authenticate(exchange);
    } else if (is_handshake(exchange) && wrong_protocol && !exchange->remote->switched) {
        switch_protocol(exchange);
    } else if (status == 404 && exchange->session && exchange_id(exchange) && !exchange->last_id &&
               !exchange->reopened) {
        reopen(exchange);
    } else {
        char *why = refusal_text(exchange);

        drop(exchange, why);
        free(why);
    }
}

/* Whether a stream that ended early is taken up again, after its last event. */
static bool resume(struct exchange *exchange)
{
    bool was_stream = exchange->is_stream || (!exchange->status && !exchange->message);

    if (exchange->status && clock_steady_ms() - exchange->started_ms > HEALTHY_MS)
        exchange->failures = 0;
    if (exchange->sse.last_id.len)
        str_set(&exchange->last_id, exchange->sse.last_id.data);
    if (exchange->sse.retry_ms)
        exchange->retry_ms = exchange->sse.retry_ms;
    if (exchange->remote->legacy || !was_stream || (exchange->message && !exchange->last_id) ||
        exchange->failures >= MAX_FAILURES)
        return false;
    int64_t wait_ms = MIN_OF(exchange->retry_ms ? exchange->retry_ms : RETRY_MS, MAX_RETRY_MS);

    timer_start(exchange->retry, wait_ms << exchange->failures++);
    exchange->renewed = false;
    exchange_reset(exchange);
    return true;
}

static void on_reply(struct exchange *exchange, const char *failure)
{
    struct remote *remote = exchange->remote;

    if (!failure && exchange->is_stream)
        sse_finish(&exchange->sse, on_event, exchange);
    else if (!failure && exchange_id(exchange))
        take_text(exchange, buf_slice(&exchange->reply));
    if (!remote->events)
        return;
    bool accepted =
        exchange->message && exchange->status && (remote->legacy || !exchange_id(exchange));

    if (exchange->answered || accepted)
        exchange_free(exchange);
    else if (!resume(exchange))
        drop(exchange, failure               ? failure
                       : exchange->is_stream ? "it closed the connection"
                                             : "its reply is not an MCP answer");
}

static void on_end(void *arg, const char *failure)
{
    struct exchange *exchange = arg;
    struct remote *remote = exchange->remote;

    exchange->http = NULL;
    if (exchange->status >= 300)
        on_refusal(exchange);
    else
        on_reply(exchange, failure);
    remote_flush(remote);
}

const struct http_events exchange_events = {on_head, on_data, NULL, on_end};
