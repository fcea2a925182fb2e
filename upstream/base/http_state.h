/* A request under way, for the files that implement http.h. */
#pragma once

#include "base/http.h"
#include "base/http_pool.h"

struct http {
    struct http_spec spec; /* points into the next two lines */
    char *method, *url;
    json *headers;
    struct http_events events;
    void *arg;
    void (*free_arg)(void *arg);

    struct origin origin;
    const char *proxy_variable;
    CURL *transfer;
    struct curl_slist *header_lines;
    char detail[CURL_ERROR_SIZE];
    int redirects;

    int status;
    json *reply_headers;
    size_t header_count;
    struct buf received;
    char *failure, *barred_address;
    bool head_due, head_seen, redirected, ended, hopeless;
    bool in_callback, cancelled;
};
