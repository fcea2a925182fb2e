#include "provider/anthropic/events.h"

#include "base/text.h"

/* Each report overrides only the counts that it has. */
static void read_usage(struct reader *reader, const json *counts)
{
    const struct usage *old = &reader->reply.usage;
    struct usage totals = {
        .cache_read = json_int(counts, "cache_read_input_tokens", old->cache_read),
        .cache_write = json_int(counts, "cache_creation_input_tokens", old->cache_write),
        .output = json_int(counts, "output_tokens", old->output + old->reasoning),
        .reasoning = json_int(counts, "output_tokens_details.thinking_tokens", old->reasoning),
    };

    totals.input =
        json_int(counts, "input_tokens", old->input) + totals.cache_read + totals.cache_write;
    reader_set_totals(reader, totals);
}

static void add_signature(struct reply_block *block, const char *piece)
{
    if (str_blank(piece))
        return;
    char *whole = xasprintf("%s%s", json_str_or(block->replay, "anthropic.signature", ""), piece);
    reader_set_replay(block, "anthropic", "signature", json_string(whole));
    free(whole);
}

static void start_block(struct reader *reader, int64_t index, const json *start)
{
    struct reply_block *block;

    if (json_is(start, "type", "text")) {
        block = reader_add(reader, BLOCK_TEXT);
        buf_add_str(&block->text, json_str(start, "text"));
    } else if (json_is(start, "type", "thinking")) {
        block = reader_add(reader, BLOCK_REASONING);
        buf_add_str(&block->text, json_str(start, "thinking"));
        add_signature(block, json_str(start, "signature"));
    } else if (json_is(start, "type", "redacted_thinking")) {
        block = reader_add(reader, BLOCK_REASONING);
        reader_set_replay(block, "anthropic", "redactedData", json_string(json_str(start, "data")));
    } else if (json_is(start, "type", "tool_use")) {
        block = reader_add_call(reader, json_str(start, "id"), json_str(start, "name"));
        if (json_first(json_get(start, "input")))
            json_write(&block->text, json_get(start, "input"));
    } else {
        return;
    }
    reader_key_last(reader, index);
}

static void add_delta(struct reply_block *block, const json *delta)
{
    static const char *const fields[] = {
        [BLOCK_TEXT] = "text", [BLOCK_REASONING] = "thinking", [BLOCK_CALL] = "partial_json"};

    if (!block || block->closed)
        return;
    buf_add_str(&block->text, json_str(delta, fields[block->type]));
    if (block->type == BLOCK_REASONING)
        add_signature(block, json_str(delta, "signature"));
}

static void stop_block(struct reader *reader, struct reply_block *block)
{
    if (!block)
        return;
    /* Other makers' models sign nothing, and still want their thinking back. */
    if (block->type == BLOCK_REASONING && !block->replay && !reader->quirks.claude)
        reader_set_replay(block, "anthropic", "signature", json_string(""));
    /* A call with no arguments yet gets its "{}" once the reply is known to be whole. */
    block->closed = block->type != BLOCK_CALL || block->text.len;
}

static void read_stop_reason(struct reader *reader, const char *reason)
{
    enum finish *finish = &reader->reply.finish;

    if (!reason)
        return;
    if (str_is(reason, "model_context_window_exceeded"))
        reader_fail_with(reader, reason, "the reply reached the end of the context window");
    else if (str_is(reason, "end_turn") || str_is(reason, "stop_sequence"))
        *finish = FINISH_STOP;
    else if (str_is(reason, "tool_use"))
        *finish = FINISH_CALLS;
    else if (str_is(reason, "max_tokens"))
        *finish = FINISH_LENGTH;
    else
        *finish = str_is(reason, "refusal") ? FINISH_FILTERED : FINISH_OTHER;
}

void anthropic_read(struct reader *reader, const json *event)
{
    const char *type = json_str(event, "type");
    int64_t index = json_int(event, "index", 0);

    if (str_is(type, "content_block_delta")) {
        add_delta(reader_find(reader, index), json_get(event, "delta"));
    } else if (str_is(type, "content_block_start")) {
        start_block(reader, index, json_get(event, "content_block"));
    } else if (str_is(type, "content_block_stop")) {
        stop_block(reader, reader_find(reader, index));
    } else if (str_is(type, "message_start")) {
        read_usage(reader, json_at(event, "message.usage"));
    } else if (str_is(type, "message_delta")) {
        read_usage(reader, json_get(event, "usage"));
        read_stop_reason(reader, json_str(event, "delta.stop_reason"));
    } else if (str_is(type, "message_stop")) {
        reader->complete = reader->over = true;
    }
}
