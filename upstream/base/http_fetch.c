/* A request whose reply is collected in memory. */
#include "base/http_state.h"

struct fetch {
    struct http *http;
    struct buf sent;
    struct http_reply reply;
    size_t max_bytes;
    void (*done)(void *arg, struct http_reply *reply);
    void *arg;
};

static void fetch_end(void *arg, const char *failure)
{
    struct fetch *fetch = arg;

    fetch->reply.failure = failure;
    fetch->reply.barred_address = fetch->http->ended ? fetch->http->barred_address : NULL;
    fetch->reply.status = fetch->http->status;
    fetch->reply.headers = fetch->http->reply_headers;
    fetch->done(fetch->arg, &fetch->reply);
}

static void fetch_data(void *arg, struct slice bytes)
{
    struct fetch *fetch = arg;

    if (fetch->reply.body.len + bytes.len <= fetch->max_bytes) {
        buf_add_slice(&fetch->reply.body, bytes);
        return;
    }
    char *failure = xasprintf("the reply from %s is larger than %zu bytes",
                              fetch->http->origin.host, fetch->max_bytes);
    fetch_end(fetch, failure);
    free(failure);
    http_cancel(fetch->http);
}

static void fetch_free(void *arg)
{
    struct fetch *fetch = arg;

    buf_release(&fetch->sent);
    buf_release(&fetch->reply.body);
    free(fetch);
}

struct http *http_fetch(const struct http_spec *spec, size_t max_bytes,
                        void (*done)(void *arg, struct http_reply *reply), void *arg)
{
    static const struct http_events events = {.data = fetch_data, .end = fetch_end};
    struct fetch *fetch = xmalloc(sizeof(*fetch));
    struct http_spec own = *spec;

    *fetch = (struct fetch){.max_bytes = max_bytes, .done = done, .arg = arg};
    if (spec->body.len)
        buf_add_slice(&fetch->sent, spec->body);
    own.body = buf_slice(&fetch->sent);
    fetch->http = http_start(&own, &events, fetch);
    fetch->http->free_arg = fetch_free;
    return fetch->http;
}
