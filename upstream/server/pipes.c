#include "server/pipes.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "api/events.h"
#include "api/route.h"
#include "base/loop.h"
#include "base/text.h"
#include "server/envelope.h"
#include "server/target.h"

enum { READ_BYTES = 64 << 10, BACKLOG_MAX_BYTES = 64 << 20, LAST_WRITE_WAIT_MS = 5000 };

struct subscription {
    json *id;
    char *scope;
};

struct call {
    struct pipes *pipes; /* NULL once they are closed */
    json *id;
};

struct pipes {
    bool *stop;
    struct error failure;
    struct event *readable, *writable;
    struct buf input;
    bool skipping; /* the rest of a line that is too long */
    bool input_ended;
    struct evbuffer *output;
    VEC(struct call *) calls;
    VEC(struct subscription) subscriptions;
    struct api_listener *source;
    json *asks; /* the open questions and permission requests, by id */
};

/* Takes `line`. Output never blocks, since the other side may be busy writing to us. */
static void send_line(struct pipes *pipes, json *line)
{
    struct buf text = {0};

    if (evbuffer_get_length(pipes->output) > BACKLOG_MAX_BYTES && !pipes->failure.message) {
        error_fill(&pipes->failure, ERROR_FAILED, "stdout is not being read");
        *pipes->stop = true;
    }
    if (!pipes->failure.message) {
        json_write(&text, line);
        buf_add_char(&text, '\n');
        evbuffer_add(pipes->output, text.data, text.len);
        event_add(pipes->writable, NULL);
    }
    buf_release(&text);
    json_free(line);
}

/* With the input at its end, nobody is left to answer an ask. */
static void stop_if_finished(struct pipes *pipes)
{
    if (pipes->input_ended && (!pipes->calls.len || json_first(pipes->asks)) &&
        !evbuffer_get_length(pipes->output))
        *pipes->stop = true;
}

static void write_some(struct pipes *pipes)
{
    if (evbuffer_write(pipes->output, STDOUT_FILENO) < 0 && errno != EAGAIN && errno != EINTR) {
        error_fill_errno(&pipes->failure, "cannot write to stdout");
        *pipes->stop = true;
    }
}

static void on_writable(evutil_socket_t fd, short what, void *arg)
{
    struct pipes *pipes = arg;

    (void)fd, (void)what;
    write_some(pipes);
    if (evbuffer_get_length(pipes->output) && !pipes->failure.message)
        event_add(pipes->writable, NULL);
    stop_if_finished(pipes);
}

/* Takes `body`. */
static void send_answer(struct pipes *pipes, const json *id, int status, json *body,
                        const json *headers)
{
    send_line(pipes, json_build("{id:o, status:i, headers:c, body:o}",
                                id ? json_copy(id) : json_null(), status, headers, body));
}

static void refuse(struct pipes *pipes, const json *id, int status, const char *message)
{
    send_answer(pipes, id, status, error_envelope(status, message), NULL);
}

static void send_event(struct pipes *pipes, const struct subscription *to, const char *directory,
                       const char *project_id, const json *event)
{
    json *lent = json_lend(event);

    send_line(pipes, json_build("{id:c, event:o}", to->id,
                                to->scope ? lent : event_envelope(directory, project_id, lent)));
}

static void track_asks(struct pipes *pipes, const json *event)
{
    const char *type = json_str(event, "type");

    if (str_ends(type, ".asked"))
        json_set_bool(pipes->asks, json_str_or(event, "properties.id", ""), true);
    else if (str_ends(type, ".replied") || str_ends(type, ".rejected"))
        json_set(pipes->asks, json_str_or(event, "properties.requestID", ""), NULL);
}

static void on_event(void *arg, const char *directory, const char *project_id, const json *event)
{
    struct pipes *pipes = arg;

    VEC_EACH (each, pipes->subscriptions)
        if (!directory || !each->scope || str_is(directory, each->scope))
            send_event(pipes, each, directory, project_id, event);
    track_asks(pipes, event);
    stop_if_finished(pipes);
}

static void subscribe(struct pipes *pipes, const json *id, const char *path, const char *directory)
{
    struct error err = {0};
    char *scope;

    if (target_stream_scope(&scope, path, directory, &err) < 0) {
        refuse(pipes, id, 400, err.message);
        error_release(&err);
        return;
    }
    struct subscription *added = VEC_PUSH(pipes->subscriptions);
    json *greeting = api_event_new("server.connected");

    *added = (struct subscription){json_copy(id), scope};
    send_answer(pipes, id, 200, NULL, NULL);
    send_event(pipes, added, NULL, NULL, greeting);
    json_free(greeting);
}

