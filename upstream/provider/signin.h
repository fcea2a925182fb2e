/* Logging in to a subscription. An attempt runs on the loop by itself and ends by storing the
 * credential. Each provider has at most one, which stays, with its outcome, until the next. */
#pragma once

#include "base/loop.h"
#include "base/oauth.h"

enum signin_state { SIGNIN_STARTING, SIGNIN_WAITING, SIGNIN_DONE, SIGNIN_FAILED };

struct signin;
typedef void (*signin_fn)(void *arg, struct signin *signin);

struct signin_watcher {
    signin_fn changed;
    void *arg;
};

struct signin {
    char *provider_id;
    enum signin_state state;
    char *url, *user_code; /* what the person opens and, unless it is NULL, types there */
    char *failure;

    json *settings; /* the provider's "login" */
    json *facts;    /* the user's answers, then also what the flow must remember */
    struct oauth_request *request;
    struct oauth_callback *callback;
    void (*take_code)(struct signin *signin, const char *code);
    void (*poll)(struct signin *signin);
    int64_t interval_ms;
    struct timer *poll_timer, *deadline;
    VEC(struct signin_watcher) watchers;
};

/* Starts method number `method` of the provider, in place of any earlier attempt. */
struct signin *signin_start(const json *config, const char *provider_id, int64_t method,
                            const json *answers, struct error *err);
struct signin *signin_find(const char *provider_id);
/* `changed` comes once, at the next change of state. Not for an attempt that has ended. */
void signin_watch(struct signin *signin, signin_fn changed, void *arg);
/* For a browser that cannot reach us: takes the address that it ended at, or the code in that. */
int signin_paste(struct signin *signin, const char *text, struct error *err);
/* Ends an attempt, unless it has ended. */
void signin_fail(struct signin *signin, const char *format, ...) PRINTF_LIKE(2, 3);
void signins_stop(void);

/* For the flows. */

/* Posts `body`, which it takes, as JSON to a path below the issuer. `done` is given the attempt,
 * and must first clear its `request`. */
void signin_post(struct signin *signin, const char *path, json *body, oauth_fn done);
/* Has the user go to `url`, and gives them `seconds` for it. */
void signin_show(struct signin *signin, const char *url, const char *user_code, int64_t seconds);
/* Calls the attempt's `poll` after its interval, which `answer` may change. */
void signin_poll_later(struct signin *signin, const json *answer);
/* Takes `credential`. */
void signin_succeed(struct signin *signin, json *credential);
/* Whether a request that failed with this status may succeed later. */
bool signin_may_pass(int status);
