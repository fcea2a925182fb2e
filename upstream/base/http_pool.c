#include "base/http_pool.h"

#include <event2/event.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "base/http.h"
#include "base/loop.h"

enum { BUFFER_BYTES = 256 * 1024, CONNECT_TIMEOUT_MS = 30000 };

static CURLM *multi;
static struct timer *timer;
static void (*after_turn)(void);

/* The watcher whose socket is being read, and those that http_let_gather has set aside. */
static struct event *serving;
static VEC(struct event *) resting;
static struct timer *rest_timer;

static void end_rest(void *arg)
{
    (void)arg;
    VEC_EACH (watcher, resting)
        event_add(*watcher, NULL);
    resting.len = 0;
}

void http_let_gather(int ms)
{
    int unread = 0;

    if (!serving || ioctl(event_get_fd(serving), FIONREAD, &unread) < 0 || unread) {
        serving = NULL;
        return;
    }
    event_del(serving);
    *VEC_PUSH(resting) = serving;
    serving = NULL;
    rest_timer = rest_timer ? rest_timer : timer_new(end_rest, NULL);
    if (!timer_pending(rest_timer))
        timer_start(rest_timer, ms);
}

static void free_watcher(struct event *watcher)
{
    for (size_t i = resting.len; i--;)
        if (resting.at[i] == watcher)
            VEC_REMOVE(resting, i);
    serving = serving == watcher ? NULL : serving;
    event_free(watcher);
}

static void take_turn(curl_socket_t fd, int ready)
{
    int running;

    curl_multi_socket_action(multi, fd, ready, &running);
    after_turn();
}

static void on_socket(evutil_socket_t fd, short what, void *watcher)
{
    serving = watcher;
    take_turn(fd,
              (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
    serving = NULL;
}

static void on_timer(void *arg)
{
    (void)arg;
    take_turn(CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(CURL *transfer, curl_socket_t fd, int wanted, void *arg, void *watcher)
{
    short what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);

    (void)transfer, (void)arg;
    if (watcher)
        free_watcher(watcher);
    watcher = NULL;
    if (wanted != CURL_POLL_REMOVE) {
        watcher =
            event_new(loop_base(), fd, (short)(what | EV_PERSIST), on_socket, event_self_cbarg());
        event_add(watcher, NULL);
    }
    curl_multi_assign(multi, fd, watcher);
    return 0;
}

static int set_timer(CURLM *from, long after_ms, void *arg)
{
    (void)from, (void)arg;
    if (after_ms < 0)
        timer_stop(timer);
    else
        timer_start(timer, after_ms);
    return 0;
}

static int close_on_exec(void *arg, curl_socket_t fd, curlsocktype purpose)
{
    (void)arg, (void)purpose;
    return fcntl(fd, F_SETFD, FD_CLOEXEC) < 0 ? CURL_SOCKOPT_ERROR : CURL_SOCKOPT_OK;
}

static void start_curl(void)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        abort();
    multi = curl_multi_init();
    timer = timer_new(on_timer, NULL);
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 16L);
}

CURL *pool_new_transfer(void (*on_turn)(void))
{
    if (!multi)
        start_curl();
    after_turn = on_turn;

    CURL *transfer = curl_easy_init();
    if (!transfer)
        abort();
    curl_easy_setopt(transfer, CURLOPT_SOCKOPTFUNCTION, close_on_exec);
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(transfer, CURLOPT_BUFFERSIZE, (long)BUFFER_BYTES);
    curl_easy_setopt(transfer, CURLOPT_UPLOAD_BUFFERSIZE, (long)BUFFER_BYTES);
#if LIBCURL_VERSION_NUM >= 0x075700
    /* Dropping a transfer would otherwise wait for its name lookup. */
    curl_easy_setopt(transfer, CURLOPT_QUICK_EXIT, 1L);
#endif
    return transfer;
}

void pool_add(CURL *transfer)
{
    if (curl_multi_add_handle(multi, transfer) != CURLM_OK)
        abort();
}

void pool_drop(CURL *transfer)
{
    if (!transfer)
        return;
    curl_multi_remove_handle(multi, transfer);
    curl_easy_cleanup(transfer);
}

CURL *pool_next_ended(CURLcode *result)
{
    const CURLMsg *message;
    int left;

    while (multi && (message = curl_multi_info_read(multi, &left))) {
        if (message->msg == CURLMSG_DONE) {
            *result = message->data.result;
            return message->easy_handle;
        }
    }
    return NULL;
}

/* GnuTLS's documented switch (GNUTLS_SKIP_GLOBAL_INIT) against setting itself up when it is loaded.
 * Distributions' libcurl brings it in for protocols that we never use, and a libcurl that does use
 * it for TLS sets it up itself. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int _gnutls_global_init_skip(void);
int _gnutls_global_init_skip(void)
{
    return 1;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
