/* Items are known by their output_index, since some servers change an item's id with each event.
 * Deltas only give an early view: the finished item has the last word. */
#include "provider/responses/events.h"

#include "base/text.h"

static struct reply_block *add_item(struct reader *reader, int64_t index, const json *item)
{
    struct reply_block *block;

    if (json_is(item, "type", "message"))
        block = reader_add(reader, BLOCK_TEXT);
    else if (json_is(item, "type", "reasoning"))
        block = reader_add(reader, BLOCK_REASONING);
    else if (json_is(item, "type", "function_call") && !str_blank(json_str(item, "name")))
        block = reader_add_call(reader, json_str(item, "call_id"), json_str(item, "name"));
    else
        return NULL;
    reader_key_last(reader, index);
    return block;
}

static void join_texts(struct buf *out, const json *parts, const char *separator)
{
    JSON_EACH (part, parts) {
        if (out->len)
            buf_add_str(out, separator);
        buf_add_str(out, json_str_or(part, "text", json_str(part, "refusal")));
    }
}

static void note_replay(struct reply_block *block, const json *item)
{
    const char *encrypted = json_str(item, "encrypted_content");

    reader_set_replay(block, "openai", "phase", json_string(json_str(item, "phase")));
    if (block->type != BLOCK_REASONING)
        return;
    if (!str_blank(encrypted))
        reader_set_replay(block, "openai", "reasoningEncryptedContent", json_string(encrypted));
    else if (json_first(json_get(item, "content")))
        reader_set_replay(block, "openai", "reasoningText", json_boolean(true));
}

static void finish_item(struct reader *reader, int64_t index, const json *item)
{
    struct reply_block *block = reader_find(reader, index);
    struct buf whole = {0};

    if (!block || block->closed)
        block = add_item(reader, index, item);
    if (!block)
        return;
    buf_add_str(&whole, json_str(item, "arguments"));
    join_texts(&whole, json_get(item, "summary"), "\n\n");
    if (!whole.len)
        join_texts(&whole, json_get(item, "content"), "");
    /* Text that has been shown can only grow. */
    if (block->type == BLOCK_CALL && whole.len)
        buf_set_len(&block->text, 0);
    if (str_starts(buf_str(&whole), buf_str(&block->text)))
        buf_add_str(&block->text, buf_str(&whole) + block->text.len);
    block->closed = block->type != BLOCK_CALL || block->text.len;
    note_replay(block, item);
    buf_release(&whole);
}

static void add_delta(struct reader *reader, int64_t index, enum block_type type, const char *text)
{
    struct reply_block *block = reader_find(reader, index);

    if (!block && type != BLOCK_CALL) {
        block = reader_add(reader, type);
        reader_key_last(reader, index);
    }
    if (block && block->type == type && !block->closed)
        buf_add_str(&block->text, text);
}

static void read_usage(struct reader *reader, const json *counts)
{
    reader_set_totals(
        reader, (struct usage){
                    .input = json_int(counts, "input_tokens", 0),
                    .cache_read = json_int(counts, "input_tokens_details.cached_tokens", 0),
                    .cache_write = json_int(counts, "input_tokens_details.cache_write_tokens", 0),
                    .output = json_int(counts, "output_tokens", 0),
                    .reasoning = json_int(counts, "output_tokens_details.reasoning_tokens", 0),
                });
}

static void read_end(struct reader *reader, const json *response, bool failed)
{
    const char *reason = json_str(response, "incomplete_details.reason");
    enum finish *finish = &reader->reply.finish;
    int64_t index = 0;

    read_usage(reader, json_get(response, "usage"));
    if (failed || json_get(response, "error")) {
        reader_fail(reader, json_get(response, "error"));
        return;
    }
    if (!reader->reply.blocks.len)
        JSON_EACH (item, json_get(response, "output"))
            finish_item(reader, index++, item);
    VEC_EACH (block, reader->reply.blocks)
        if (block->type == BLOCK_CALL)
            *finish = FINISH_CALLS;
    if (str_is(reason, "content_filter"))
        *finish = FINISH_FILTERED;
    else if (!str_blank(reason) || json_is(response, "status", "incomplete"))
        *finish = FINISH_LENGTH;
    reader->complete = reader->over = true;
}

void responses_read(struct reader *reader, const json *event)
{
    const char *type = json_str(event, "type"), *delta = json_str(event, "delta");
    int64_t index = json_int(event, "output_index", 0);

    if (!str_starts(type, "response."))
        return;
    type += strlen("response.");
    if (str_is(type, "output_text.delta") || str_is(type, "refusal.delta"))
        add_delta(reader, index, BLOCK_TEXT, delta);
    else if (str_is(type, "reasoning_summary_text.delta") || str_is(type, "reasoning_text.delta"))
        add_delta(reader, index, BLOCK_REASONING, delta);
    else if (str_is(type, "function_call_arguments.delta"))
        add_delta(reader, index, BLOCK_CALL, delta);
    else if (str_is(type, "reasoning_summary_part.added") && json_int(event, "summary_index", 0))
        add_delta(reader, index, BLOCK_REASONING, "\n\n");
    else if (str_is(type, "output_item.added"))
        add_item(reader, index, json_get(event, "item"));
    else if (str_is(type, "output_item.done"))
        finish_item(reader, index, json_get(event, "item"));
    else if (str_is(type, "completed") || str_is(type, "incomplete") || str_is(type, "failed"))
        read_end(reader, json_get(event, "response"), str_is(type, "failed"));
}