static void answered(void *arg, int status, json *body, const json *headers)
{
    struct call *call = arg;
    struct pipes *pipes = call->pipes;

    if (pipes) {
        for (size_t i = 0; i < pipes->calls.len; i++)
            if (pipes->calls.at[i] == call)
                VEC_REMOVE(pipes->calls, i);
        send_answer(pipes, call->id, status, body, headers);
    } else {
        json_free(body);
    }
    json_free(call->id);
    free(call);
}

static void take_request(struct pipes *pipes, json *request)
{
    const char *method = json_str(request, "method"), *path = json_str(request, "path");
    const char *directory = json_str(request, "directory");
    const json *id = json_get(request, "id");

    if (!method || !str_starts(path, "/")) {
        refuse(pipes, id, 400, "a request needs a \"method\" and a \"path\" that starts with /");
    } else if (target_is_stream(method, path)) {
        subscribe(pipes, id, path, directory);
    } else {
        struct call *call = xmalloc(sizeof(*call));

        *call = (struct call){pipes, json_copy(id)};
        *VEC_PUSH(pipes->calls) = call;
        api_dispatch(method, path, directory, json_detach(request, json_get(request, "body")),
                     answered, call);
    }
}

static void end_line(struct pipes *pipes)
{
    struct error err = {0};

    if (slice_trim(buf_slice(&pipes->input)).len) {
        json *request = json_parse(buf_slice(&pipes->input), &err);

        if (request)
            take_request(pipes, request);
        else
            refuse(pipes, NULL, 400, err.message);
        json_free(request);
    }
    error_release(&err);
    buf_release(&pipes->input);
    pipes->skipping = false;
}

static void add_to_line(struct pipes *pipes, struct slice piece)
{
    if (pipes->input.len + piece.len > SERVER_MAX_BODY_BYTES) {
        refuse(pipes, NULL, 413, "the line is too long");
        buf_release(&pipes->input);
        pipes->skipping = true;
    }
    if (!pipes->skipping)
        buf_add_slice(&pipes->input, piece);
}

static void on_readable(evutil_socket_t fd, short what, void *arg)
{
    struct pipes *pipes = arg;
    char bytes[READ_BYTES];
    ssize_t len = read(fd, bytes, sizeof(bytes));

    (void)what;
    if (len < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (len <= 0) {
        event_del(pipes->readable);
        end_line(pipes);
        pipes->input_ended = true;
        stop_if_finished(pipes);
        return;
    }
    for (struct slice rest = {bytes, len}, piece; slice_split(&rest, '\n', &piece);) {
        add_to_line(pipes, piece);
        if (piece.data + piece.len < bytes + len)
            end_line(pipes);
    }
}

static void say_farewell(struct pipes *pipes)
{
    struct pollfd out = {STDOUT_FILENO, POLLOUT};

    VEC_EACH (call, pipes->calls) {
        refuse(pipes, (*call)->id, 503, "the server is shutting down");
        (*call)->pipes = NULL;
    }
    while (evbuffer_get_length(pipes->output) && !pipes->failure.message &&
           poll(&out, 1, LAST_WRITE_WAIT_MS) > 0)
        write_some(pipes);
}

static void pipes_release(struct pipes *pipes)
{
    VEC_EACH (each, pipes->subscriptions) {
        json_free(each->id);
        free(each->scope);
    }
    api_unlisten(pipes->source);
    event_free(pipes->readable);
    event_free(pipes->writable);
    evbuffer_free(pipes->output);
    buf_release(&pipes->input);
    error_release(&pipes->failure);
    json_free(pipes->asks);
    free(pipes->subscriptions.at);
    free(pipes->calls.at);
}

int pipes_serve(bool *stop, struct error *err)
{
    struct pipes pipes = {stop, .output = evbuffer_new(), .asks = json_object()};
    int flags = fcntl(STDOUT_FILENO, F_GETFL);

    pipes.readable =
        event_new(loop_base(), STDIN_FILENO, EV_READ | EV_PERSIST, on_readable, &pipes);
    pipes.writable = event_new(loop_base(), STDOUT_FILENO, EV_WRITE, on_writable, &pipes);
    pipes.source = api_listen(on_event, &pipes);
    fcntl(STDOUT_FILENO, F_SETFL, flags | O_NONBLOCK);
    event_add(pipes.readable, NULL);
    loop_run_until(stop);

    event_del(pipes.readable);
    api_shutdown();
    say_farewell(&pipes);
    fcntl(STDOUT_FILENO, F_SETFL, flags);
    int rc = pipes.failure.message ? error_set(err, "%s", pipes.failure.message) : 0;

    pipes_release(&pipes);
    return rc;
}
