#include "provider/chat/events.h"

#include "base/text.h"

#define OPEN_TAG "<think>"
#define CLOSE_TAG "</think>"
#define BLANKS " \t\r\n"

enum { MAX_CALLS = 4096, MAX_LEADING_BLANKS = 64 };

static void drop_held(struct chat_state *state, size_t len)
{
    buf_splice(&state->held, 0, len, slice_of(""));
}

static void decide_tag(struct chat_state *state)
{
    size_t blanks = strspn(state->held.data, BLANKS);
    const char *start = state->held.data + blanks;

    if (str_starts(start, OPEN_TAG)) {
        drop_held(state, blanks + strlen(OPEN_TAG));
        state->tag = TAG_INSIDE;
    } else if (!str_starts(OPEN_TAG, start) || blanks > MAX_LEADING_BLANKS) {
        state->tag = TAG_PAST;
    }
}

static void read_inside_tag(struct reader *reader, struct chat_state *state)
{
    const char *text = state->held.data, *end = strstr(text, CLOSE_TAG);
    const char *maybe = end ? end : strrchr(text, '<');
    size_t len =
        end || (maybe && str_starts(CLOSE_TAG, maybe)) ? (size_t)(maybe - text) : state->held.len;

    if (len)
        buf_add(&reader_open(reader, BLOCK_REASONING)->text, text, len);
    drop_held(state, len + (end ? strlen(CLOSE_TAG) : 0));
    if (end)
        state->tag = TAG_JUST_CLOSED;
}

static void flush_held(struct reader *reader, struct chat_state *state)
{
    reader_append(reader, state->tag == TAG_INSIDE ? BLOCK_REASONING : BLOCK_TEXT,
                  state->held.data);
    buf_release(&state->held);
}

static void read_text(struct reader *reader, const char *text)
{
    struct chat_state *state = reader->state;

    if (state->tag == TAG_PAST || !text || !*text) {
        reader_append(reader, BLOCK_TEXT, text);
        return;
    }
    buf_add_str(&state->held, text);
    if (state->tag == TAG_UNDECIDED)
        decide_tag(state);
    if (state->tag == TAG_INSIDE)
        read_inside_tag(reader, state);
    if (state->tag == TAG_JUST_CLOSED) {
        drop_held(state, strspn(state->held.data, BLANKS));
        state->tag = state->held.len ? TAG_PAST : TAG_JUST_CLOSED;
    }
    if (state->tag == TAG_PAST)
        flush_held(reader, state);
}

/* Mistral sends a list of pieces in place of a string. */
static void read_content(struct reader *reader, const json *content)
{
    read_text(reader, json_str(content, NULL));
    JSON_EACH (piece, content) {
        read_text(reader, json_str(piece, "text"));
        JSON_EACH (thought, json_get(piece, "thinking"))
            reader_append(reader, BLOCK_REASONING, json_str(thought, "text"));
    }
}

static void read_reasoning(struct reader *reader, const json *delta)
{
    static const char *const fields[] = {"reasoning_content", "reasoning", "reasoning_text"};

    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        const char *text = json_str(delta, fields[i]);

        if (!text || !*text)
            continue;
        struct reply_block *block = reader_open(reader, BLOCK_REASONING);
        if (!block->text.len)
            reader_set_replay(block, "openaiCompatible", "field", json_string(fields[i]));
        buf_add_str(&block->text, text);
        return;
    }
}

static void seal_detail(struct chat_state *state)
{
    if (state->detail_text.len)
        json_set_str(json_last(state->details), "text", state->detail_text.data);
    buf_set_len(&state->detail_text, 0);
}

/* Pieces of one text join up until it is signed; every other entry stands alone. */
static void read_detail(struct chat_state *state, const json *detail)
{
    json *last = json_last(state->details);
    bool is_text = json_is(detail, "type", "reasoning.text");

    if (is_text && json_is(last, "type", "reasoning.text") &&
        str_blank(json_str(last, "signature"))) {
        if (json_get(detail, "signature"))
            json_set_str(last, "signature", json_str(detail, "signature"));
        if (!json_get(last, "format"))
            json_set_str(last, "format", json_str(detail, "format"));
    } else {
        seal_detail(state);
        json_append(state->details, json_copy(detail));
    }
    if (is_text)
        buf_add_str(&state->detail_text, json_str(detail, "text"));
}

