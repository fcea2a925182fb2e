/* One timer serves in turn for the reply's head, for each gap between events, for the end of a
 * finished stream, and for the wait before a retry. */
#include "provider/stream.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/http.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/text.h"
#include "provider/chatgpt/chatgpt.h"
#include "provider/chatgpt/renewal.h"
#include "provider/failure.h"
#include "provider/reader.h"

enum {
    DEFAULT_RETRIES = 8,
    /* A model may think in silence for minutes; one on this machine may read its prompt for longer.
     */
    STALL_MS = 5 * 60 * 1000,
    LOCAL_STALL_MS = 30 * 60 * 1000,
    USAGE_WAIT_MS = 5000, /* for the counts that trail a finished reply */
    CLOSE_WAIT_MS = 200,  /* for the end of the HTTP reply, which lets its connection be reused */
    MAX_ERROR_BYTES = 256 * 1024,
};

struct stream {
    struct stream_events events;
    void *arg;
    struct model *model;
    const struct wire *wire;
    struct quirks quirks;
    char *url;
    json *headers, *tool_names;
    struct buf body;
    bool sent_files;
    int64_t timeout_ms, header_timeout_ms, chunk_timeout_ms; /* 0 is none */
    int max_retries, retries;
    char *refused_token; /* a ChatGPT token that got 401, which earns one more try */
    struct timer *timer;
    bool in_callback, cancelled;

    /* The present attempt; `http` is NULL between attempts. */
    struct http *http;
    int64_t started_ms;
    int status;
    json *reply_headers;
    struct buf error_body;
    struct reader reader;
    size_t events_reported;
};

static void send_attempt(struct stream *stream);

static void drop_attempt(struct stream *stream)
{
    http_cancel(stream->http);
    stream->http = NULL;
    stream->status = 0;
    stream->events_reported = 0;
    json_free(stream->reply_headers);
    stream->reply_headers = NULL;
    buf_release(&stream->error_body);
    reader_release(&stream->reader);
}

static void stream_free(struct stream *stream)
{
    drop_attempt(stream);
    renewal_leave(stream);
    free(stream->refused_token);
    timer_free(stream->timer);
    model_free(stream->model);
    free(stream->url);
    json_free(stream->headers);
    json_free(stream->tool_names);
    buf_release(&stream->body);
    free(stream);
}

static void set_deadline(struct stream *stream, int64_t after_ms)
{
    if (after_ms)
        timer_start(stream->timer, after_ms);
    else
        timer_stop(stream->timer);
}

static void finish(struct stream *stream, const struct failure *failure)
{
    struct reply *reply = &stream->reader.reply;
    const struct usage *usage = &reply->usage;

    if (!stream->reader.has_cost)
        reply->cost = model_cost(stream->model, usage);
    log_line(LOG_DEBUG,
             "%s/%s: ended after %" PRId64 " ms; tokens: %" PRId64 " in, %" PRId64
             " cached, %" PRId64 " out",
             stream->model->provider_id, stream->model->id, clock_steady_ms() - stream->started_ms,
             usage->input + usage->cache_write, usage->cache_read,
             usage->output + usage->reasoning);
    stream->in_callback = true;
    stream->events.end(stream->arg, reply, failure);
    stream_free(stream);
}

static void retry(struct stream *stream, const struct verdict *verdict)
{
    int attempt = ++stream->retries;
    int64_t wait_ms = verdict->wait_ms ? verdict->wait_ms : failure_backoff_ms(attempt);

    drop_attempt(stream);
    timer_start(stream->timer, wait_ms);
    stream->in_callback = true;
    if (stream->events.retry)
        stream->events.retry(stream->arg, attempt, verdict->failure.message, wait_ms);
    stream->in_callback = false;
    if (stream->cancelled)
        stream_free(stream);
}

/* Takes the verdict's message. */
static void fail(struct stream *stream, struct verdict verdict)
{
    int most = stream->max_retries;
    const char *request_id = json_str_or(stream->reply_headers, "request-id",
                                         json_str_or(stream->reply_headers, "x-request-id", "-"));

    if (verdict.few_retries)
        most = MIN_OF(most, FEW_RETRIES);
    log_line(LOG_WARN, "%s (attempt %d, request id %s)", verdict.failure.message,
             stream->retries + 1, request_id);
    if (verdict.failure.retryable && stream->retries < most && verdict.wait_ms <= MAX_WAIT_MS)
        retry(stream, &verdict);
    else
        finish(stream, &verdict.failure);
    free(verdict.failure.message);
}

static struct verdict judge(const struct stream *stream, int status, const json *body)
{
    return failure_judge(&(struct provider_error){stream->model->provider_id, status,
                                                  status ? stream->reply_headers : NULL, body,
                                                  stream->sent_files});
}

