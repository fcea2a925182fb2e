#include "mcp/link.h"

#include "base/clock.h"
#include "base/codec.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "mcp/catalog.h"

enum { MAX_PAGES = 500 };

static const char *const versions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                       "2024-11-05", "2024-10-07", NULL};

static void close_link(struct mcp_server *server, const char *why)
{
    struct mcp_link *link = server->link;

    if (!link)
        return;
    server->link = NULL;
    requests_end(link, why);
    link->transport->close(link->transport);
    jsonrpc_free(link->rpc);
    json_free(link->tools.items);
    json_free(link->prompts.items);
    free(link->requests.at);
    free(link);
}

static void replace(json **slot, json *value)
{
    json_free(*slot);
    *slot = value;
}

void mcp_disconnect(struct mcp_server *server, enum mcp_status status, const char *error)
{
    bool crashed = server->status == MCP_CONNECTED && status == MCP_FAILED;
    char *masked = error ? log_mask(error) : NULL;

    free(server->error);
    server->error = masked;
    server->status = status;
    char *why = mcp_excuse(server);

    if (status != MCP_DISABLED)
        log_line(LOG_WARN, "mcp %s: %s", server->name, why);
    close_link(server, why);
    free(why);
    if (!crashed) {
        replace(&server->hello, NULL);
        replace(&server->tools, NULL);
        replace(&server->prompts, NULL);
    }
    mcp_changed(server);
}

static bool offers(const struct mcp_server *server, const char *key)
{
    return json_get(json_get(server->hello, "capabilities"), key);
}

static void on_page(void *arg, const json *result, const char *failure);

static void fetch_page(struct listing *listing, const char *cursor)
{
    char *method = xasprintf("%s/list", listing->key);

    request_own(listing->server, method, json_build("{cursor:s}", cursor), on_page, listing);
    free(method);
}

static void fetch_list(struct listing *listing)
{
    listing->stale = listing->items != NULL;
    if (listing->stale || !offers(listing->server, listing->key))
        return;
    listing->items = json_array();
    listing->pages = 0;
    fetch_page(listing, NULL);
}

/* Many servers add to their lists just after the handshake, so one such change is waited for. */
static bool is_awaited(const struct listing *listing)
{
    return listing->items && listing->rounds < 2;
}

static void announce(struct mcp_server *server)
{
    struct mcp_link *link = server->link;

    if (server->status == MCP_CONNECTING &&
        (is_awaited(&link->tools) || is_awaited(&link->prompts)))
        return;
    server->status = MCP_CONNECTED;
    requests_send(link);
    mcp_changed(server);
}

static void take_list(struct listing *listing)
{
    struct mcp_server *server = listing->server;

    if (listing == &server->link->tools)
        replace(&server->tools,
                mcp_catalog_tools(server->name, listing->items, offers(server, "resources")));
    else
        replace(&server->prompts, json_copy(listing->items));
}

static void on_page(void *arg, const json *result, const char *failure)
{
    struct listing *listing = arg;
    struct mcp_server *server = listing->server;
    const char *cursor = json_str(result, "nextCursor");

    if (!str_blank(cursor) && ++listing->pages == MAX_PAGES)
        failure = "its list does not end within 500 pages";
    if (failure && server->status == MCP_CONNECTING && listing == &server->link->tools) {
        mcp_disconnect(server, MCP_FAILED, failure);
        return;
    }
    JSON_EACH (item, json_get(result, listing->key))
        json_append(listing->items, json_copy(item));
    if (!failure && !str_blank(cursor)) {
        fetch_page(listing, cursor);
        return;
    }
    if (!failure)
        take_list(listing);
    replace(&listing->items, NULL);
    listing->rounds++;
    if (listing->stale)
        fetch_list(listing);
    announce(server);
}

static void on_hello(void *arg, const json *result, const char *failure)
{
    struct mcp_server *server = arg;
    const char *version = json_str_or(result, "protocolVersion", "none");

    if (failure || !str_among(version, versions)) {
        char *why = failure ? xstrdup(failure)
                            : xasprintf("it speaks version %s of MCP, and we speak up to %s",
                                        version, versions[0]);

        mcp_disconnect(server, MCP_FAILED, why);
        free(why);
        return;
    }
    replace(&server->hello, json_copy(result));
    server->link->greeted = true;
    jsonrpc_notify(server->link->rpc, "notifications/initialized", NULL);
    if (!offers(server, "tools"))
        take_list(&server->link->tools);
    fetch_list(&server->link->tools);
    fetch_list(&server->link->prompts);
    announce(server);
}

