/* What every OAuth login needs: PKCE, forms, the token request, the way back from the browser. */
#pragma once

#include "base/http.h"

/* The secrets of one login attempt. The challenge's method is S256. */
struct pkce {
    char *verifier, *challenge, *state;
};

void pkce_init(struct pkce *pkce);
void pkce_release(struct pkce *pkce);

/* Adds an object of strings to a URL's query. Takes `fields`. */
NEVER_NULL char *oauth_url(const char *url, json *fields);

/* `answer` is the reply's JSON, if it is any. `failure` is NULL for a 2xx object with no "error";
 * else it says why, and `status` is 0 if no reply came. Both are lent. */
typedef void (*oauth_fn)(void *arg, int status, const json *answer, const char *failure);

struct oauth_request;

/* Sends a request whose answer is JSON. Tokens in the answer are masked in the log from then on. */
NEVER_NULL struct oauth_request *oauth_fetch(const struct http_spec *spec, oauth_fn done,
                                             void *arg);
/* Posts `fields`, which it takes, as a form. `headers` may be NULL. */
NEVER_NULL struct oauth_request *oauth_post(const char *url, const json *headers, json *fields,
                                            oauth_fn done, void *arg);
/* `done` does not come. Not once it has been called; NULL is fine. */
void oauth_cancel(struct oauth_request *request);

/* Waits on 127.0.0.1 for the browser to come back. */
struct oauth_callback;

/* `done` comes at most once, with a code or the server's refusal, and may free the callback. Visits
 * with another path or state are turned away. Port 0 takes a free one. */
struct oauth_callback *oauth_callback_open(int port, const char *path, const char *state,
                                           void (*done)(void *arg, const char *code,
                                                        const char *failure),
                                           void *arg, struct error *err);
int oauth_callback_port(const struct oauth_callback *callback);
void oauth_callback_free(struct oauth_callback *callback);
/* The code in what a user pasted: the address that the browser ended at, or the code itself. */
char *oauth_pasted_code(const char *text, const char *state, struct error *err);
