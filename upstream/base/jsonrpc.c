#include "base/jsonrpc.h"

#include <strings.h>

#include "base/text.h"

enum { MAX_HEADER_BYTES = 8192 };

struct pending {
    int64_t id;
    jsonrpc_fn done;
    void *arg;
};

struct jsonrpc {
    enum jsonrpc_framing framing;
    size_t max_bytes;
    const struct jsonrpc_events *events;
    void *arg;
    int64_t last_id;
    VEC(struct pending) calls; /* oldest first */

    struct buf input;  /* of the present message or header line */
    bool too_long;     /* the rest of the present message is being dropped */
    int64_t announced; /* by the headers so far, or -1 */
    size_t body_left;
};

struct jsonrpc *jsonrpc_new(enum jsonrpc_framing framing, size_t max_message_bytes,
                            const struct jsonrpc_events *events, void *arg)
{
    struct jsonrpc *rpc = xmalloc(sizeof(*rpc));

    *rpc = (struct jsonrpc){framing, max_message_bytes, events, arg, .announced = -1};
    return rpc;
}

void jsonrpc_free(struct jsonrpc *rpc)
{
    if (!rpc)
        return;
    buf_release(&rpc->input);
    free(rpc->calls.at);
    free(rpc);
}

static void send_message(struct jsonrpc *rpc, json *message)
{
    struct buf text = {0};

    json_write(&text, message);
    json_free(message);
    if (rpc->framing == JSONRPC_HEADERS) {
        char *header = xasprintf("Content-Length: %zu\r\n\r\n", text.len);

        buf_splice(&text, 0, 0, slice_of(header));
        free(header);
    } else {
        buf_add_char(&text, '\n');
    }
    rpc->events->send(rpc->arg, buf_slice(&text));
    buf_release(&text);
}

int64_t jsonrpc_call(struct jsonrpc *rpc, const char *method, json *params, jsonrpc_fn done,
                     void *arg)
{
    int64_t id = ++rpc->last_id;

    *VEC_PUSH(rpc->calls) = (struct pending){id, done, arg};
    send_message(rpc, json_build("{jsonrpc:'2.0', id:I, method:s, params:o}", id, method, params));
    return id;
}

void jsonrpc_notify(struct jsonrpc *rpc, const char *method, json *params)
{
    send_message(rpc, json_build("{jsonrpc:'2.0', method:s, params:o}", method, params));
}

void jsonrpc_reply(struct jsonrpc *rpc, const json *id, json *result)
{
    send_message(rpc,
                 json_build("{jsonrpc:'2.0', id:c, result:o}", id, result ? result : json_null()));
}

void jsonrpc_refuse(struct jsonrpc *rpc, const json *id, int code, const char *message)
{
    send_message(rpc, json_build("{jsonrpc:'2.0', id:o, error:{code:i, message:s}}",
                                 id ? json_copy(id) : json_null(), code, message));
}

static struct pending take_call(struct jsonrpc *rpc, int64_t id)
{
    for (size_t i = 0; i < rpc->calls.len; i++) {
        struct pending call = rpc->calls.at[i];

        if (call.id == id) {
            VEC_REMOVE(rpc->calls, i);
            return call;
        }
    }
    return (struct pending){0};
}

void jsonrpc_forget(struct jsonrpc *rpc, int64_t id)
{
    take_call(rpc, id);
}

static void end_call(struct jsonrpc *rpc, int64_t id, const json *result, const json *error)
{
    struct pending call = take_call(rpc, id);

    if (call.done)
        call.done(call.arg, error ? NULL : result, error);
}

/* json_get would not tell a null result from none. */
static bool is_reply(const json *message)
{
    JSON_EACH (member, message)
        if (str_is(json_key(member), "result") || str_is(json_key(member), "error"))
            return true;
    return false;
}