static json *roots_of(const struct mcp_server *server)
{
    struct buf uri = {0};

    buf_add_str(&uri, "file://");
    url_encode(&uri, server->directory, "/");
    json *roots = json_build("{roots:[{uri:s, name:s}]}", uri.data, path_name(server->directory));

    buf_release(&uri);
    return roots;
}

static void on_request(void *arg, const json *id, const char *method, const json *params)
{
    struct mcp_server *server = arg;
    struct mcp_link *link = server->link;

    if (id && str_is(method, "ping"))
        jsonrpc_reply(link->rpc, id, json_object());
    else if (id && str_is(method, "roots/list"))
        jsonrpc_reply(link->rpc, id, roots_of(server));
    else if (id)
        jsonrpc_refuse(link->rpc, id, JSONRPC_NO_METHOD, "This client does not support that.");
    else if (str_is(method, "notifications/progress"))
        request_prolong(link, json_int(params, "progressToken", 0));
    else if (link->greeted && str_is(method, "notifications/tools/list_changed"))
        fetch_list(&link->tools);
    else if (link->greeted && str_is(method, "notifications/prompts/list_changed"))
        fetch_list(&link->prompts);
    else if (str_is(method, "notifications/message"))
        log_line(LOG_DEBUG, "mcp %s: %s", server->name, json_str_or(params, "data", "(data)"));
}

static void on_send(void *arg, struct slice bytes)
{
    struct transport *transport = ((struct mcp_server *)arg)->link->transport;

    transport->send(transport, bytes);
}

/* Servers print banners and logs where they should not; that is no reason to give them up. */
static void on_skipped(void *arg, const json *id, int code, const char *why)
{
    (void)id, (void)code;
    log_line(LOG_WARN, "mcp %s: skipped a message: %s", ((struct mcp_server *)arg)->name, why);
}

static void on_bytes(void *arg, struct slice bytes)
{
    jsonrpc_feed(((struct mcp_server *)arg)->link->rpc, bytes, NULL);
}

static void on_message(void *arg, struct slice text)
{
    jsonrpc_receive(((struct mcp_server *)arg)->link->rpc, text);
}

static void on_undelivered(void *arg, int64_t id, const char *why)
{
    request_fail(((struct mcp_server *)arg)->link, id, why);
}

static void on_broken(void *arg, enum mcp_status status, const char *why)
{
    mcp_disconnect(arg, status, why);
}

void mcp_connect(struct mcp_server *server)
{
    static const struct transport_events events = {on_bytes, on_message, on_undelivered, on_broken};
    static const struct jsonrpc_events rpc_events = {on_send, on_request, on_skipped};
    bool is_remote = json_is(server->config, "type", "remote") ||
                     (!json_get(server->config, "type") && json_get(server->config, "url"));
    struct error err = {0};

    close_link(server, "it was reconnected");
    server->status = MCP_CONNECTING;
    server->started_ms = clock_steady_ms();
    str_set(&server->error, NULL);
    struct transport *transport = is_remote ? transport_remote(server, &events, server, &err)
                                            : transport_local(server, &events, server, &err);

    if (!transport) {
        mcp_disconnect(server, MCP_FAILED, err.message);
        error_release(&err);
        return;
    }
    server->link = xmalloc(sizeof(*server->link));
    *server->link = (struct mcp_link){
        transport, jsonrpc_new(JSONRPC_LINES, MCP_MAX_MESSAGE_BYTES, &rpc_events, server),
        .tools = {server, "tools"}, .prompts = {server, "prompts"}};
    request_own(
        server, "initialize",
        json_build("{protocolVersion:s, capabilities:{roots:{}}, clientInfo:{name:s, version:s}}",
                   versions[0], identity()->name, identity()->version),
        on_hello, server);
    mcp_changed(server);
}
