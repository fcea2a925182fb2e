#include "server/exchange.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/http.h>
#include <strings.h>

#include "api/route.h"
#include "base/clock.h"
#include "base/codec.h"
#include "base/id.h"
#include "base/text.h"
#include "server/envelope.h"
#include "server/listen.h"
#include "server/strangers.h"
#include "server/streams.h"
#include "server/target.h"

enum { SEALED_MAX_BYTES = 256 << 10 };

struct exchange {
    struct site *site; /* NULL once abandoned */
    struct evhttp_request *request;
};

static const char *header(struct evhttp_request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

/* evhttp drops a value that holds a line break. */
static void set_header(struct evhttp_request *request, const char *name, const char *value)
{
    if (value)
        evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

static const char *method_of(struct evhttp_request *request)
{
    switch (evhttp_request_get_command(request)) {
    case EVHTTP_REQ_GET:
        return "GET";
    case EVHTTP_REQ_HEAD:
        return "HEAD";
    case EVHTTP_REQ_POST:
        return "POST";
    case EVHTTP_REQ_PUT:
        return "PUT";
    case EVHTTP_REQ_PATCH:
        return "PATCH";
    case EVHTTP_REQ_DELETE:
        return "DELETE";
    default:
        return "OPTIONS";
    }
}

static void free_sent(const void *data, size_t len, void *holder)
{
    (void)data, (void)len;
    json_free(holder);
}

/* Takes a string or a raw node and sends its text, which can be a whole session, with no copy. */
static void add_text(struct evhttp_request *request, json *holder)
{
    struct slice text = slice_of(json_str(holder, NULL));

    if (text.len && !str_is(method_of(request), "HEAD"))
        evbuffer_add_reference(evhttp_request_get_output_buffer(request), text.data, text.len,
                               free_sent, holder);
    else
        json_free(holder);
}

/* Takes `body`; a string goes out as it is if the route has set a Content-Type. Frees the request,
 * also if its client has left. */
static void reply(struct evhttp_request *request, int status, json *body)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    bool is_text = json_kind(body) == JSON_STRING && evhttp_find_header(headers, "Content-Type");

    if (body && !is_text) {
        evhttp_remove_header(headers, "Content-Type");
        set_header(request, "Content-Type", "application/json");
    }
    if (is_text || json_kind(body) == JSON_RAW) {
        add_text(request, body);
    } else if (body) {
        add_text(request, json_raw(json_text(body)));
        json_free(body);
    }
    evhttp_send_reply(request, status, NULL, NULL);
}

/* Releases `err`. */
static void refuse(struct evhttp_request *request, int status, struct error *err)
{
    reply(request, status, error_envelope(status, err->message));
    error_release(err);
}

static void refuse_while_closing(struct evhttp_request *request)
{
    reply(request, 503, error_envelope(503, "the server is shutting down"));
}

/* Events travel on another connection; this tells a client which of them an answer includes. */
static void mark_moment(struct evhttp_request *request)
{
    char *id = id_ascending("evt");

    set_header(request, "X-Event-Id", id);
    free(id);
}

static void answered(void *arg, int status, json *body, const json *headers)
{
    struct exchange *exchange = arg;
    struct site *site = exchange->site;

    if (site) {
        for (size_t i = 0; i < site->waiting.len; i++)
            if (site->waiting.at[i] == exchange)
                VEC_REMOVE(site->waiting, i);
        JSON_EACH (member, headers)
            set_header(exchange->request, json_key(member), json_str(member, NULL));
        mark_moment(exchange->request);
        reply(exchange->request, status, body);
    } else {
        json_free(body);
    }
    free(exchange);
}

void exchange_abandon_all(struct site *site)
{
    VEC_EACH (exchange, site->waiting) {
        refuse_while_closing((*exchange)->request);
        (*exchange)->site = NULL;
    }
    site->waiting.len = 0;
}

static int read_body(json **body, struct evhttp_request *request, struct error *err)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    size_t len = evbuffer_get_length(input);

    *body = len ? json_parse((struct slice){(char *)evbuffer_pullup(input, -1), len}, err) : NULL;
    evbuffer_drain(input, len);
    return len && !*body ? error_prefix(err, "the request's body is not JSON") : 0;
}

static void call_api(struct site *site, struct evhttp_request *request, const char *directory)
{
    const char *method = method_of(request);
    struct error err = {0};
    json *body;

    if (read_body(&body, request, &err) < 0) {
        refuse(request, 400, &err);
        return;
    }
    struct exchange *exchange = xmalloc(sizeof(*exchange));
    /* An answer can free the request before api_dispatch returns. */
    char *target = xstrdup(evhttp_request_get_uri(request));

    *exchange = (struct exchange){site, request};
    *VEC_PUSH(site->waiting) = exchange;
    api_dispatch(str_is(method, "HEAD") ? "GET" : method, target, directory, body, answered,
                 exchange);
    free(target);
}

static void open_stream(struct site *site, struct evhttp_request *request, const char *directory)
{
    struct error err = {0};
    char *scope;

    if (target_stream_scope(&scope, evhttp_request_get_uri(request), directory, &err) < 0)
        refuse(request, 400, &err);
    else
        streams_open(site->streams, request, scope);
    free(scope);
}

