#include "base/oauth.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <netinet/in.h>
#include <openssl/sha.h>

#include "base/codec.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/text.h"

enum { VERIFIER_LEN = 64, STATE_LEN = 32, TIMEOUT_MS = 30000, MAX_ANSWER_BYTES = 1 << 20 };
enum { MAX_VISIT_BYTES = 64 * 1024, PAGE_WAIT_MS = 1000 };

static char *random_text(size_t len)
{
    struct buf text = {0};

    random_word(&text, len);
    return buf_detach(&text);
}

void pkce_init(struct pkce *pkce)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    struct buf text = {0};

    pkce->verifier = random_text(VERIFIER_LEN);
    pkce->state = random_text(STATE_LEN);
    SHA256((const unsigned char *)pkce->verifier, VERIFIER_LEN, digest);
    base64_encode(&text, (struct slice){(const char *)digest, sizeof(digest)});
    buf_set_len(&text, strcspn(text.data, "="));
    for (char *at = text.data; (at = strpbrk(at, "+/"));)
        *at = *at == '+' ? '-' : '_';
    pkce->challenge = buf_detach(&text);
}

void pkce_release(struct pkce *pkce)
{
    free(pkce->verifier);
    free(pkce->challenge);
    free(pkce->state);
    *pkce = (struct pkce){0};
}

static char *oauth_form(json *fields)
{
    struct buf text = {0};

    JSON_EACH (field, fields) {
        buf_printf(&text, "%s%s=", text.len ? "&" : "", json_key(field));
        url_encode(&text, json_str_or(field, NULL, ""), "");
    }
    json_free(fields);
    return buf_detach(&text);
}

char *oauth_url(const char *url, json *fields)
{
    char *query = oauth_form(fields),
         *whole = xasprintf("%s%c%s", url, strchr(url, '?') ? '&' : '?', query);

    free(query);
    return whole;
}

struct oauth_request {
    struct http *http;
    oauth_fn done;
    void *arg;
};

static char *failure_of(const struct http_reply *reply, const json *answer)
{
    const char *said = json_str_or(answer, "error_description",
                                   json_str_or(answer, "error.message", json_str(answer, "error")));

    if (reply->failure || said)
        return text_one_line(reply->failure ? reply->failure : said, 300);
    if (reply->status / 100 != 2)
        return xasprintf("HTTP status %d", reply->status);
    return json_kind(answer) == JSON_OBJECT ? NULL : xstrdup("the answer is not a JSON object");
}

static void on_answer(void *arg, struct http_reply *reply)
{
    static const char *const secrets[] = {"access_token", "refresh_token", "id_token",
                                          "client_secret"};
    struct oauth_request *request = arg;
    json *answer = reply->failure ? NULL : json_parse(buf_slice(&reply->body), NULL);
    char *failure = failure_of(reply, answer);

    for (size_t i = 0; i < ARRAY_LEN(secrets); i++)
        log_add_secret(json_str(answer, secrets[i]));
    request->done(request->arg, reply->failure ? 0 : reply->status, answer, failure);
    free(failure);
    json_free(answer);
    free(request);
}

struct oauth_request *oauth_fetch(const struct http_spec *spec, oauth_fn done, void *arg)
{
    struct oauth_request *request = xmalloc(sizeof(*request));
    struct http_spec own = *spec;
    json *headers = json_build("{Accept:'application/json'}");

    json_update(headers, spec->headers);
    own.headers = headers;
    own.timeout_ms = spec->timeout_ms ? spec->timeout_ms : TIMEOUT_MS;
    *request =
        (struct oauth_request){http_fetch(&own, MAX_ANSWER_BYTES, on_answer, request), done, arg};
    json_free(headers);
    return request;
}

struct oauth_request *oauth_post(const char *url, const json *headers, json *fields, oauth_fn done,
                                 void *arg)
{
    json *all = json_object();
    char *form = oauth_form(fields);

    json_set_str(all, "Content-Type", "application/x-www-form-urlencoded");
    json_update(all, headers);
    struct oauth_request *request =
        oauth_fetch(&(struct http_spec){"POST", url, all, slice_of(form)}, done, arg);

    free(form);
    json_free(all);
    return request;
}

void oauth_cancel(struct oauth_request *request)
{
    if (request)
        http_cancel(request->http);
    free(request);
}

static char *query_value(const char *url, const char *name)
{
    const char *query = strchr(url, '?');
    struct slice rest = {query ? query + 1 : "", query ? strcspn(query + 1, "#") : 0}, pair, key;

    while (slice_split(&rest, '&', &pair))
        if (slice_split(&pair, '=', &key) && slice_is(key, name))
            return url_decode(pair, true);
    return NULL;
}