static struct verdict judge_status(const struct stream *stream)
{
    json *body = json_parse(buf_slice(&stream->error_body), NULL);

    if (!body)
        body = json_slice(buf_slice(&stream->error_body));
    struct verdict verdict = judge(stream, stream->status, body);
    json_free(body);
    if (stream->model->plan && stream->status == 401) {
        char *said = verdict.failure.message;

        verdict.failure.message = xasprintf("%s (run `%s auth login %s`)", said, identity()->name,
                                            stream->model->provider_id);
        free(said);
    }
    return verdict;
}

static struct verdict broken_off(const struct stream *stream, const char *cause, bool few_retries)
{
    char *text = xasprintf("%s: %s", stream->model->provider_id, cause);
    struct verdict verdict = {
        .failure = {.message = log_mask(text),
                    .retryable = http_may_recover(stream->http),
                    .unavailable = true},
        .few_retries = few_retries,
    };

    free(text);
    return verdict;
}

static void renew_and_resend(struct stream *stream)
{
    stream->refused_token = xstrdup(stream->model->key);
    drop_attempt(stream);
    timer_start(stream->timer, 0);
}

/* `cause` is why the attempt ended, should the reply turn out not to be whole. */
static void conclude(struct stream *stream, const char *cause, bool few_retries)
{
    struct reader *reader = &stream->reader;
    const struct reply *reply = &reader->reply;

    reader_close(reader);
    if (reader->complete && reply->finish == FINISH_LENGTH && !reply->blocks.len &&
        !reply->usage.output && !reply->usage.reasoning)
        reader_fail_with(reader, "context_length_exceeded", "the window has no room for an answer");
    if (stream->status == 401 && stream->model->plan == PLAN_CHATGPT && !stream->refused_token)
        renew_and_resend(stream);
    else if (stream->status >= 300)
        fail(stream, judge_status(stream));
    else if (reader->error)
        fail(stream, judge(stream, 0, reader->error));
    else if (!reader->complete)
        fail(stream, broken_off(stream, cause, few_retries));
    else
        finish(stream, NULL);
}

static void on_timer(void *arg)
{
    struct stream *stream = arg;

    if (!stream->http) {
        send_attempt(stream);
        return;
    }
    if (stream->reader.over) {
        conclude(stream, "the stream ended before the reply was whole", false);
        return;
    }
    bool headless = !stream->status;
    char *wait =
        failure_duration_text(headless ? stream->header_timeout_ms : stream->chunk_timeout_ms);
    char *cause =
        xasprintf("timed out after %s with no %s; the provider option %s sets this limit", wait,
                  headless ? "reply" : "output", headless ? "headerTimeout" : "chunkTimeout");

    conclude(stream, cause, true);
    free(cause);
    free(wait);
}

static void on_head(void *arg, int status, const json *headers)
{
    struct stream *stream = arg;

    stream->status = status;
    stream->reply_headers = json_copy(headers);
    set_deadline(stream, stream->chunk_timeout_ms);
}

static void on_data(void *arg, struct slice bytes)
{
    struct stream *stream = arg;

    if (stream->status >= 300) {
        if (stream->error_body.len < MAX_ERROR_BYTES)
            buf_add_slice(&stream->error_body, bytes);
    } else if (!stream->reader.over) {
        reader_feed(&stream->reader, bytes);
        if (stream->reader.over)
            set_deadline(stream, CLOSE_WAIT_MS);
    }
}

static void on_drained(void *arg)
{
    struct stream *stream = arg;
    const struct reader *reader = &stream->reader;
    bool advanced = reader->events != stream->events_reported;

    stream->events_reported = reader->events;
    if (!advanced)
        return;
    if (!reader->over)
        set_deadline(stream, reader->complete ? USAGE_WAIT_MS : stream->chunk_timeout_ms);
    stream->in_callback = true;
    if (stream->events.progress && reader->reply.blocks.len)
        stream->events.progress(stream->arg, &reader->reply);
    stream->in_callback = false;
    if (stream->cancelled)
        stream_free(stream);
}

static void on_end(void *arg, const char *failure)
{
    struct stream *stream = arg;
    /* A server on this machine that is not running will hardly start by itself. */
    bool absent = !stream->status && http_is_loopback(stream->url);
    bool overdue =
        stream->timeout_ms && clock_steady_ms() - stream->started_ms >= stream->timeout_ms - 1;

    if (overdue)
        failure = "timed out; the provider option timeout sets this limit";
    conclude(stream, failure ? failure : "the stream ended before the reply was whole",
             absent || overdue);
}

