/* Requests whose answer can be called off, since what asked may have closed by then. */
#pragma once

#include "tui/app.h"

/* The body is lent; fetch_take keeps it. A frame follows. */
typedef void (*fetch_fn)(void *owner, struct api_result *result);

/* The rest of the arguments are api_call's. With REQUEST, a failure becomes a notice and `done`,
 * which may be NULL, is not called. */
#define REQUEST(owner, done, body, ...)                                                            \
    api_call(app.client, fetch_arrived, fetch_new(owner, done, false), body, __VA_ARGS__)
#define REQUEST_OR_FAIL(owner, done, body, ...)                                                    \
    api_call(app.client, fetch_arrived, fetch_new(owner, done, true), body, __VA_ARGS__)
/* Puts the answer in a `json *`, unless it fails or is asked for again meanwhile. */
#define FETCH(slot, body, ...)                                                                     \
    (fetch_drop(slot), REQUEST_OR_FAIL(slot, fetch_store, body, __VA_ARGS__))

json *fetch_take(struct api_result *result);
/* Calls off every answer that `owner` waits for. The requests themselves are still carried out. */
void fetch_drop(const void *owner);
bool fetch_waits(const void *owner);
/* After the client has been freed. */
void fetch_release(void);

/* For the macros. */
void *fetch_new(void *owner, fetch_fn done, bool takes_failure);
void fetch_arrived(void *arg, struct api_result *result);
void fetch_store(void *slot, struct api_result *result);
