/* One answer from a model: sending the request, reading the stream, waiting and trying again. */
#pragma once

#include "provider/request.h"

/* Text, reasoning or a call. Blocks are only ever appended to a reply, and their text only grows.
 */
struct reply_block {
    enum block_type type;
    struct buf text; /* for a call, its arguments so far */
    /* For struct block's `replay`. It has the shape of OpenCode's part metadata, such as
     * {anthropic: {signature}}, and is stored as that. It is final only at `end`, even in a closed
     * block. */
    json *replay;
    char *call_id, *name; /* a call has both by the time it is seen here */
    bool closed;          /* nothing more will be added to its text */
};

enum finish { FINISH_STOP, FINISH_CALLS, FINISH_LENGTH, FINISH_FILTERED, FINISH_OTHER };

struct reply {
    VEC(struct reply_block) blocks;
    enum finish finish; /* as the provider put it; the calls received count for more */
    struct usage usage;
    double cost; /* what the provider reported, else from the model's prices */
};

enum failure_kind {
    FAILURE_API,
    FAILURE_AUTH,
    FAILURE_OVERFLOW, /* the request does not fit the window */
    FAILURE_IMAGE,    /* an image was refused */
    FAILURE_BINDING,  /* a reasoning signature was refused */
    FAILURE_FILTERED,
};

struct failure {
    enum failure_kind kind;
    char *message; /* for people, without secrets */
    int status;    /* 0 if no HTTP status was at fault */
    bool retryable;
    bool unavailable; /* the model is out of reach or of quota, and the request is not at fault */
};

/* What these are given is lent. None comes before stream_start has returned. */
struct stream_events {
    /* The reply has grown; at most once for each network read. Optional. */
    void (*progress)(void *arg, const struct reply *reply);
    /* The reply so far is void, and a new one starts after the wait. Optional. */
    void (*retry)(void *arg, int attempt, const char *reason, int64_t wait_ms);
    /* Comes once. With a failure, the reply is what had arrived, and none of its calls may run. The
     * stream is freed on return. */
    void (*end)(void *arg, const struct reply *reply, const struct failure *failure);
};

struct stream;

/* Keeps nothing of `request`. A side request, such as for a title, passes `retries` false. */
NEVER_NULL struct stream *stream_start(const struct request *request, bool retries,
                                       const struct stream_events *events, void *arg);
/* No event follows. Allowed inside `progress` and `retry`, and on NULL. */
void stream_cancel(struct stream *stream);

/* A side request: one question with no history, tools or retries, in the model's first variant,
 * which reasons least. Takes `question`. */
NEVER_NULL struct stream *stream_ask(const struct model *model, const char *session_id,
                                     const char *system, char *question,
                                     const struct stream_events *events, void *arg);
