/* The one event loop, which owns all state. Only the main thread calls these. */
#pragma once

#include "base/alloc.h"

struct event_base;
typedef void (*loop_fn)(void *arg);

/* Made on first use. */
NEVER_NULL struct event_base *loop_base(void);
/* Waits for something to happen and handles it. Never called from a callback. */
void loop_run_once(void);
/* Runs until a callback sets *done. Never called from a callback. */
void loop_run_until(const bool *done);
/* Calls `fn` from the loop, after the present callback and in the order asked. */
void loop_defer(loop_fn fn, void *arg);

/* A one-shot timer. It may be started again or freed from its own callback. */
struct timer;

NEVER_NULL struct timer *timer_new(loop_fn fn, void *arg);
/* Replaces any earlier deadline. */
void timer_start(struct timer *timer, int64_t after_ms);
void timer_stop(struct timer *timer);
bool timer_pending(const struct timer *timer);
void timer_free(struct timer *timer);