static void post(struct stream *stream)
{
    static const struct http_events events = {on_head, on_data, on_drained, on_end};
    struct http_spec spec = {.method = "POST",
                             .url = stream->url,
                             .headers = stream->headers,
                             .body = buf_slice(&stream->body),
                             .timeout_ms = (int)stream->timeout_ms};
    /* A password may stand before an "@" and a key in the query. */
    struct slice shown = {stream->url, strcspn(stream->url, "?")};
    const char *at = slice_find(shown, slice_of("@"));

    if (at)
        shown = slice_part(shown, at + 1 - shown.data, shown.len);
    log_line(LOG_DEBUG, "%s/%s: POST %.*s, %zu bytes", stream->model->provider_id,
             stream->model->id, SLICE_ARGS(shown), stream->body.len);
    reader_init(&stream->reader, stream->wire, stream->quirks);
    stream->reader.names = stream->tool_names;
    stream->started_ms = clock_steady_ms();
    stream->http = http_start(&spec, &events, stream);
    set_deadline(stream, stream->header_timeout_ms);
}

static void on_credential(void *arg, const json *credential, const struct failure *failure)
{
    struct stream *stream = arg;

    if (failure) {
        struct verdict verdict = {*failure, .few_retries = true};

        verdict.failure.message = xstrdup(failure->message);
        fail(stream, verdict);
        return;
    }
    str_set(&stream->model->key, json_str(credential, "access"));
    chatgpt_authorize(stream->headers, credential);
    post(stream);
}

/* A turn may outlast a ChatGPT token, so each attempt takes the present one. */
static void send_attempt(struct stream *stream)
{
    if (stream->model->plan != PLAN_CHATGPT) {
        post(stream);
        return;
    }
    json *credential = renewal_current(stream->refused_token);

    if (credential)
        on_credential(stream, credential, NULL);
    else
        renewal_wait(stream->model->login, stream->refused_token, on_credential, stream);
    json_free(credential);
}

/* `false` turns a limit off. */
static int64_t limit_option(const json *options, const char *name, int64_t otherwise)
{
    int64_t limit = json_bool(options, name, true) ? json_int(options, name, otherwise) : 0;

    return MIN_OF(MAX_OF(limit, 0), INT32_MAX);
}

static void read_limits(struct stream *stream, const struct model *model)
{
    int64_t stall_ms = model->is_local ? LOCAL_STALL_MS : STALL_MS;

    stream->timeout_ms = limit_option(model->options, "timeout", 0);
    stream->header_timeout_ms = limit_option(model->options, "headerTimeout", stall_ms);
    stream->chunk_timeout_ms = limit_option(model->options, "chunkTimeout", stall_ms);
    stream->max_retries = (int)limit_option(model->options, "maxRetries", DEFAULT_RETRIES);
}

static json *renamed_tools(const json *tools)
{
    json *names = json_object();

    JSON_EACH (tool, tools) {
        json *sent = wire_tool_name(json_str(tool, "name"));

        if (!json_is(tool, "name", json_str(sent, NULL)))
            json_set_str(names, json_str(sent, NULL), json_str(tool, "name"));
        json_free(sent);
    }
    return names;
}

struct stream *stream_start(const struct request *request, bool retries,
                            const struct stream_events *events, void *arg)
{
    struct stream *stream = xmalloc(sizeof(*stream));
    struct encoder encoder;

    encoder_init(&encoder, request);
    *stream = (struct stream){.events = *events,
                              .arg = arg,
                              .model = model_copy(request->model),
                              .wire = encoder.wire,
                              .quirks = encoder.quirks,
                              .tool_names = renamed_tools(request->tools),
                              .sent_files = encoder_sends_files(&encoder),
                              .timer = timer_new(on_timer, stream)};
    stream->url = encoder_address(&encoder, &stream->headers);
    encoder_write_body(&encoder, &stream->body);
    encoder_release(&encoder);
    read_limits(stream, request->model);
    if (!retries)
        stream->max_retries = 0;
    send_attempt(stream);
    return stream;
}

void stream_cancel(struct stream *stream)
{
    if (!stream)
        return;
    stream->cancelled = true;
    if (!stream->in_callback)
        stream_free(stream);
}

struct stream *stream_ask(const struct model *model, const char *session_id, const char *system,
                          char *question, const struct stream_events *events, void *arg)
{
    struct message message = {0}, *messages[] = {&message};

    VEC_PUSH(message.blocks)->text = question;
    struct stream *stream =
        stream_start(&(struct request){.model = model,
                                       .variant = json_key(json_first(model->variants)),
                                       .session_id = session_id,
                                       .system = system,
                                       .messages = messages,
                                       .message_count = 1},
                     false, events, arg);

    message_release(&message);
    return stream;
}
