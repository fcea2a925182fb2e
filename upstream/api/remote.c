/* The transport to a server: a request for each call, and one stream of events. */
#include "api/remote.h"

#include "api/events.h"
#include "api/login.h"
#include "api/transport.h"
#include "base/codec.h"
#include "base/http.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/sse.h"
#include "base/text.h"

#define REPLY_MAX_BYTES ((size_t)1 << 30)

enum {
    RETRY_FIRST_MS = 100,
    RETRY_LONGEST_MS = 5000,
    SILENCE_MS = 35000, /* three heartbeats missed */
};

struct call {
    struct remote *remote;
    struct http *http;
    struct api_pending *pending;
};

struct remote {
    char *url, *user, *password, *directory;
    VEC(struct call *) calls;

    struct api_client *client;
    struct http *stream;
    struct sse sse;
    struct timer *timer; /* while there is a stream, for its silence; otherwise for the next try */
    int retry_ms;        /* 0 unless in an outage */
};

static void add_login(json *headers, const char *user, const char *password)
{
    char *pair = xasprintf("%s:%s", user, password);
    struct buf value = {0};

    log_add_secret(password);
    buf_add_str(&value, "Basic ");
    base64_encode(&value, slice_of(pair));
    json_set_str(headers, "authorization", buf_str(&value));
    buf_release(&value);
    free(pair);
}

/* Gives the URL for `target` and adds the headers of every request. The claim is checked each time,
 * since the server may have gone. */
static char *prepare(const struct remote *remote, const char *target, json *headers)
{
    char *claimed = remote->password ? NULL : login_claimed_url(remote->url);
    char *password = claimed ? login_generated_password(NULL) : xstrdup(remote->password);
    char *url = xasprintf("%s%s", claimed ? claimed : remote->url, target);
    struct buf directory = {0};

    if (password)
        add_login(headers, remote->user, password);
    if (remote->directory) {
        url_encode(&directory, remote->directory, NULL);
        json_set_str(headers, "x-opencode-directory", buf_str(&directory));
    }
    buf_release(&directory);
    free(password);
    free(claimed);
    return url;
}

static char *login_refused(const struct remote *remote)
{
    return xasprintf("the server at %s wants its password; give --password or set "
                     "OPENCODE_SERVER_PASSWORD",
                     remote->url);
}

/* A few routes answer in text. A page is what OpenCode gives for a route that it lacks. */
static json *body_of(const struct http_reply *reply)
{
    const char *type = json_str(reply->headers, "content-type");

    if (str_starts(type, "text/") && !str_starts(type, "text/html"))
        return json_slice(buf_slice(&reply->body));
    return json_parse(buf_slice(&reply->body), NULL);
}

static void call_done(void *arg, struct http_reply *reply)
{
    struct call *call = arg;
    struct remote *remote = call->remote;
    bool has_body = !reply->failure && reply->body.len;
    json *body = reply->failure ? NULL : body_of(reply);
    char *failure = xstrdup(reply->failure);
    int status = failure ? 0 : reply->status;

    if (status == 401)
        failure = login_refused(remote);
    else if (has_body && !body && status / 100 == 2)
        failure = xasprintf("the server at %s did not answer in JSON", remote->url);
    for (size_t i = 0; i < remote->calls.len; i++)
        if (remote->calls.at[i] == call)
            VEC_REMOVE(remote->calls, i);
    api_pending_finish(call->pending, status, body, reply->headers, failure);
    free(failure);
    free(call);
}

static void remote_send(void *state, const char *method, const char *target, json *body,
                        struct api_pending *pending)
{
    struct remote *remote = state;
    struct call *call = xmalloc(sizeof(*call));
    json *headers = json_build("{accept:'application/json'}");
    char *url = prepare(remote, target, headers), *text = body ? json_text(body) : NULL;
    struct http_spec spec = {method, url, headers, slice_of(text)};

