/* The releases of a repository on GitHub, or on a server with its API, such as Gitea. */
#pragma once

#include "base/http.h"

/* Its strings must outlive the requests. */
struct release_source {
    const char *api, *repo;
    const char *token;          /* optional; sent only to the API's own origin */
    const char *token_variable; /* for messages */
};

/* `body` is lent, and empty if there is an error, which the callback releases. */
typedef void (*release_fn)(void *arg, struct slice body, struct error *err);

/* Wants OWNER/NAME and HTTPS; plain HTTP only on loopback. */
int release_source_check(const struct release_source *source, struct error *err);
/* Fetches a release's JSON; a NULL tag is the latest. None gives ERROR_NOT_FOUND. */
void release_find(const struct release_source *source, const char *tag, release_fn done, void *arg);
/* The request for one of its files, as {url, headers}. */
json *release_asset(const struct release_source *source, const json *release, const char *name,
                    struct error *err);
/* Fetches a small file by such a request. */
void release_fetch(const struct release_source *source, const json *request, release_fn done,
                   void *arg);
