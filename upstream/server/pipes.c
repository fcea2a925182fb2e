#include "server/pipes.h"

#include <unistd.h>

#include "api/events.h"
#include "api/route.h"
#include "base/channel.h"
#include "base/loop.h"
#include "base/text.h"
#include "server/envelope.h"
#include "server/target.h"

enum { LAST_WRITE_WAIT_MS = 5000 };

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
    struct channel *channel;
    struct buf input;
    bool skipping; /* the rest of a line that is too long */
    bool input_ended;
    VEC(struct call *) calls;
    VEC(struct subscription) subscriptions;
    struct api_listener *source;
    json *asks; /* the open questions and permission requests, by id */
};

/* Takes `line`. */
static void send_line(struct pipes *pipes, json *line)
{
    struct buf text = {0};

    json_write(&text, line);
    buf_add_char(&text, '\n');
    channel_write(pipes->channel, buf_slice(&text));
    buf_release(&text);
    json_free(line);
}

/* With the input at its end, nobody is left to answer an ask. */
static void stop_if_finished(void *arg)
{
    struct pipes *pipes = arg;

    if (pipes->input_ended && (!pipes->calls.len || json_first(pipes->asks)) &&
        channel_is_drained(pipes->channel))
        *pipes->stop = true;
}

static void on_broken(void *arg, const char *why)
{
    struct pipes *pipes = arg;

    error_fill(&pipes->failure, ERROR_FAILED, "cannot write to stdout: %s", why);
    *pipes->stop = true;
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

static void on_input(void *arg, struct slice bytes)
{
    struct pipes *pipes = arg;

    if (!bytes.len) {
        end_line(pipes);
        pipes->input_ended = true;
        stop_if_finished(pipes);
        return;
    }
    for (struct slice rest = bytes, piece; slice_split(&rest, '\n', &piece);) {
        add_to_line(pipes, piece);
        if (piece.data + piece.len < bytes.data + bytes.len)
            end_line(pipes);
    }
}

static void say_farewell(struct pipes *pipes)
{
    VEC_EACH (call, pipes->calls) {
        refuse(pipes, (*call)->id, 503, "the server is shutting down");
        (*call)->pipes = NULL;
    }
    channel_flush(pipes->channel, LAST_WRITE_WAIT_MS);
}

static void pipes_release(struct pipes *pipes)
{
    VEC_EACH (each, pipes->subscriptions) {
        json_free(each->id);
        free(each->scope);
    }
    api_unlisten(pipes->source);
    channel_free(pipes->channel);
    buf_release(&pipes->input);
    error_release(&pipes->failure);
    json_free(pipes->asks);
    free(pipes->subscriptions.at);
    free(pipes->calls.at);
}

int pipes_serve(bool *stop, struct error *err)
{
    static const struct channel_events events = {on_input, stop_if_finished, on_broken};
    struct pipes pipes = {stop, .asks = json_object()};

    pipes.channel = channel_new(STDIN_FILENO, STDOUT_FILENO, &events, &pipes);
    pipes.source = api_listen(on_event, &pipes);
    loop_run_until(stop);

    channel_stop_reading(pipes.channel);
    api_shutdown();
    say_farewell(&pipes);
    int rc = pipes.failure.message ? error_set(err, "%s", pipes.failure.message) : 0;

    pipes_release(&pipes);
    return rc;
}
