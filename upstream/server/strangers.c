#include "server/strangers.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>

#include "base/clock.h"
#include "base/loop.h"
#include "server/target.h"

enum {
    MAX_STRANGERS = 128,
    GRACE_MS = 2000, /* a client may open many connections before the first is read */
    SWEEP_MS = 500,
};

/* Room for two of the largest requests on new connections at once. */
#define MAX_BYTES (2 * SERVER_MAX_BODY_BYTES + (1 << 20))

struct stranger {
    struct strangers *all;
    struct bufferevent *channel; /* we hold a reference, since evhttp does not say when it closes */
    int64_t since_ms;
    size_t bytes;
};

struct strangers {
    VEC(struct stranger *) list; /* oldest first */
    struct timer *sweep;
    size_t bytes;
};

static bool is_closed(const struct stranger *stranger)
{
    bufferevent_event_cb on_event;

    bufferevent_getcb(stranger->channel, NULL, NULL, &on_event, NULL);
    return !on_event;
}

static void hang_up(struct stranger *stranger)
{
    stranger->all->bytes -= stranger->bytes;
    stranger->bytes = 0;
    bufferevent_trigger_event(stranger->channel, BEV_EVENT_READING | BEV_EVENT_ERROR,
                              BEV_TRIG_DEFER_CALLBACKS);
}

static void count_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *arg)
{
    struct stranger *largest = arg;
    struct strangers *strangers = largest->all;

    (void)input;
    largest->bytes += change->n_added;
    strangers->bytes += change->n_added;
    if (strangers->bytes <= MAX_BYTES)
        return;
    VEC_EACH (each, strangers->list)
        if ((*each)->bytes > largest->bytes)
            largest = *each;
    hang_up(largest);
    timer_start(strangers->sweep, 0);
}

static void forget(struct strangers *strangers, size_t index)
{
    struct stranger *stranger = strangers->list.at[index];

    VEC_REMOVE(strangers->list, index);
    strangers->bytes -= stranger->bytes;
    evbuffer_remove_cb(bufferevent_get_input(stranger->channel), count_input, stranger);
    bufferevent_decref(stranger->channel);
    free(stranger);
    if (!strangers->list.len)
        timer_stop(strangers->sweep);
}

static void sweep(void *arg)
{
    struct strangers *strangers = arg;

    timer_start(strangers->sweep, SWEEP_MS);
    for (size_t i = strangers->list.len; i--;)
        if (is_closed(strangers->list.at[i]))
            forget(strangers, i);
    for (size_t i = 0; i + MAX_STRANGERS < strangers->list.len; i++)
        if (clock_steady_ms() - strangers->list.at[i]->since_ms >= GRACE_MS)
            hang_up(strangers->list.at[i]);
}

struct strangers *strangers_new(void)
{
    struct strangers *strangers = xcalloc(1, sizeof(*strangers));

    strangers->sweep = timer_new(sweep, strangers);
    return strangers;
}

void strangers_add(struct strangers *strangers, struct bufferevent *channel)
{
    struct stranger *stranger = xmalloc(sizeof(*stranger));

    *stranger = (struct stranger){strangers, channel, clock_steady_ms()};
    *VEC_PUSH(strangers->list) = stranger;
    bufferevent_incref(channel);
    evbuffer_add_cb(bufferevent_get_input(channel), count_input, stranger);
    if (!timer_pending(strangers->sweep))
        timer_start(strangers->sweep, SWEEP_MS);
}

void strangers_admit(struct strangers *strangers, struct bufferevent *channel)
{
    for (size_t i = strangers->list.len; i--;) {
        if (strangers->list.at[i]->channel != channel)
            continue;
        bufferevent_set_timeouts(channel, NULL, NULL);
        forget(strangers, i);
    }
}

void strangers_free(struct strangers *strangers)
{
    if (!strangers)
        return;
    while (strangers->list.len)
        forget(strangers, strangers->list.len - 1);
    timer_free(strangers->sweep);
    free(strangers->list.at);
    free(strangers);
}
