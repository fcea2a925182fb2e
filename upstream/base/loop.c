#include "base/loop.h"

#include <event2/event.h>

struct deferred {
    loop_fn fn;
    void *arg;
};

struct timer {
    struct event *event;
    loop_fn fn;
    void *arg;
};

static struct event_base *base;
static struct event *deferred_event;
static VEC(struct deferred) waiting;

/* What is deferred meanwhile waits for the next round, so that input is never starved. */
static void run_deferred(evutil_socket_t fd, short what, void *arg)
{
    __typeof__(waiting) due = waiting;

    (void)fd, (void)what, (void)arg;
    memset(&waiting, 0, sizeof(waiting));
    VEC_EACH (call, due)
        call->fn(call->arg);
    free(due.at);
}

struct event_base *loop_base(void)
{
    if (base)
        return base;
    struct event_config *config = event_config_new();

#ifdef __APPLE__
    /* Neither works on a terminal there. */
    event_config_avoid_method(config, "kqueue");
    event_config_avoid_method(config, "poll");
#endif
    /* Rules out epoll, which refuses regular files such as a redirected stdin. */
    event_config_require_features(config, EV_FEATURE_FDS);
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
                                      EVENT_BASE_FLAG_NO_CACHE_TIME |
                                      EVENT_BASE_FLAG_PRECISE_TIMER);
    base = event_base_new_with_config(config);
    event_config_free(config);
    if (!base)
        abort();
    deferred_event = evtimer_new(base, run_deferred, NULL);
    return base;
}

void loop_run_once(void)
{
    if (event_base_loop(loop_base(), EVLOOP_ONCE | EVLOOP_NO_EXIT_ON_EMPTY) < 0)
        abort();
}

void loop_run_until(const bool *done)
{
    while (!*done)
        loop_run_once();
}

void loop_defer(loop_fn fn, void *arg)
{
    loop_base();
    *VEC_PUSH(waiting) = (struct deferred){fn, arg};
    if (waiting.len == 1)
        evtimer_add(deferred_event, &(struct timeval){0});
}

static void timer_fire(evutil_socket_t fd, short what, void *arg)
{
    struct timer *timer = arg;

    (void)fd, (void)what;
    timer->fn(timer->arg);
}

struct timer *timer_new(loop_fn fn, void *arg)
{
    struct timer *timer = xmalloc(sizeof(*timer));

    *timer = (struct timer){evtimer_new(loop_base(), timer_fire, timer), fn, arg};
    return timer;
}

void timer_start(struct timer *timer, int64_t after_ms)
{
    after_ms = MAX_OF(after_ms, 0);
    evtimer_add(timer->event, (&(struct timeval){after_ms / 1000, (int)(after_ms % 1000 * 1000)}));
}

void timer_stop(struct timer *timer)
{
    if (timer)
        evtimer_del(timer->event);
}

bool timer_pending(const struct timer *timer)
{
    return timer && evtimer_pending(timer->event, NULL);
}

void timer_free(struct timer *timer)
{
    if (!timer)
        return;
    event_free(timer->event);
    free(timer);
}