/* ERROR_INVALID if the address belongs to another login. */
static char *code_in(const char *url, const char *state, struct error *err)
{
    char *given = query_value(url, "state"), *code = query_value(url, "code");
    char *refusal = query_value(url, "error"), *reason = query_value(url, "error_description");
    bool ours = str_is(given, state);

    if (!ours)
        error_fill(err, ERROR_INVALID, "that address belongs to another login");
    else if (refusal || str_blank(code))
        error_fill(err, ERROR_FAILED, "the login was refused: %s",
                   reason    ? reason
                   : refusal ? refusal
                             : "no code came");
    if (!ours || refusal || str_blank(code))
        str_set(&code, NULL);
    free(given);
    free(refusal);
    free(reason);
    return code;
}

char *oauth_pasted_code(const char *text, const char *state, struct error *err)
{
    char *code = slice_dup(slice_trim(slice_of(text)));

    if (*code && !strchr(code, '?'))
        return code;
    free(code);
    if (!str_blank(text))
        return code_in(text, state, err);
    error_fill(err, ERROR_INVALID, "no code was given");
    return NULL;
}

struct oauth_callback {
    struct evhttp *server;
    int port;
    char *path, *state;
    char *code;
    struct error err;
    struct timer *report; /* once the page is out, since `done` may close the connection */
    void (*done)(void *arg, const char *code, const char *failure);
    void *arg;
};

static void report(void *arg)
{
    struct oauth_callback *callback = arg;
    char *code = callback->code, *failure = callback->err.message;

    callback->code = callback->err.message = NULL;
    if (code || failure)
        callback->done(callback->arg, code, failure);
    free(code);
    free(failure);
}

static void on_page_sent(struct evhttp_request *visit, void *arg)
{
    (void)visit;
    timer_start(((struct oauth_callback *)arg)->report, 0);
}

static void send_page(struct evhttp_request *visit, int status, const char *text)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(visit);

    evhttp_add_header(headers, "Content-Type", "text/plain; charset=utf-8");
    evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
    evhttp_add_header(headers, "Connection", "close");
    evbuffer_add_printf(evhttp_request_get_output_buffer(visit), "%s\n", text);
    evhttp_send_reply(visit, status, NULL, NULL);
}

static void on_visit(struct evhttp_request *visit, void *arg)
{
    struct oauth_callback *callback = arg;
    const char *url = evhttp_request_get_uri(visit);
    struct error err = {0};

    if (!callback->state || !slice_is((struct slice){url, strcspn(url, "?")}, callback->path)) {
        send_page(visit, 404, "No login is waiting here.");
        return;
    }
    callback->code = code_in(url, callback->state, &err);
    if (err.kind == ERROR_INVALID) {
        send_page(visit, 400, err.message);
        error_release(&err);
        return;
    }
    callback->err = err;
    str_set(&callback->state, NULL);
    timer_start(callback->report, PAGE_WAIT_MS);
    evhttp_request_set_on_complete_cb(visit, on_page_sent, callback);
    send_page(visit, 200, err.message ? err.message : "Done. You can close this tab.");
}

struct oauth_callback *oauth_callback_open(int port, const char *path, const char *state,
                                           void (*done)(void *arg, const char *code,
                                                        const char *failure),
                                           void *arg, struct error *err)
{
    struct oauth_callback *callback = xmalloc(sizeof(*callback));
    struct sockaddr_in address = {0};
    socklen_t len = sizeof(address);

    *callback = (struct oauth_callback){evhttp_new(loop_base()),
                                        0,
                                        xstrdup(path),
                                        xstrdup(state),
                                        .report = timer_new(report, callback),
                                        .done = done,
                                        .arg = arg};
    struct evhttp_bound_socket *socket =
        evhttp_bind_socket_with_handle(callback->server, "127.0.0.1", (uint16_t)port);

    if (!socket ||
        getsockname(evhttp_bound_socket_get_fd(socket), (struct sockaddr *)&address, &len) < 0) {
        error_fill_errno(err, "cannot wait for the browser on port %d", port);
        oauth_callback_free(callback);
        return NULL;
    }
    callback->port = ntohs(address.sin_port);
    evhttp_set_allowed_methods(callback->server, EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(callback->server, MAX_VISIT_BYTES);
    evhttp_set_max_body_size(callback->server, MAX_VISIT_BYTES);
    evhttp_set_gencb(callback->server, on_visit, callback);
    return callback;
}

int oauth_callback_port(const struct oauth_callback *callback)
{
    return callback->port;
}

void oauth_callback_free(struct oauth_callback *callback)
{
    if (!callback)
        return;
    evhttp_free(callback->server);
    timer_free(callback->report);
    error_release(&callback->err);
    free(callback->path);
    free(callback->state);
    free(callback->code);
    free(callback);
}