    if (body)
        json_set_str(headers, "content-type", "application/json");
    *call = (struct call){remote, http_fetch(&spec, REPLY_MAX_BYTES, call_done, call), pending};
    *VEC_PUSH(remote->calls) = call;
    free(text);
    free(url);
    json_free(headers);
    json_free(body);
}

static void lose_stream(struct remote *remote, const char *reason)
{
    if (!remote->retry_ms) {
        json *event = api_event_new("server.disconnected");

        json_set_str(json_get(event, "properties"), "message", reason);
        api_client_deliver(remote->client, event);
        json_free(event);
    }
    http_cancel(remote->stream);
    remote->stream = NULL;
    remote->retry_ms = MIN_OF(MAX_OF(2 * remote->retry_ms, RETRY_FIRST_MS), RETRY_LONGEST_MS);
    timer_start(remote->timer, remote->retry_ms);
}

static void stream_head(void *arg, int status, const json *headers)
{
    (void)headers;
    if (status == 200)
        return;
    char *reason = status == 401 ? login_refused(arg) : xasprintf("the server answered %d", status);

    lose_stream(arg, reason);
    free(reason);
}

static void stream_event(void *arg, const struct sse_event *frame)
{
    struct remote *remote = arg;
    json *event = json_parse(frame->data, NULL);

    if (json_str(event, "type") && !json_is(event, "type", "server.heartbeat")) {
        remote->retry_ms = 0;
        api_client_deliver(remote->client, event);
    }
    json_free(event);
}

static void stream_data(void *arg, struct slice bytes)
{
    struct remote *remote = arg;
    struct error err = {0};

    timer_start(remote->timer, SILENCE_MS);
    if (sse_feed(&remote->sse, bytes, stream_event, remote, &err) < 0)
        lose_stream(remote, err.message);
    error_release(&err);
}

static void stream_end(void *arg, const char *failure)
{
    struct remote *remote = arg;

    remote->stream = NULL;
    lose_stream(remote, failure ? failure : "the server closed the connection");
}

static void open_stream(struct remote *remote)
{
    static const struct http_events events = {stream_head, stream_data, NULL, stream_end};
    json *headers = json_build("{accept:'text/event-stream'}");
    char *url = prepare(remote, "/event", headers);

    sse_release(&remote->sse);
    remote->sse = (struct sse){0};
    remote->stream = http_start(&(struct http_spec){NULL, url, headers}, &events, remote);
    timer_start(remote->timer, SILENCE_MS);
    json_free(headers);
    free(url);
}

static void time_is_up(void *arg)
{
    struct remote *remote = arg;

    if (remote->stream)
        lose_stream(remote, "the server has gone silent");
    else
        open_stream(remote);
}

static void remote_subscribe(void *state, struct api_client *client)
{
    struct remote *remote = state;

    if (remote->timer)
        return;
    remote->client = client;
    remote->timer = timer_new(time_is_up, remote);
    open_stream(remote);
}

static void remote_close(void *state)
{
    struct remote *remote = state;

    VEC_EACH (call, remote->calls) {
        http_cancel((*call)->http);
        api_pending_finish((*call)->pending, 0, NULL, NULL, "the client was closed");
        free(*call);
    }
    http_cancel(remote->stream);
    sse_release(&remote->sse);
    timer_free(remote->timer);
    free(remote->calls.at);
    free(remote->url);
    free(remote->user);
    free(remote->password);
    free(remote->directory);
    free(remote);
}

struct api_client *api_client_remote(const char *url, const char *user, const char *password,
                                     const char *directory)
{
    static const struct api_transport transport = {remote_send, remote_subscribe, remote_close};
    struct remote *remote = xcalloc(1, sizeof(*remote));
    struct slice base = slice_trim(slice_of(url));

    while (slice_ends(base, "/"))
        base.len--;
    remote->url = xasprintf("%s%.*s", strstr(url, "://") ? "" : "http://", SLICE_ARGS(base));
    remote->user = xstrdup(user ? user : login_user());
    remote->password = xstrdup(password ? password : login_chosen_password());
    remote->directory = xstrdup(directory);
    return api_client_new(&transport, remote);
}
