/* What lies under an api_client: the agent in this process, or a server. */
#pragma once

#include "api/client.h"

/* A call under way. It keeps its client allocated until api_pending_finish. */
struct api_pending;

struct api_transport {
    /* Takes `body`, which may be NULL. Every call ends in api_pending_finish, never from inside
     * this function. */
    void (*send)(void *state, const char *method, const char *target, json *body,
                 struct api_pending *pending);
    /* Starts passing events to api_client_deliver, never from inside this function. */
    void (*subscribe)(void *state, struct api_client *client);
    /* Stops events and frees the state. Calls under way must still be finished, now or later. */
    void (*close)(void *state);
};

NEVER_NULL struct api_client *api_client_new(const struct api_transport *transport, void *state);
/* Takes `body`, which may be raw. With status 0, `failure` says why no answer came. */
void api_pending_finish(struct api_pending *pending, int status, json *body, const json *headers,
                        const char *failure);
void api_client_deliver(struct api_client *client, const json *event);
