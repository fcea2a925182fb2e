/* One HTTP request, from the guard through the API to its answer. */
#pragma once

#include "server/assets.h"
#include "server/guard.h"

struct evhttp_request;
struct exchange;

/* What all requests to one server share. */
struct site {
    struct guard guard;
    struct assets assets;
    struct streams *streams;
    struct strangers *strangers;
    VEC(struct exchange *) waiting; /* for the API's answer */
    bool closing;                   /* set it to refuse new requests */
};

/* evhttp's callback; `arg` is a struct site. */
void exchange_begin(struct evhttp_request *request, void *arg);
/* Refuses the requests that still wait. Their answers are dropped when they come. */
void exchange_abandon_all(struct site *site);