/* Where a request goes once the guard has let it in. */
static void route(struct site *site, struct evhttp_request *request)
{
    const char *named = header(request, "x-opencode-directory");
    char *directory = str_blank(named) ? NULL : url_decode(slice_of(named), false);

    set_header(request, "Cache-Control", "no-store");
    if (target_is_stream(method_of(request), evhttp_request_get_uri(request)))
        open_stream(site, request, directory);
    else
        call_api(site, request, directory);
    free(directory);
}

static struct bufferevent *channel_of(struct evhttp_request *request)
{
    return evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
}

static int check_host(const struct guard *guard, struct evhttp_request *request, struct error *err)
{
    const char *host = header(request, "Host");
    char *local = socket_address(bufferevent_getfd(channel_of(request)), NULL);
    bool known = guard_knows_host(guard, host, local);

    free(local);
    return known
               ? 0
               : error_set(err,
                           "this server is not known as \"%s\"; see server.hostnames in its config",
                           host ? host : "");
}

/* A browser adds a remembered password to what any page asks for, and sends no Origin for an image,
 * a script or a frame. */
static bool embedded_elsewhere(struct evhttp_request *request)
{
    const char *from = header(request, "Sec-Fetch-Site");

    return (str_is(from, "cross-site") || str_is(from, "same-site")) &&
           !str_is(header(request, "Sec-Fetch-Dest"), "document");
}

static int check_origin(const struct guard *guard, struct evhttp_request *request,
                        struct error *err)
{
    const char *origin = header(request, "Origin");

    set_header(request, "Vary", "Origin");
    if (!origin)
        return embedded_elsewhere(request) ? error_set(err, "other sites may not embed this server")
                                           : 0;
    if (!guard_knows_origin(guard, origin, header(request, "Host")))
        return error_set(err, "pages from %s may not use this server; see --cors", origin);
    set_header(request, "Access-Control-Allow-Origin", origin);
    set_header(request, "Access-Control-Expose-Headers",
               "X-Next-Cursor, X-Partial, X-Event-Id, Link");
    return 0;
}

static bool logged_in(const struct guard *guard, struct evhttp_request *request)
{
    static const char scheme[] = "Basic ";
    const char *authorization = header(request, "Authorization");
    char *token = target_parameter(evhttp_request_get_uri(request), "auth_token", true);
    bool accepted = (token && guard_accepts(guard, token)) ||
                    (authorization && strncasecmp(authorization, scheme, strlen(scheme)) == 0 &&
                     guard_accepts(guard, authorization + strlen(scheme)));

    free(token);
    return accepted;
}

static void answer_preflight(struct evhttp_request *request)
{
    set_header(request, "Access-Control-Allow-Methods", "GET, HEAD, PUT, PATCH, POST, DELETE");
    set_header(request, "Access-Control-Allow-Headers",
               header(request, "Access-Control-Request-Headers"));
    set_header(request, "Access-Control-Max-Age", "86400");
    reply(request, 204, NULL);
}

static void redeem_ticket(struct guard *guard, struct evhttp_request *request)
{
    json *body;

    read_body(&body, request, NULL);
    const char *token = guard_redeem_ticket(guard, json_str(body, "ticket"), clock_now_ms());

    json_free(body);
    set_header(request, "Cache-Control", "no-store");
    reply(request, token ? 200 : 401, token ? json_build("{token:s}", token) : NULL);
}

/* The browser extension has no password. Its one route opens only for a message that is sealed with
 * the pairing's secret. */
static bool is_from_extension(struct evhttp_request *request)
{
    return str_is(method_of(request), "POST") &&
           str_is(evhttp_request_get_uri(request), "/browser/exchange") &&
           str_starts(header(request, "Origin"), "chrome-extension://") &&
           evbuffer_get_length(evhttp_request_get_input_buffer(request)) <= SEALED_MAX_BYTES;
}

static void issue_ticket(struct guard *guard, struct evhttp_request *request)
{
    char *ticket = guard_issue_ticket(guard, clock_now_ms());

    set_header(request, "Cache-Control", "no-store");
    reply(request, 200, json_build("{ticket:s}", ticket));
    free(ticket);
}

void exchange_begin(struct evhttp_request *request, void *arg)
{
    struct site *site = arg;
    struct error err = {0};
    bool is_sealed = is_from_extension(request);

    set_header(request, "X-Content-Type-Options", "nosniff");
    if (check_host(&site->guard, request, &err) < 0 ||
        (!is_sealed && check_origin(&site->guard, request, &err) < 0)) {
        refuse(request, 403, &err);
    } else if (str_is(method_of(request), "OPTIONS")) {
        answer_preflight(request);
    } else if (assets_serve(&site->assets, request)) {
        return;
    } else if (str_is(method_of(request), "POST") &&
               str_is(evhttp_request_get_uri(request), "/global/sign-in")) {
        redeem_ticket(&site->guard, request);
    } else if (!is_sealed && !logged_in(&site->guard, request)) {
        set_header(request, "WWW-Authenticate", "Basic realm=\"Secure Area\", charset=\"UTF-8\"");
        reply(request, 401, NULL);
    } else if (str_is(method_of(request), "POST") &&
               str_is(evhttp_request_get_uri(request), "/global/ticket")) {
        issue_ticket(&site->guard, request);
    } else if (site->closing) {
        refuse_while_closing(request);
    } else {
        if (!is_sealed)
            strangers_admit(site->strangers, channel_of(request));
        route(site, request);
    }
}