static void take_message(struct jsonrpc *rpc, const json *message)
{
    const json *id = json_get(message, "id");
    const char *method = json_str(message, "method");
    bool good_id = json_kind(id) & (JSON_NUMBER | JSON_STRING);

    if (method && (good_id || !id))
        rpc->events->request(rpc->arg, id, method, json_get(message, "params"));
    else if (!method && is_reply(message))
        end_call(rpc, json_int(id, NULL, 0), json_get(message, "result"),
                 json_get(message, "error"));
    else
        rpc->events->skipped(rpc->arg, good_id ? id : NULL, JSONRPC_INVALID_REQUEST,
                             "the message is neither a request nor a reply");
}

void jsonrpc_receive(struct jsonrpc *rpc, struct slice text)
{
    struct error err = {0};
    json *message = json_parse(text, &err);

    if (!message) {
        rpc->events->skipped(rpc->arg, NULL, JSONRPC_PARSE_ERROR, err.message);
    } else if (json_kind(message) == JSON_ARRAY && json_first(message)) {
        JSON_EACH (each, message)
            take_message(rpc, each);
    } else {
        take_message(rpc, message);
    }
    json_free(message);
    error_release(&err);
}

static void drop_message(struct jsonrpc *rpc)
{
    char *why = xasprintf("the message is longer than %zu bytes", rpc->max_bytes);

    buf_release(&rpc->input);
    rpc->too_long = true;
    rpc->events->skipped(rpc->arg, NULL, JSONRPC_INVALID_REQUEST, why);
    free(why);
}

static void add_to_message(struct jsonrpc *rpc, struct slice piece)
{
    if (!rpc->too_long && rpc->input.len + piece.len > rpc->max_bytes)
        drop_message(rpc);
    if (!rpc->too_long)
        buf_add_slice(&rpc->input, piece);
}

static void end_message(struct jsonrpc *rpc)
{
    if (slice_trim(buf_slice(&rpc->input)).len)
        jsonrpc_receive(rpc, buf_slice(&rpc->input));
    buf_release(&rpc->input);
    rpc->too_long = false;
}

static int end_header(struct jsonrpc *rpc, struct error *err)
{
    static const char name[] = "Content-Length:";
    struct slice line = slice_trim(buf_slice(&rpc->input));
    int rc = 0;

    if (line.len && strncasecmp(line.data, name, strlen(name)) == 0) {
        char *value = slice_dup(slice_trim(slice_part(line, strlen(name), SIZE_MAX)));

        if (!str_to_int(value, &rpc->announced) || rpc->announced < 0)
            rc = error_set(err, "\"%s\" is not a Content-Length", value);
        free(value);
    } else if (!line.len && rpc->announced >= 0) {
        rpc->body_left = (size_t)rpc->announced;
        rpc->announced = -1;
        if (rpc->body_left > rpc->max_bytes)
            drop_message(rpc);
    }
    buf_release(&rpc->input);
    return rc;
}

int jsonrpc_feed(struct jsonrpc *rpc, struct slice input, struct error *err)
{
    while (input.len) {
        struct slice piece = slice_part(input, 0, rpc->body_left);

        if (piece.len) {
            input = slice_part(input, piece.len, SIZE_MAX);
            rpc->body_left -= piece.len;
            add_to_message(rpc, piece);
            if (!rpc->body_left)
                end_message(rpc);
            continue;
        }
        size_t len = input.len;

        slice_split(&input, '\n', &piece);
        if (rpc->framing == JSONRPC_LINES) {
            add_to_message(rpc, piece);
            if (piece.len < len)
                end_message(rpc);
            continue;
        }
        if (rpc->input.len + piece.len > MAX_HEADER_BYTES)
            return error_set(err, "a header is longer than %d bytes", MAX_HEADER_BYTES);
        buf_add_slice(&rpc->input, piece);
        if (piece.len < len && end_header(rpc, err) < 0)
            return -1;
    }
    return 0;
}
