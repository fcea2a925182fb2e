#include "provider/gemini/events.h"

#include "base/text.h"

static void read_call(struct reader *reader, const json *call, const char *signature)
{
    const char *id = json_str(call, "id");
    struct reply_block *block = reader_add_call(reader, id, json_str(call, "name"));

    if (json_get(call, "args"))
        json_write(&block->text, json_get(call, "args"));
    else
        buf_add_str(&block->text, "{}");
    block->closed = true;
    reader_set_replay(block, "google", "thoughtSignature", json_string(signature));
    reader_set_replay(block, "google", "callId", str_blank(id) ? NULL : json_string(id));
}

static void read_part(struct reader *reader, const json *part)
{
    const char *signature = json_str(part, "thoughtSignature");
    enum block_type type = json_bool(part, "thought", false) ? BLOCK_REASONING : BLOCK_TEXT;

    if (json_get(part, "functionCall")) {
        read_call(reader, json_get(part, "functionCall"), signature);
        return;
    }
    reader_append(reader, type, json_str(part, "text"));
    /* The signature of a text often comes on an empty part after it. */
    if (signature && reader->reply.blocks.len) {
        struct reply_block *last = &reader->reply.blocks.at[reader->reply.blocks.len - 1];

        if (last->type == BLOCK_TEXT)
            reader_set_replay(last, "google", "thoughtSignature", json_string(signature));
    }
}

static void read_finish(struct reader *reader, const char *reason, const char *detail)
{
    static const char *const filters[] = {
        "SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "IMAGE_SAFETY", NULL};

    reader->complete = true;
    if (str_is(reason, "STOP")) {
        reader->reply.finish = FINISH_STOP;
    } else if (str_is(reason, "MAX_TOKENS")) {
        reader->reply.finish = FINISH_LENGTH;
    } else if (str_among(reason, filters)) {
        reader->reply.finish = FINISH_FILTERED;
    } else {
        char *message =
            xasprintf("the model stopped with %s%s%s", reason, *detail ? ": " : "", detail);

        reader_fail_with(reader, reason, message);
        free(message);
    }
}

static void read_usage(struct reader *reader, const json *counts)
{
    int64_t thoughts = json_int(counts, "thoughtsTokenCount", 0);

    if (json_get(counts, "promptTokenCount"))
        reader_set_totals(reader,
                          (struct usage){
                              .input = json_int(counts, "promptTokenCount", 0),
                              .cache_read = json_int(counts, "cachedContentTokenCount", 0),
                              .output = json_int(counts, "candidatesTokenCount", 0) + thoughts,
                              .reasoning = thoughts,
                          });
}

void gemini_read(struct reader *reader, const json *event)
{
    const json *candidate = json_first(json_get(event, "candidates"));
    const char *blocked = json_str(event, "promptFeedback.blockReason");
    const char *reason = json_str(candidate, "finishReason");

    JSON_EACH (part, json_at(candidate, "content.parts"))
        read_part(reader, part);
    read_usage(reader, json_get(event, "usageMetadata"));
    if (blocked) {
        char *message = xasprintf("the prompt was blocked (%s)", blocked);

        reader_fail_with(reader, "content_filter", message);
        free(message);
    } else if (!str_blank(reason) && !str_is(reason, "FINISH_REASON_UNSPECIFIED")) {
        read_finish(reader, reason, json_str_or(candidate, "finishMessage", ""));
    }
}
