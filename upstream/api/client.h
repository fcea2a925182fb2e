/* The calling side of the API: all that a front end knows of the agent, whether that runs in this
 * process or behind a server. No callback comes from inside one of these calls. */
#pragma once

#include "base/json.h"

struct api_client;

/* An agent in this process, working in `directory`; NULL is the working directory. */
NEVER_NULL struct api_client *api_client_local(const char *directory);
/* Answers still on their way are dropped. */
void api_client_free(struct api_client *client);

struct api_result {
    int status;        /* 0 if the server could not be reached */
    const char *error; /* NULL on success, else what to tell the user */
    json *body;        /* freed after the callback, unless that sets this to NULL */
    const json *headers;
};

typedef void (*api_result_fn)(void *arg, struct api_result *result);

/* `route` is a method and a target, with each "%s" standing for an argument that is percent-encoded
 * on the way in: "POST /session/%s/fork". Takes `body`. It and `done` may be NULL. */
void api_call(struct api_client *client, api_result_fn done, void *arg, json *body,
              const char *route, ...) PRINTF_LIKE(5, 6);
/* Runs the loop until the answer is there, so not from a callback. An empty answer gives null. */
json *api_wait(struct api_client *client, struct error *err, json *body, const char *route, ...)
    PRINTF_LIKE(4, 5);

/* Lends each event {id, type, properties} of the client's directory to `on_event`, starting with
 * server.connected. A remote client sends that again after it has lost and regained its stream.
 * The callback may use api_call, but must not free the client. */
void api_subscribe(struct api_client *client, void (*on_event)(void *arg, const json *event),
                   void *arg);
