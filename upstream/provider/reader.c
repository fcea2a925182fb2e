#include "provider/reader.h"

#include "base/codec.h"
#include "base/text.h"

enum { MAX_BLOCKS = 4096, MAX_STREAM_BYTES = 256 << 20 };

void reader_init(struct reader *reader, const struct wire *wire, struct quirks quirks)
{
    *reader = (struct reader){.wire = wire, .quirks = quirks};
    reader->state = xcalloc(1, MAX_OF(wire->state_size, 1));
}

static void on_event(void *arg, const struct sse_event *event)
{
    struct reader *reader = arg;
    struct slice data = slice_trim(event->data);

    if (reader->over || !data.len)
        return;
    reader->stray_len = reader->sse.stray.len;

    if (data.data[0] != '{') {
        if (slice_is(event->name, "error")) {
            reader->error = json_build("{message:S}", data);
            reader->over = true;
        } else if (slice_is(data, "[DONE]")) {
            /* Only chat ends in this; other protocols have a last event of their own. */
            reader->complete |= reader->wire == &wire_chat && reader->events;
            reader->over = true;
        }
        return;
    }
    const json *value = json_scan(&reader->scanner, data);
    const char *type = json_str(value, "type");

    if (!value && !reader->closing)
        reader_fail_with(reader, "server_error", "the stream holds an event that is not JSON");
    if (!value || str_is(type, "ping") || str_is(type, "keepalive"))
        return;
    reader->events++;
    if (!slice_is(event->name, "error"))
        reader->wire->read(reader, value);
    if (json_get(value, "error") || str_is(type, "error") || slice_is(event->name, "error"))
        reader_fail(reader, value);
    if (reader->reply.blocks.len > MAX_BLOCKS)
        reader_fail_with(reader, "invalid_stream", "the reply has more than 4096 parts");
}

void reader_feed(struct reader *reader, struct slice bytes)
{
    struct error err = {0};

    if (reader->over)
        return;
    reader->bytes += bytes.len;
    if (reader->bytes > MAX_STREAM_BYTES)
        reader_fail_with(reader, "invalid_stream", "the stream is longer than 256 MB");
    else if (sse_feed(&reader->sse, bytes, on_event, reader, &err) < 0 && !reader->over)
        reader_fail_with(reader, "invalid_stream", err.message);
    error_release(&err);
}

/* Some servers answer 200 and then send an error, or a web page, with no framing. */
static void read_stray_lines(struct reader *reader)
{
    json *value = json_parse(buf_slice(&reader->sse.stray), NULL);
    const json *first = json_kind(value) == JSON_ARRAY ? json_first(value) : value;

    if (json_get(first, "error") || json_get(first, "message") || json_get(first, "detail")) {
        reader_fail(reader, first);
    } else if (!reader->events) {
        char *start = text_one_line(buf_str(&reader->sse.stray), 200);
        char *message = xasprintf("the reply is not an event stream; check the provider's baseURL "
                                  "and npm. It begins: %s",
                                  start);

        reader_fail_with(reader, "invalid_stream", message);
        free(message);
        free(start);
    }
    json_free(value);
}

void reader_close(struct reader *reader)
{
    if (reader->closing)
        return;
    reader->closing = true;
    sse_finish(&reader->sse, on_event, reader);
    /* How much is read past the end depends on how the stream was cut, so none of it counts. */
    if (reader->over)
        buf_set_len(&reader->sse.stray, reader->stray_len);

    if (reader->wire->close)
        reader->wire->close(reader);
    /* A stream cut inside its first field name leaves a few stray bytes too. */
    if (!reader->complete && reader->sse.stray.len > strlen("event\n"))
        read_stray_lines(reader);
    VEC_EACH (block, reader->reply.blocks) {
        if (block->type == BLOCK_CALL && !block->text.len && reader->complete &&
            reader->reply.finish != FINISH_LENGTH)
            buf_add_str(&block->text, "{}");
        block->closed = true;
    }
}

void reader_release(struct reader *reader)
{
    if (!reader->wire)
        return;
    reader_close(reader);
    VEC_EACH (block, reader->reply.blocks) {
        buf_release(&block->text);
        json_free(block->replay);
        free(block->call_id);
        free(block->name);
    }
    free(reader->reply.blocks.at);
    json_free(reader->error);
    free(reader->state);
    sse_release(&reader->sse);
    json_scanner_release(&reader->scanner);
    free(reader->keys.at);
    *reader = (struct reader){0};
}

static struct reply_block *last_block(struct reader *reader)
{
    size_t len = reader->reply.blocks.len;

    return len ? &reader->reply.blocks.at[len - 1] : NULL;
}

struct reply_block *reader_add(struct reader *reader, enum block_type type)
{
    struct reply_block *last = last_block(reader);
    bool keyed = reader->keys.len > 0;

    /* Where blocks have no numbers, only calls are taken up again later. */
    if (last && last->type != BLOCK_CALL && !keyed)
        last->closed = true;
    struct reply_block *block = VEC_PUSH(reader->reply.blocks);
    block->type = type;
    return block;
}

struct reply_block *reader_add_call(struct reader *reader, const char *id, const char *name)
{
    bool usable = !str_blank(id);
    struct buf own_id = {0};

    VEC_EACH (block, reader->reply.blocks)
        usable = usable && !str_is(block->call_id, id);
    buf_add_str(&own_id, usable ? id : "call_");
    if (!usable)
        random_word(&own_id, 16);

    struct reply_block *call = reader_add(reader, BLOCK_CALL);
    name = str_blank(name) ? "unnamed" : name;
    call->call_id = buf_detach(&own_id);
    call->name = xstrdup(json_str_or(json_get(reader->names, name), NULL, name));
    return call;
}

struct reply_block *reader_open(struct reader *reader, enum block_type type)
{
    struct reply_block *last = last_block(reader);

    return last && last->type == type && !last->closed ? last : reader_add(reader, type);
}

void reader_append(struct reader *reader, enum block_type type, const char *text)
{
    if (text && *text)
        buf_add_str(&reader_open(reader, type)->text, text);
}

void reader_key_last(struct reader *reader, int64_t key)
{
    *VEC_PUSH(reader->keys) = (struct reader_key){key, reader->reply.blocks.len - 1};
}

struct reply_block *reader_find(struct reader *reader, int64_t key)
{
    for (size_t i = reader->keys.len; i--;)
        if (reader->keys.at[i].key == key)
            return &reader->reply.blocks.at[reader->keys.at[i].block];
    return NULL;
}

void reader_set_replay(struct reply_block *block, const char *provider, const char *key,
                       json *value)
{
    if (!value)
        return;
    if (!block->replay)
        block->replay = json_object();
    json_set(json_ensure(block->replay, provider), key, value);
}

void reader_set_totals(struct reader *reader, struct usage totals)
{
    struct usage *usage = &reader->reply.usage;
    int64_t output = MAX_OF(totals.output, 0);

    usage->cache_read = MAX_OF(totals.cache_read, 0);
    usage->cache_write = MAX_OF(totals.cache_write, 0);
    usage->input = MAX_OF(totals.input - usage->cache_read - usage->cache_write, 0);
    usage->reasoning = MIN_OF(MAX_OF(totals.reasoning, 0), output);
    usage->output = output - usage->reasoning;
}

void reader_fail(struct reader *reader, const json *error)
{
    if (!reader->error)
        reader->error = error ? json_copy(error) : json_object();
    reader->over = true;
}

void reader_fail_with(struct reader *reader, const char *code, const char *message)
{
    json *error = json_build("{code:s, message:s}", code, message);

    reader_fail(reader, error);
    json_free(error);
}
