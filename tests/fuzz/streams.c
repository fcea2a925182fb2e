/* What arrives in pieces must read the same however it is cut. */
#include "base/jsonrpc.h"
#include "base/text.h"
#include "fuzz.h"
#include "provider/reader.h"

/* Reads `input` in pieces of `step` bytes, and appends an account of the result. */
typedef void read_fn(struct buf *log, struct slice input, size_t step, const void *arg);

static void check_cuts(read_fn *read, struct slice input, const void *arg)
{
    struct buf whole = {0}, cut = {0};

    read(&whole, input, SIZE_MAX, arg);
    read(&cut, input, fuzz_step(input), arg);
    CHECK(slice_equal(buf_slice(&whole), buf_slice(&cut)));
    buf_release(&whole);
    buf_release(&cut);
}

static void log_event(void *log, const struct sse_event *event)
{
    json_write_string(log, event->name);
    json_write_string(log, event->data);
}

static void read_sse(struct buf *log, struct slice input, size_t step, const void *arg)
{
    struct sse sse = {0};

    (void)arg;
    for (struct slice piece = {0}; fuzz_piece(&input, step, &piece);)
        CHECK(sse_feed(&sse, piece, log_event, log, NULL) == 0);
    sse_finish(&sse, log_event, log);
    buf_printf(log, "%s %lld", buf_str(&sse.last_id), (long long)sse.retry_ms);
    sse_release(&sse);
}

void fuzz_sse(struct slice input)
{
    check_cuts(read_sse, input, NULL);
}

static void read_reply(struct buf *log, struct slice input, size_t step, const void *wire)
{
    struct reader reader;
    const struct usage *usage = &reader.reply.usage;

    reader_init(&reader, wire, (struct quirks){.server = input.len % (SERVER_ZAI + 1)});
    for (struct slice piece = {0}; fuzz_piece(&input, step, &piece);)
        reader_feed(&reader, piece);
    reader_close(&reader);
    VEC_EACH (block, reader.reply.blocks) {
        CHECK(block->type != BLOCK_CALL || (!str_blank(block->call_id) && !str_blank(block->name)));
        json_write_string(log, buf_slice(&block->text));
        json_write(log, block->replay);
    }
    CHECK(usage->input >= 0 && usage->output >= 0 && usage->reasoning >= 0);
    CHECK(usage->cache_read >= 0 && usage->cache_write >= 0);
    buf_printf(log, "%d %d %d", reader.complete, reader.reply.finish, reader.error != NULL);
    reader_release(&reader);
}

void fuzz_anthropic(struct slice input)
{
    check_cuts(read_reply, input, &wire_anthropic);
}

void fuzz_chat(struct slice input)
{
    check_cuts(read_reply, input, &wire_chat);
}

void fuzz_gemini(struct slice input)
{
    check_cuts(read_reply, input, &wire_gemini);
}

void fuzz_responses(struct slice input)
{
    check_cuts(read_reply, input, &wire_responses);
}

struct peer {
    struct jsonrpc *rpc;
    struct buf *log;
    int answers;
};

static void on_send(void *arg, struct slice bytes)
{
    CHECK(utf8_valid(bytes));
    buf_add_slice(((struct peer *)arg)->log, bytes);
}

static void on_request(void *arg, const json *id, const char *method, const json *params)
{
    struct peer *peer = arg;

    buf_add_str(peer->log, method);
    if (id)
        jsonrpc_reply(peer->rpc, id, json_copy(params));
}

static void on_skipped(void *arg, const json *id, int code, const char *why)
{
    jsonrpc_refuse(((struct peer *)arg)->rpc, id, code, why);
}

static void on_answer(void *arg, const json *result, const json *error)
{
    struct peer *peer = arg;

    peer->answers++;
    json_write(peer->log, error ? error : result);
}

static void read_rpc(struct buf *log, struct slice input, size_t step, const void *framing)
{
    static const struct jsonrpc_events events = {on_send, on_request, on_skipped};
    struct peer peer = {.log = log};
    bool failed = false;

    peer.rpc = jsonrpc_new(*(const enum jsonrpc_framing *)framing, 200, &events, &peer);
    jsonrpc_call(peer.rpc, "first", NULL, on_answer, &peer);
    jsonrpc_call(peer.rpc, "second", NULL, on_answer, &peer);
    for (struct slice piece = {0}; fuzz_piece(&input, step, &piece);)
        failed = failed || jsonrpc_feed(peer.rpc, piece, NULL) < 0;
    CHECK(peer.answers <= 2);
    jsonrpc_free(peer.rpc);
}

void fuzz_jsonrpc(struct slice input)
{
    check_cuts(read_rpc, input, &(enum jsonrpc_framing){JSONRPC_LINES});
    check_cuts(read_rpc, input, &(enum jsonrpc_framing){JSONRPC_HEADERS});
}
