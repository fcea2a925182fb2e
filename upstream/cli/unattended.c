#include "cli/unattended.h"

#include <event2/event.h>
#include <signal.h>

#include "base/console.h"
#include "base/loop.h"
#include "base/text.h"
#include "cli/printer.h"

/* A server's events can trail its answer, but one that lost them must not hold us for good. */
enum { TRAILING_EVENTS_MS = 2000 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct watch {
    struct api_client *client;
    const struct unattended *options;
    const char *session_id, *route;
    json *body;
    struct printer printer;
    struct strv children;
    struct timer *patience;
    int signal;
    bool started, busy, answered, unfinished, stopping, done;
};

static void stop(struct watch *watch)
{
    if (!watch->stopping)
        api_call(watch->client, NULL, NULL, NULL, "POST /session/%s/abort", watch->session_id);
    watch->stopping = true;
}

static void on_signal(evutil_socket_t number, short what, void *arg)
{
    struct watch *watch = arg;

    (void)what;
    /* The second one does not wait for the turn to wind down. */
    if (watch->signal)
        _Exit(128 + number);
    watch->signal = number;
    watch->done = watch->body != NULL;
    stop(watch);
}

static void give_up(void *arg)
{
    ((struct watch *)arg)->done = true;
}

static void on_answer(void *arg, struct api_result *result)
{
    struct watch *watch = arg;
    json *error = result->error
                      ? json_build("{name:'UnknownError', data:{message:s}}", result->error)
                      : json_copy(json_at(result->body, "info.error"));

    watch->answered = true;
    watch->done = result->error || (watch->started && !watch->busy);
    watch->started |= !result->error;
    if (error)
        printer_error(&watch->printer, watch->session_id, error);
    timer_start(watch->patience, TRAILING_EVENTS_MS);
    json_free(error);
}

static void answer_permission(struct watch *watch, const json *request)
{
    bool allow = watch->options->allows_asks;
    struct buf patterns = {0};

    JSON_EACH (pattern, json_get(request, "patterns"))
        buf_printf(&patterns, "%s%s", patterns.len ? ", " : "", json_str_or(pattern, NULL, ""));
    if (!allow)
        console_error("refused %s (%s), since nobody is here to give permission%s%s. Allow it in "
                      "the config, or pass --auto.",
                      json_str_or(request, "permission", ""), buf_str(&patterns),
                      json_get(request, "reason") ? ": " : "", json_str_or(request, "reason", ""));
    watch->unfinished |= !allow;
    api_call(watch->client, NULL, NULL, json_build("{reply:s}", allow ? "once" : "reject"),
             "POST /permission/%s/reply", json_str(request, "id"));
    buf_release(&patterns);
}

static bool is_ours(const struct watch *watch, const char *id)
{
    return id && (str_is(id, watch->session_id) || strv_has(&watch->children, id));
}

static void on_own_event(struct watch *watch, const char *type, const json *properties)
{
    if (str_is(type, "session.status")) {
        watch->started = true;
        watch->busy = !json_is(properties, "status.type", "idle");
        watch->done |= watch->answered && !watch->busy;
    }
    watch->unfinished |= str_is(type, "session.notice") && json_is(properties, "level", "stopped");
    printer_event(&watch->printer, type, properties);
}

static void on_event(void *arg, const json *event)
{
    struct watch *watch = arg;
    const json *properties = json_get(event, "properties");
    const char *type = json_str(event, "type"), *id = json_str(properties, "sessionID");

    if (str_is(type, "server.connected") && watch->body) {
        api_call(watch->client, on_answer, watch, watch->body, "POST /session/%s/%s",
                 watch->session_id, watch->route);
        watch->body = NULL;
    }
    if (str_is(type, "server.disconnected") && !watch->done) {
        json *error = json_build("{name:'UnknownError', data:c}", properties);

        printer_error(&watch->printer, watch->session_id, error);
        watch->done = true;
        json_free(error);
    }
    if (str_is(type, "session.updated") && id &&
        is_ours(watch, json_str(properties, "info.parentID")))
        strv_add_once(&watch->children, id);
    if (!is_ours(watch, id))
        return;
    if (str_is(type, "permission.asked"))
        answer_permission(watch, properties);
    else if (str_is(type, "question.asked"))
        api_call(watch->client, NULL, NULL, NULL, "POST /question/%s/reject",
                 json_str(properties, "id"));
    else if (str_is(id, watch->session_id))
        on_own_event(watch, type, properties);
    else
        printer_child_event(&watch->printer, type, properties);
    watch->unfinished |= str_is(type, "question.asked");
    /* Nobody reads the answer any more, so paying for the rest would be pointless. */
    if (console_flush(NULL) < 0)
        stop(watch);
}

static void ignore_event(void *arg, const json *event)
{
    (void)arg, (void)event;
}

int unattended_turn(struct api_client *client, const char *session_id, const char *route,
                    json *body, const struct unattended *options, bool *started)
{
    struct watch watch = {client, options, session_id,
                          route,  body,    {options->as_json, options->shows_thinking}};
    struct event *signals[ARRAY_LEN(stop_signals)];

    for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
        struct sigaction before;

        signals[i] = evsignal_new(loop_base(), stop_signals[i], on_signal, &watch);
        /* As under nohup. */
        if (sigaction(stop_signals[i], NULL, &before) < 0 || before.sa_handler != SIG_IGN ||
            stop_signals[i] != SIGHUP)
            evsignal_add(signals[i], NULL);
    }
    watch.patience = timer_new(give_up, &watch);
    api_subscribe(client, on_event, &watch);
    loop_run_until(&watch.done);
    api_subscribe(client, ignore_event, NULL);
    for (size_t i = 0; i < ARRAY_LEN(signals); i++)
        event_free(signals[i]);
    timer_free(watch.patience);
    json_free(watch.body);
    strv_release(&watch.children);
    printer_release(&watch.printer);
    *started = watch.started;
    return watch.signal ? 128 + watch.signal : watch.printer.failed || watch.unfinished;
}