static void read_details(struct chat_state *state, const json *details)
{
    if (json_kind(details) != JSON_ARRAY)
        return;
    if (!state->details)
        state->details = json_array();
    JSON_EACH (detail, details)
        if (json_kind(detail) == JSON_OBJECT)
            read_detail(state, detail);
}

/* Where what stands for the reply's reasoning as a whole is kept. */
static struct reply_block *first_reasoning(struct reader *reader)
{
    VEC_EACH (block, reader->reply.blocks)
        if (block->type == BLOCK_REASONING)
            return block;
    return reader_add(reader, BLOCK_REASONING);
}

static bool arguments_are_whole(struct reader *reader, const struct chat_call *call)
{
    json *value = call->named
                      ? json_parse(buf_slice(&reader->reply.blocks.at[call->block].text), NULL)
                      : NULL;

    json_free(value);
    return value != NULL;
}

/* The call that a fragment continues, or NULL if it starts one. */
static struct chat_call *call_continued(struct reader *reader, const json *fragment)
{
    struct chat_state *state = reader->state;
    int64_t index = json_int(fragment, "index", -1);
    const char *id = json_str(fragment, "id");
    bool has_name = !str_blank(json_str(fragment, "function.name"));

    for (size_t i = state->calls.len; i--;) {
        struct chat_call *call = &state->calls.at[i];

        if (index >= 0 && call->index != index)
            continue;
        if (!str_blank(id) && call->id)
            return str_is(id, call->id) ? call : NULL;
        if (!has_name || !call->named)
            return call;
        /* With no id to go by, a name may be a repeat, or a new call under the same number. */
        bool opens = str_starts(json_str(fragment, "function.arguments"), "{");
        return index < 0 || (opens && arguments_are_whole(reader, call)) ? NULL : call;
    }
    return NULL;
}

static void name_call(struct reader *reader, struct chat_call *call, const char *name)
{
    reader_add_call(reader, call->id, name)->text = call->early_arguments;
    call->early_arguments = (struct buf){0};
    call->block = reader->reply.blocks.len - 1;
    call->named = true;
}

static void read_call(struct reader *reader, const json *fragment)
{
    struct chat_state *state = reader->state;
    struct chat_call *call = call_continued(reader, fragment);
    const char *id = json_str(fragment, "id"), *name = json_str(fragment, "function.name");
    const json *arguments = json_at(fragment, "function.arguments");

    if (!call) {
        call = VEC_PUSH(state->calls);
        call->index = json_int(fragment, "index", -1);
    }
    if (!call->id && !str_blank(id))
        call->id = xstrdup(id);
    if (!call->named && !str_blank(name))
        name_call(reader, call, name);

    struct reply_block *block = call->named ? &reader->reply.blocks.at[call->block] : NULL;
    struct buf *text = block ? &block->text : &call->early_arguments;
    if (json_kind(arguments) == JSON_OBJECT)
        json_write(text, arguments);
    else
        buf_add_str(text, json_str(arguments, NULL));
    if (block)
        reader_set_replay(
            block, "google", "thoughtSignature",
            json_string(json_str(fragment, "extra_content.google.thought_signature")));
    if (state->calls.len > MAX_CALLS)
        reader_fail_with(reader, "invalid_stream", "the reply has more than 4096 calls");
}

static void read_delta(struct reader *reader, const json *delta)
{
    const char *opaque = json_str(delta, "reasoning_opaque");

    read_reasoning(reader, delta);
    read_details(reader->state, json_get(delta, "reasoning_details"));
    if (opaque)
        reader_set_replay(first_reasoning(reader), "copilot", "reasoningOpaque",
                          json_string(opaque));
    read_content(reader, json_get(delta, "content"));
    reader_append(reader, BLOCK_TEXT, json_str(delta, "refusal"));
    for (const json *fragment = json_first(json_get(delta, "tool_calls"));
         fragment && !reader->over; fragment = json_next(fragment))
        read_call(reader, fragment);
}

