/* A large reply, streamed to a file. What the file already holds is taken for the reply's start,
 * and a connection that is cut or stalls is resumed. Nothing here proves that the pieces belong
 * together: the caller compares a digest. */
#pragma once

#include "base/json.h"

struct download_spec {
    const char *url;
    const json *headers;
    const char *path;
    int64_t max_bytes;
    /* `total` is -1 if the server gives no length. */
    void (*progress)(void *arg, int64_t done, int64_t total);
    /* Comes once. `failure` is NULL if the file is whole; if not, what arrived is kept. */
    void (*end)(void *arg, const char *failure);
    void *arg;
};

/* Copies what it keeps. No callback comes before it has returned. */
int download_start(const struct download_spec *spec, struct error *err);
