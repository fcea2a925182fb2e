#include "provider/chatgpt/renewal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/text.h"
#include "provider/chatgpt/chatgpt.h"
#include "provider/credentials.h"

enum { MARGIN_MS = 5 * 60 * 1000, LOCK_POLL_MS = 25, LOCK_WAIT_MS = 60 * 1000 };

struct waiter {
    renewal_fn done;
    void *arg;
};

/* The one under way in this process, if `timer` is set. */
static struct {
    json *login, *old;
    char *refused;
    int lock;
    int64_t started_ms;
    struct timer *timer;
    bool settled; /* no request is out */
} renewal = {.lock = -1, .settled = true};
static VEC(struct waiter) waiters;

/* A credential that could not be stored stands in for the stored one that it came from. */
static struct {
    char *replaces;
    json *credential;
} unsaved;

static json *stored_credential(void)
{
    json *all = credentials_load(NULL), *own = json_detach(all, json_get(all, CHATGPT_ID));

    json_free(all);
    if (json_is(own, "type", "oauth"))
        return own;
    json_free(own);
    return NULL;
}

static json *load_credential(void)
{
    json *stored = stored_credential();

    if (!unsaved.credential || !json_is(stored, "refresh", unsaved.replaces))
        return stored;
    json_free(stored);
    return json_copy(unsaved.credential);
}

static bool lasts(const json *credential, const char *refused, int64_t ms)
{
    return json_int(credential, "expires", 0) > clock_now_ms() + ms &&
           !str_is(json_str(credential, "access"), refused);
}

json *renewal_current(const char *refused)
{
    json *credential = load_credential();

    if (lasts(credential, refused, MARGIN_MS))
        return credential;
    json_free(credential);
    return NULL;
}

static void reset(void)
{
    if (renewal.lock >= 0)
        close(renewal.lock);
    timer_free(renewal.timer);
    json_free(renewal.login);
    json_free(renewal.old);
    free(renewal.refused);
    renewal = (__typeof__(renewal)){.lock = -1, .settled = true};
}

/* Takes `credential`. A waiter may make others leave or, by waiting anew, start the next renewal.
 */
static void conclude(json *credential, const struct failure *failure)
{
    reset();
    while (waiters.len && !renewal.timer) {
        struct waiter waiter = waiters.at[0];

        VEC_REMOVE(waiters, 0);
        waiter.done(waiter.arg, credential, failure);
    }
    json_free(credential);
}

static void give_up(const char *cause, bool may_pass)
{
    if (lasts(renewal.old, renewal.refused, 0)) {
        log_line(LOG_WARN, "cannot renew the ChatGPT login yet: %s", cause);
        conclude(json_copy(renewal.old), NULL);
        return;
    }
    char *text = may_pass ? xasprintf("cannot renew the ChatGPT login: %s", cause)
                          : xasprintf("the ChatGPT login has ended (%s). Run `%s auth login %s`.",
                                      cause, identity()->name, CHATGPT_ID);
    struct failure failure = {may_pass ? FAILURE_API : FAILURE_AUTH, log_mask(text),
                              .retryable = may_pass, .unavailable = may_pass};

    conclude(NULL, &failure);
    free(failure.message);
    free(text);
}

/* A logout or a new login that came meanwhile stands. */
static void keep(const json *credential)
{
    json *now = load_credential(), *stored = stored_credential();
    struct error err = {0};

    if (json_equal(now, renewal.old) && credentials_save(CHATGPT_ID, credential, &err) < 0) {
        log_line(LOG_WARN, "the renewed ChatGPT login lasts only for this run: %s", err.message);
        str_set(&unsaved.replaces, json_str(stored, "refresh"));
        json_free(unsaved.credential);
        unsaved.credential = json_copy(credential);
    } else {
        json_free(unsaved.credential);
        unsaved.credential = NULL;
    }
    error_release(&err);
    json_free(stored);
    json_free(now);
}

static void on_tokens(void *arg, int status, const json *answer, const char *failure)
{
    json *credential = failure ? NULL : chatgpt_credential(answer, renewal.old);

    (void)arg;
    if (!credential) {
        give_up(failure ? failure : "no token came", signin_may_pass(status));
        return;
    }
    keep(credential);
    conclude(credential, NULL);
}

/* Any failure but another holder means a place where nothing can be locked, and so we go ahead. */
static bool take_lock(void)
{
    if (renewal.lock < 0) {
        char *path = root_path(ROOT_DATA, "auth.json.refresh.lock");

        renewal.lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        free(path);
    }
    return renewal.lock < 0 || flock(renewal.lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static void try_to_renew(void *arg)
{
    bool locked = take_lock();

    (void)arg;
    json_free(renewal.old);
    renewal.old = load_credential();
    if (!waiters.len) {
        reset();
    } else if (!renewal.old) {
        give_up("it is no longer stored", false);
    } else if (lasts(renewal.old, renewal.refused, MARGIN_MS)) {
        conclude(json_copy(renewal.old), NULL);
    } else if (locked) {
        renewal.settled = false;
        chatgpt_ask_for_tokens(renewal.login,
                               json_build("{grant_type:'refresh_token', refresh_token:s}",
                                          json_str(renewal.old, "refresh")),
                               on_tokens, NULL);
    } else if (clock_steady_ms() - renewal.started_ms > LOCK_WAIT_MS) {
        give_up("another process has been renewing it for a minute", true);
    } else {
        timer_start(renewal.timer, LOCK_POLL_MS);
    }
}

void renewal_wait(const json *login, const char *refused, renewal_fn done, void *arg)
{
    *VEC_PUSH(waiters) = (struct waiter){done, arg};
    if (refused)
        str_set(&renewal.refused, refused);
    if (renewal.timer)
        return;
    renewal.login = json_copy(login);
    renewal.started_ms = clock_steady_ms();
    renewal.timer = timer_new(try_to_renew, NULL);
    timer_start(renewal.timer, 0);
}

void renewal_leave(const void *arg)
{
    for (size_t i = 0; i < waiters.len; i++)
        if (waiters.at[i].arg == arg)
            VEC_REMOVE(waiters, i);
}

void renewal_stop(void)
{
    if (!renewal.settled)
        loop_run_until(&renewal.settled);
    reset();
}