static void read_finish(struct reader *reader, const char *reason)
{
    enum finish *finish = &reader->reply.finish;

    reader->complete = true;
    if (str_is(reason, "model_context_window_exceeded"))
        reader_fail_with(reader, reason, "the request does not fit the context window");
    else if (str_ends(reason, "error") || str_is(reason, "insufficient_system_resource"))
        reader_fail_with(reader, "server_error", "the server broke off its reply with an error");
    else if (str_is(reason, "length") || str_is(reason, "model_length"))
        *finish = FINISH_LENGTH;
    else if (str_is(reason, "content_filter") || str_is(reason, "sensitive"))
        *finish = FINISH_FILTERED;
    else if (*finish == FINISH_LENGTH || *finish == FINISH_FILTERED)
        return; /* a repeated reason does not undo a cut */
    else if (str_is(reason, "tool_calls") || str_is(reason, "function_call"))
        *finish = FINISH_CALLS;
    else
        *finish = str_is(reason, "stop") ? FINISH_STOP : FINISH_OTHER;
}

static int64_t cached_tokens(const json *event, const json *counts)
{
    int64_t count = json_int(event, "timings.cache_n", 0);

    count = json_int(counts, "cached_tokens", count);
    count = json_int(counts, "prompt_cache_hit_tokens", count);
    return json_int(counts, "prompt_tokens_details.cached_tokens", count);
}

static void read_usage(struct reader *reader, const json *event)
{
    const json *counts = json_get(event, "usage");

    if (!counts)
        counts = json_at(event, "x_groq.usage");
    if (!counts)
        counts = json_get(json_first(json_get(event, "choices")), "usage");
    if (!json_get(counts, "prompt_tokens"))
        return;
    struct usage totals = {
        .input = json_int(counts, "prompt_tokens", 0),
        .cache_read = cached_tokens(event, counts),
        .cache_write = json_int(counts, "prompt_tokens_details.cache_write_tokens", 0),
        .output = json_int(counts, "completion_tokens", 0),
        .reasoning = json_int(counts, "completion_tokens_details.reasoning_tokens", 0),
    };
    /* The total shows whether reasoning was counted apart, as xAI does. */
    if (json_int(counts, "total_tokens", 0) == totals.input + totals.output + totals.reasoning)
        totals.output += totals.reasoning;
    reader_set_totals(reader, totals);

    /* With the user's own key, a router's cost is only its fee. */
    double cost = json_num(counts, "cost", -1);
    reader->has_cost = cost >= 0;
    if (json_bool(counts, "is_byok", false))
        cost += json_num(counts, "cost_details.upstream_inference_cost", 0);
    reader->reply.cost = cost;
}

void chat_read(struct reader *reader, const json *event)
{
    const json *choice = json_first(json_get(event, "choices"));
    const char *reason = json_str(choice, "finish_reason");

    read_delta(reader, json_get(choice, "delta"));
    read_usage(reader, event);
    if (json_get(choice, "error"))
        reader_fail(reader, choice);
    else if (!str_blank(reason) && !json_get(event, "error"))
        read_finish(reader, reason);
}

void chat_close(struct reader *reader)
{
    struct chat_state *state = reader->state;

    if (!str_blank(state->held.data))
        flush_held(reader, state);
    VEC_EACH (call, state->calls) {
        if (!call->named && call->early_arguments.len)
            name_call(reader, call, NULL);
        buf_release(&call->early_arguments);
        free(call->id);
    }
    seal_detail(state);
    if (json_first(state->details))
        reader_set_replay(first_reasoning(reader), "openrouter", "reasoning_details",
                          state->details);
    else
        json_free(state->details);
    free(state->calls.at);
    buf_release(&state->held);
    buf_release(&state->detail_text);
}
