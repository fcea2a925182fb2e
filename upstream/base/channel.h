/* A conversation over two descriptors, on the loop. Writing never blocks, since the other end may
 * be busy writing to us. No event comes from inside one of these calls. */
#pragma once

#include "base/buf.h"

#define CHANNEL_MAX_BACKLOG_BYTES ((size_t)64 << 20)

struct channel_events {
    /* Comes one last time, empty, when the input has ended. */
    void (*input)(void *arg, struct slice bytes);
    /* Optional: all that was written has left. */
    void (*drained)(void *arg);
    /* Comes once, if the output is closed or has stopped being read. Later writes are dropped. */
    void (*broken)(void *arg, const char *why);
};

struct channel;

/* The descriptors stay the caller's. `events` must outlive the channel. */
NEVER_NULL struct channel *channel_new(int in, int out, const struct channel_events *events,
                                       void *arg);
void channel_write(struct channel *channel, struct slice bytes);
bool channel_is_drained(const struct channel *channel);
void channel_stop_reading(struct channel *channel);
/* Blocks until all is written, or the other end has read nothing for `patience_ms`. */
void channel_flush(struct channel *channel, int patience_ms);
void channel_free(struct channel *channel);
