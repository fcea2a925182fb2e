#include "server/streams.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>

#include "api/events.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/text.h"
#include "server/envelope.h"

enum {
    HEARTBEAT_MS = 10000,
    BACKLOG_MAX_BYTES = 16 << 20,
    SHARE_MIN_BYTES = 8192, /* below this, a reference to a batch weighs more than a copy */
};

struct listener {
    struct feed *feed;
    struct evhttp_request *request;
    struct evhttp_connection *connection;
    bool chunked;
};

struct feed {
    struct streams *streams;
    char *scope; /* NULL for every directory, each event in an envelope that names its own */
    struct evbuffer *batch;
    VEC(struct listener *) listeners;
};

struct streams {
    VEC(struct feed *) feeds;
    struct api_listener *source;
    struct timer *flush, *heartbeat;
};

/* The encoded event takes the place of an envelope's last member. */
static void add_frame(struct evbuffer *out, const char *scope, const char *directory,
                      const char *project_id, struct slice event)
{
    evbuffer_add(out, "data: ", 6);
    if (!scope) {
        json *envelope = event_envelope(directory, project_id, json_null());
        char *text = json_text(envelope);

        evbuffer_add(out, text, strlen(text) - strlen("null}"));
        free(text);
        json_free(envelope);
    }
    evbuffer_add(out, event.data, event.len);
    evbuffer_add(out, scope ? "\n\n" : "}\n\n", scope ? 2 : 3);
}

static void on_event(void *arg, const char *directory, const char *project_id, const json *event)
{
    struct streams *streams = arg;
    struct buf text = {0};

    VEC_EACH (feed, streams->feeds) {
        if (directory && (*feed)->scope && !str_is(directory, (*feed)->scope))
            continue;
        if (!text.len)
            json_write(&text, event);
        add_frame((*feed)->batch, (*feed)->scope, directory, project_id, buf_slice(&text));
    }
    if (text.len && !timer_pending(streams->flush))
        timer_start(streams->flush, 0);
    buf_release(&text);
}

static struct evbuffer *output_of(const struct listener *listener)
{
    return bufferevent_get_output(evhttp_connection_get_bufferevent(listener->connection));
}

/* Frames the chunk itself: evhttp would spend kilobytes on each, however small. */
static void send_batch(const struct listener *listener, struct evbuffer *batch)
{
    struct evbuffer *output = output_of(listener);
    size_t len = evbuffer_get_length(batch);

    if (listener->chunked)
        evbuffer_add_printf(output, "%zx\r\n", len);
    if (len < SHARE_MIN_BYTES)
        evbuffer_add(output, evbuffer_pullup(batch, -1), len);
    else
        evbuffer_add_buffer_reference(output, batch);
    if (listener->chunked)
        evbuffer_add(output, "\r\n", 2);
    bufferevent_enable(evhttp_connection_get_bufferevent(listener->connection), EV_WRITE);
}

static void flush_feed(struct feed *feed)
{
    if (!evbuffer_get_length(feed->batch))
        return;
    for (size_t i = feed->listeners.len; i--;) {
        struct listener *listener = feed->listeners.at[i];

        if (evbuffer_get_length(output_of(listener)) < BACKLOG_MAX_BYTES) {
            send_batch(listener, feed->batch);
            continue;
        }
        log_line(LOG_WARN, "dropped a client that has stopped reading its events");
        evhttp_connection_free(listener->connection);
    }
    evbuffer_free(feed->batch);
    feed->batch = evbuffer_new();
}

static void feed_free(struct feed *feed)
{
    evbuffer_free(feed->batch);
    free(feed->listeners.at);
    free(feed->scope);
    free(feed);
}

/* Also the one place where feeds go, so that a listener may leave at any moment. */
static void flush(void *arg)
{
    struct streams *streams = arg;

    for (size_t i = streams->feeds.len; i--;) {
        struct feed *feed = streams->feeds.at[i];

        flush_feed(feed);
        if (!feed->listeners.len) {
            feed_free(feed);
            VEC_REMOVE(streams->feeds, i);
        }
    }
    if (!streams->feeds.len) {
        api_unlisten(streams->source);
        streams->source = NULL;
        timer_stop(streams->heartbeat);
    }
}

static void beat(void *arg)
{
    struct streams *streams = arg;
    json *event = api_event_new("server.heartbeat");

    on_event(streams, NULL, NULL, event);
    timer_start(streams->heartbeat, HEARTBEAT_MS);
    json_free(event);
}

static void on_close(struct evhttp_connection *connection, void *arg)
{
    struct listener *listener = arg;
    struct feed *feed = listener->feed;

    (void)connection;
    /* A request that evhttp has already parted from its connection is ours to free. */
    if (!evhttp_request_get_connection(listener->request))
        evhttp_send_reply_end(listener->request);
    for (size_t i = 0; i < feed->listeners.len; i++)
        if (feed->listeners.at[i] == listener)
            VEC_REMOVE(feed->listeners, i);
    timer_start(feed->streams->flush, 0);
    free(listener);
}

static struct feed *feed_for(struct streams *streams, const char *scope)
{
    VEC_EACH (feed, streams->feeds)
        if (str_is((*feed)->scope, scope))
            return *feed;
    struct feed *feed = xmalloc(sizeof(*feed));

    *feed = (struct feed){streams, xstrdup(scope), evbuffer_new()};
    *VEC_PUSH(streams->feeds) = feed;
    if (!streams->source) {
        streams->source = api_listen(on_event, streams);
        timer_start(streams->heartbeat, HEARTBEAT_MS);
    }
    return feed;
}

static void greet(const struct listener *listener)
{
    struct evbuffer *batch = evbuffer_new();
    json *event = api_event_new("server.connected");
    char *text = json_text(event);

    add_frame(batch, listener->feed->scope, NULL, NULL, slice_of(text));
    send_batch(listener, batch);
    evbuffer_free(batch);
    free(text);
    json_free(event);
}

void streams_open(struct streams *streams, struct evhttp_request *request, const char *scope)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    struct listener *listener = xmalloc(sizeof(*listener));
    struct feed *feed = feed_for(streams, scope);

    flush_feed(feed); /* what happened before it came is not for this listener */
    evhttp_add_header(headers, "Content-Type", "text/event-stream");
    evhttp_add_header(headers, "X-Accel-Buffering", "no");
    /* To keep an HTTP/1.0 connection alive, evhttp would announce a length of zero. */
    evhttp_remove_header(evhttp_request_get_input_headers(request), "Connection");
    evhttp_send_reply_start(request, 200, NULL);
    *listener = (struct listener){feed, request, evhttp_request_get_connection(request),
                                  evhttp_find_header(headers, "Transfer-Encoding") != NULL};
    *VEC_PUSH(feed->listeners) = listener;
    evhttp_connection_set_closecb(listener->connection, on_close, listener);
    greet(listener);
}

struct streams *streams_new(void)
{
    struct streams *streams = xcalloc(1, sizeof(*streams));

    streams->flush = timer_new(flush, streams);
    streams->heartbeat = timer_new(beat, streams);
    return streams;
}

void streams_free(struct streams *streams)
{
    if (!streams)
        return;
    flush(streams);
    VEC_EACH (feed, streams->feeds) {
        VEC_EACH (listener, (*feed)->listeners) {
            evhttp_connection_set_closecb((*listener)->connection, NULL, NULL);
            evhttp_send_reply_end((*listener)->request);
            free(*listener);
        }
        feed_free(*feed);
    }
    api_unlisten(streams->source);
    timer_free(streams->flush);
    timer_free(streams->heartbeat);
    free(streams->feeds.at);
    free(streams);
}
