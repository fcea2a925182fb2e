/* The transport to an agent in this process. Requests and answers each take a turn of the loop, so
 * neither side is entered from the midst of the other's work. */
#include "api/events.h"
#include "api/route.h"
#include "api/transport.h"
#include "base/loop.h"
#include "base/text.h"

struct local {
    char *directory, *event_directory;
    struct api_client *client;
    struct api_listener *listener;
    struct timer *greeting;
};

struct exchange {
    char *method, *target, *directory;
    json *body, *headers;
    int status;
    struct api_pending *pending;
};

static void deliver_answer(void *arg)
{
    struct exchange *exchange = arg;

    api_pending_finish(exchange->pending, exchange->status, exchange->body, exchange->headers,
                       NULL);
    json_free(exchange->headers);
    free(exchange->method);
    free(exchange->target);
    free(exchange->directory);
    free(exchange);
}

static void answered(void *arg, int status, json *body, const json *headers)
{
    struct exchange *exchange = arg;

    exchange->status = status;
    exchange->body = body;
    exchange->headers = json_copy(headers);
    loop_defer(deliver_answer, exchange);
}

static void deliver_request(void *arg)
{
    struct exchange *exchange = arg;

    api_dispatch(exchange->method, exchange->target, exchange->directory, exchange->body, answered,
                 exchange);
}

static void local_send(void *state, const char *method, const char *target, json *body,
                       struct api_pending *pending)
{
    const struct local *local = state;
    struct exchange *exchange = xmalloc(sizeof(*exchange));

    *exchange = (struct exchange){xstrdup(method), xstrdup(target), xstrdup(local->directory), body,
                                  .pending = pending};
    loop_defer(deliver_request, exchange);
}

static void greet(void *arg)
{
    struct local *local = arg;
    json *event = api_event_new("server.connected");

    timer_free(local->greeting);
    local->greeting = NULL;
    api_client_deliver(local->client, event);
    json_free(event);
}

static void on_event(void *arg, const char *directory, const char *project_id, const json *event)
{
    struct local *local = arg;

    (void)project_id;
    if (local->greeting)
        greet(local);
    /* A config that did not load at first may have been mended since. */
    if (directory && !local->event_directory)
        local->event_directory = api_event_directory(local->directory, NULL);
    if (!directory || str_is(directory, local->event_directory))
        api_client_deliver(local->client, event);
}

static void local_subscribe(void *state, struct api_client *client)
{
    struct local *local = state;

    if (local->listener)
        return;
    local->client = client;
    local->event_directory = api_event_directory(local->directory, NULL);
    local->listener = api_listen(on_event, local);
    local->greeting = timer_new(greet, local);
    timer_start(local->greeting, 0);
}

static void local_close(void *state)
{
    struct local *local = state;

    api_unlisten(local->listener);
    timer_free(local->greeting);
    free(local->event_directory);
    free(local->directory);
    free(local);
}

struct api_client *api_client_local(const char *directory)
{
    static const struct api_transport transport = {local_send, local_subscribe, local_close};
    struct local *local = xcalloc(1, sizeof(*local));

    local->directory = xstrdup(directory);
    return api_client_new(&transport, local);
}
