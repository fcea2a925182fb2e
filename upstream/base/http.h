/* HTTP requests on the loop. All of them share connections, proxy settings and trusted roots. No
 * callback comes before the call that starts a request has returned. */
#pragma once

#include "base/json.h"
#include "base/net.h"

struct http_spec {
    const char *method; /* NULL is GET */
    const char *url;
    const json *headers; /* name to value */
    struct slice body;   /* lent until the request ends */
    int timeout_ms;      /* for the whole exchange; 0 is none */
    /* Another origin gets no header but Accept*, Range and User-Agent, and no body. A redirect from
     * https to http fails. */
    bool follow_redirects;
    bool small_reads; /* bounds the memory that a huge reply takes, at some cost in speed */
    /* The enum scope bits of addresses not to connect to. Each is judged once its name is resolved;
     * a proxy resolves names itself, so behind one only the URL's host can be. */
    unsigned barred;
};

struct http_events {
    /* The final reply's status and headers, their names in lower case. */
    void (*head)(void *arg, int status, const json *headers);
    void (*data)(void *arg, struct slice bytes);
    /* Optional: all that one network read brought has been passed to `data`. */
    void (*drained)(void *arg);
    /* Comes once. `failure` is NULL if the reply was whole. The request is freed on return. */
    void (*end)(void *arg, const char *failure);
};

struct http;

NEVER_NULL struct http *http_start(const struct http_spec *spec, const struct http_events *events,
                                   void *arg);
/* No event follows. Allowed inside the request's own callbacks, and on NULL. */
void http_cancel(struct http *http);

/* Inside `end`: whether the same request could succeed later, unlike after a bad URL or
 * certificate. */
bool http_may_recover(const struct http *http);

struct http_reply {
    const char *failure; /* NULL if a whole reply came, whatever its status */
    int status;
    const json *headers;
    struct buf body;            /* may be detached */
    const char *barred_address; /* set if the request failed because that address was barred */
};

/* Collects a reply of up to `max_bytes`. It copies the request's body. */
NEVER_NULL struct http *http_fetch(const struct http_spec *spec, size_t max_bytes,
                                   void (*done)(void *arg, struct http_reply *reply), void *arg);
bool http_is_loopback(const char *url);

/* While bytes that have just arrived are being handled: leaves their connection unread for up to
 * `ms`, unless more is there already. Waking for each token of a stream costs more than showing it.
 * At any other time this does nothing. */
void http_let_gather(int ms);
