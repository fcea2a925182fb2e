#include "server/strangers.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>

#include "base/clock.h"
#include "base/loop.h"
#include "server/target.h"

enum {
    MAX_STRANGERS = 128,
    GRACE_MS = 2000, /* a client may open many connections before the first is read */
};

/* Room for two of the largest requests on new connections at once. */
#define MAX_BYTES (2 * SERVER_MAX_BODY_BYTES + (1 << 20))

struct stranger {
    struct strangers *all;
    struct bufferevent *channel;
    int64_t since_ms;
    size_t bytes;
    struct evhttp_connection *connection; /* NULL until the next review */
};

struct strangers {
    VEC(struct stranger *) list; /* oldest first */
    struct event *review;
    size_t bytes;
};

/* The review then runs before the loop looks at any socket again. */
static void review_now(struct strangers *strangers)
{
    event_active(strangers->review, EV_TIMEOUT, 0);
}

static void count_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *arg)
{
    struct stranger *stranger = arg;

    (void)input;
    stranger->bytes += change->n_added;
    stranger->all->bytes += change->n_added;
    if (stranger->all->bytes > MAX_BYTES)
        review_now(stranger->all);
}

static void forget(struct stranger *stranger)
{
    struct strangers *strangers = stranger->all;

    for (size_t i = strangers->list.len; i--;)
        if (strangers->list.at[i] == stranger)
            VEC_REMOVE(strangers->list, i);
    strangers->bytes -= stranger->bytes;
    evbuffer_remove_cb(bufferevent_get_input(stranger->channel), count_input, stranger);
    if (stranger->connection)
        evhttp_connection_set_closecb(stranger->connection, NULL, NULL);
    free(stranger);
}

static void on_close(struct evhttp_connection *connection, void *stranger)
{
    (void)connection;
    forget(stranger);
}

/* evhttp names a connection only with a whole request. Before, it is the channel's argument. */
static void watch(struct stranger *stranger)
{
    void *connection;

    bufferevent_getcb(stranger->channel, NULL, NULL, NULL, &connection);
    stranger->connection = connection;
    evhttp_connection_set_closecb(connection, on_close, stranger);
}

static void hang_up(struct stranger *stranger)
{
    struct evhttp_connection *connection = stranger->connection;

    forget(stranger);
    evhttp_connection_free(connection);
}

static struct stranger *largest(const struct strangers *strangers)
{
    struct stranger *found = strangers->list.at[0];

    VEC_EACH (each, strangers->list)
        if ((*each)->bytes > found->bytes)
            found = *each;
    return found;
}

static void review(evutil_socket_t fd, short what, void *arg)
{
    struct strangers *strangers = arg;

    (void)fd, (void)what;
    VEC_EACH (each, strangers->list)
        if (!(*each)->connection)
            watch(*each);
    while (strangers->bytes > MAX_BYTES)
        hang_up(largest(strangers));
    while (strangers->list.len > MAX_STRANGERS &&
           clock_steady_ms() - strangers->list.at[0]->since_ms >= GRACE_MS)
        hang_up(strangers->list.at[0]);
    if (strangers->list.len > MAX_STRANGERS)
        event_add(strangers->review, &(struct timeval){1, 0});
}

struct strangers *strangers_new(void)
{
    struct strangers *strangers = xcalloc(1, sizeof(*strangers));

    strangers->review = evtimer_new(loop_base(), review, strangers);
    return strangers;
}

void strangers_add(struct strangers *strangers, struct bufferevent *channel)
{
    struct stranger *stranger = xmalloc(sizeof(*stranger));

    *stranger = (struct stranger){strangers, channel, clock_steady_ms()};
    *VEC_PUSH(strangers->list) = stranger;
    evbuffer_add_cb(bufferevent_get_input(channel), count_input, stranger);
    review_now(strangers);
}

void strangers_admit(struct strangers *strangers, struct bufferevent *channel)
{
    bufferevent_set_timeouts(channel, NULL, NULL);
    for (size_t i = strangers->list.len; i--;)
        if (strangers->list.at[i]->channel == channel)
            forget(strangers->list.at[i]);
}

void strangers_free(struct strangers *strangers)
{
    if (!strangers)
        return;
    for (size_t i = strangers->list.len; i--;)
        forget(strangers->list.at[i]);
    event_free(strangers->review);
    free(strangers->list.at);
    free(strangers);
}
