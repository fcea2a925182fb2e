/* What a session's next request holds, and what its earlier ones cost. Nothing is sent or stored.
 */
#pragma once

#include "session/context.h"

struct inspection {
    const json *message; /* {info, parts, notes} to be counted as if it had been sent; optional */
    bool with_text, with_request;
};

/* See docs/api.md for the shape. It uses up the context's history. */
json *inspect_request(struct context *context, const struct inspection *wanted, struct error *err);
/* {steps[], total}: each step's tokens, cache hit, cost and what pruning saved. */
json *inspect_usage(const char *session_id, struct error *err);
/* Adds an assistant message's tokens and cost to `total`, with `saved` if that is given. */
void inspect_add_usage(json *total, const json *info, const json *saved);

/* `state` is "pinned", "dropped" or "auto". The caller invalidates the session's history. */
int inspect_set_result(const char *session_id, int64_t handle, const char *state,
                       struct error *err);
