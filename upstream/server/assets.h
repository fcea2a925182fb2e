/* The web app's own files. They hold no secret, so they need no password: the page asks for it. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct evhttp_request;

struct assets {
    char *servers_script;
    char *asset_caching; /* a Cache-Control value */
    bool compresses, disabled;
};

/* Reads the OPENCODE_UI_ variables and asks the extensions for their servers. */
int assets_init(struct assets *assets, struct error *err);
void assets_release(struct assets *assets);
/* Answers a GET or HEAD request if it is for one of those files. */
bool assets_serve(const struct assets *assets, struct evhttp_request *request);
