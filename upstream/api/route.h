/* The serving side of the API. A route is a row; its handler runs on the loop, knows no transport,
 * and answers exactly once, now or later. The request is freed by the answer. */
#pragma once

#include "base/json.h"

struct instance;

struct api_request {
    json *params; /* the path's {names}, decoded */
    json *query;  /* strings, decoded */
    json *body;   /* NULL if there was none */
    /* The directory that the request is about. Lent until the answer; NULL with ROUTE_GLOBAL. */
    struct instance *instance;
    json *headers; /* of the answer; see api_set_header */
    void (*answer)(void *arg, int status, json *body, const json *headers);
    void *arg;
};

enum { ROUTE_GLOBAL = 1 /* needs no directory, so works whatever its config holds */ };

/* Tables end in a row of zeroes. A literal path wins over one with {names}. */
struct api_route {
    const char *method;
    const char *path; /* such as "/session/{sessionID}/fork" */
    void (*handle)(struct api_request *request);
    const char *summary; /* for GET /doc */
    unsigned flags;
};

/* 200 with `body`, which it takes and which may be json_raw(); NULL gives 204. */
void api_reply(struct api_request *request, json *body);
void api_reply_status(struct api_request *request, int status, json *body);
/* An error in OpenCode's shape for that status. */
void api_refuse(struct api_request *request, int status, const char *format, ...) PRINTF_LIKE(3, 4);
/* As api_refuse, with the status that fits the error's kind. Releases `err`. */
void api_fail(struct api_request *request, struct error *err);
/* Replies with `body`, or fails with `err` if that is NULL. */
void api_conclude(struct api_request *request, json *body, struct error *err);
/* Replies true, or fails with `err` if `rc` is negative. */
void api_confirm(struct api_request *request, int rc, struct error *err);
void api_set_header(struct api_request *request, const char *name, const char *value);

/* The merged configuration of the request's directory. It can hold secrets. */
NEVER_NULL const json *api_config(const struct api_request *request);
int64_t api_query_int(const struct api_request *request, const char *name, int64_t otherwise);

/* Calls `visit` for every route, the extensions' too. */
void api_each_route(void (*visit)(void *arg, const struct api_route *route), void *arg);
/* Stops every turn, waits for them to be recorded, and closes the store. Not from a callback. */
void api_shutdown(void);

/* For transports. Routes `target`, a path with its query, and takes `body`. `directory` applies
 * unless the query names one; NULL is the working directory. `answer` takes the reply's body, and
 * may be called before this returns. */
void api_dispatch(const char *method, const char *target, const char *directory, json *body,
                  void (*answer)(void *arg, int status, json *body, const json *headers),
                  void *arg);
