/* Splits a stream of server-sent events, cut anywhere. Does no I/O. Lines end in LF or CRLF. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

#define SSE_MAX_EVENT_BYTES ((size_t)64 << 20)

/* Lent until the callback returns. Lines of data are joined with LF. */
struct sse_event {
    struct slice name, data;
};

typedef void (*sse_fn)(void *arg, const struct sse_event *event);

/* `text` points into the input for as long as that lasts, and after that into `kept`. */
struct sse_field {
    struct slice text;
    struct buf kept;
};

/* All zeroes is ready for use. */
struct sse {
    size_t max_bytes; /* of one event; 0 is SSE_MAX_EVENT_BYTES */
    /* The first lines that are no part of any event, such as an error page sent in their place. */
    struct buf stray;
    /* For resuming: the id of the last whole event that had one, and the wait asked for, or 0. */
    struct buf last_id;
    int64_t retry_ms;

    struct buf line, id;
    struct sse_field name, data;
    bool has_data, started;
};

/* Fails on an oversized event; after that, only sse_release is valid. */
int sse_feed(struct sse *sse, struct slice input, sse_fn on_event, void *arg, struct error *err);
/* At the end of the input, delivers an event that lacks its blank line. It may be cut short. */
void sse_finish(struct sse *sse, sse_fn on_event, void *arg);
void sse_release(struct sse *sse);
