#include <assert.h>

#include "api/transport.h"
#include "base/codec.h"
#include "base/loop.h"

struct api_client {
    const struct api_transport *transport; /* NULL once its owner has freed it */
    void *state;
    void (*on_event)(void *arg, const json *event);
    void *event_arg;
    size_t holders; /* its owner and the calls under way */
};

struct api_pending {
    struct api_client *client;
    api_result_fn done;
    void *arg;
};

struct api_client *api_client_new(const struct api_transport *transport, void *state)
{
    struct api_client *client = xmalloc(sizeof(*client));

    *client = (struct api_client){transport, state, .holders = 1};
    return client;
}

static void drop(struct api_client *client)
{
    if (--client->holders == 0)
        free(client);
}

void api_client_free(struct api_client *client)
{
    if (!client)
        return;
    const struct api_transport *transport = client->transport;

    client->transport = NULL;
    transport->close(client->state);
    drop(client);
}

void api_pending_finish(struct api_pending *pending, int status, json *body, const json *headers,
                        const char *failure)
{
    struct api_result result = {status, failure, body, headers};
    char *error = NULL;

    if (pending->done && pending->client->transport) {
        if (json_kind(body) == JSON_RAW) {
            result.body = json_parse(slice_of(json_str(body, NULL)), NULL);
            json_free(body);
        }
        if (!failure && status / 100 != 2) {
            const char *said =
                json_str_or(result.body, "data.message", json_str(result.body, "message"));

            result.error = error =
                said ? xstrdup(said) : xasprintf("the server answered %d", status);
        }
        pending->done(pending->arg, &result);
    }
    json_free(result.body);
    free(error);
    drop(pending->client);
    free(pending);
}

static void send_route(struct api_client *client, api_result_fn done, void *arg, json *body,
                       const char *route, va_list args)
{
    struct api_pending *pending = xmalloc(sizeof(*pending));
    struct buf line = {0};

    for (; *route; route++) {
        if (*route != '%') {
            buf_add_char(&line, *route);
            continue;
        }
        route++;
        assert(*route == 's');
        const char *value = va_arg(args, const char *);
        url_encode(&line, value ? value : "", NULL);
    }
    char *method = buf_detach(&line), *target = strchr(method, ' ');

    assert(target);
    *target++ = '\0';
    *pending = (struct api_pending){client, done, arg};
    client->holders++;
    client->transport->send(client->state, method, target, body, pending);
    free(method);
}

void api_call(struct api_client *client, api_result_fn done, void *arg, json *body,
              const char *route, ...)
{
    va_list args;

    va_start(args, route);
    send_route(client, done, arg, body, route, args);
    va_end(args);
}

struct wait {
    bool done;
    json *body;
    struct error *err;
};

static void wait_over(void *arg, struct api_result *result)
{
    struct wait *wait = arg;
    int status = result->status;

    wait->done = true;
    if (result->error) {
        error_fill(wait->err,
                   status == 404   ? ERROR_NOT_FOUND
                   : status == 400 ? ERROR_INVALID
                   : status == 409 ? ERROR_BUSY
                                   : ERROR_FAILED,
                   "%s", result->error);
        return;
    }
    wait->body = result->body ? result->body : json_null();
    result->body = NULL;
}

json *api_wait(struct api_client *client, struct error *err, json *body, const char *route, ...)
{
    struct wait wait = {.err = err};
    va_list args;

    va_start(args, route);
    send_route(client, wait_over, &wait, body, route, args);
    va_end(args);
    loop_run_until(&wait.done);
    return wait.body;
}

void api_subscribe(struct api_client *client, void (*on_event)(void *arg, const json *event),
                   void *arg)
{
    client->on_event = on_event;
    client->event_arg = arg;
    client->transport->subscribe(client->state, client);
}

void api_client_deliver(struct api_client *client, const json *event)
{
    if (client->transport && client->on_event)
        client->on_event(client->event_arg, event);
}
