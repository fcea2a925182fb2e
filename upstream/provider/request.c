/* A body is a head and then a list of messages, each copied from its kept wire form. Cache marks
 * move from one request to the next, so they are added during the copy. */
#include "provider/request.h"

#include <ctype.h>

#include "base/codec.h"
#include "base/identity.h"
#include "base/text.h"
#include "provider/wire.h"

enum { MAX_ID_LEN = 40, MISTRAL_ID_LEN = 9, MAX_CACHE_HINTS = 2 };

static const struct wire *const wires[] = {
    [PROTOCOL_CHAT] = &wire_chat,
    [PROTOCOL_RESPONSES] = &wire_responses,
    [PROTOCOL_ANTHROPIC] = &wire_anthropic,
    [PROTOCOL_GEMINI] = &wire_gemini,
};

void block_release(struct block *block)
{
    free(block->text);
    json_free(block->replay);
    json_free(block->files);
    free(block->call_id);
    free(block->name);
    free(block->arguments);
    free(block->wire_id);
    *block = (struct block){0};
}

void message_release(struct message *message)
{
    VEC_EACH (block, message->blocks)
        block_release(block);
    free(message->blocks.at);
    buf_release(&message->encoded);
    *message = (struct message){0};
}

void encoder_init(struct encoder *encoder, const struct request *request)
{
    const struct model *model = request->model;
    int64_t most = model_max_output(model);

    *encoder = (struct encoder){
        .request = request,
        .model = model,
        .wire = wires[model->protocol],
        .quirks = quirks_of(model),
        .options = json_object(),
        .max_output = request->max_output ? MIN_OF(request->max_output, most) : most,
    };
    json_merge(encoder->options, model->options);
    json_merge(encoder->options, request->options);
    json_merge(encoder->options, json_get(model->variants, request->variant));
}

void encoder_release(struct encoder *encoder)
{
    json_free(encoder->options);
}

/* A server gets its own ids back as it wrote them, since some models read meaning into them. */
static bool id_is_accepted(const struct encoder *encoder, const struct message *message,
                           const char *id)
{
    size_t len = id ? strlen(id) : 0, alphanumeric = 0, safe = 0;

    for (size_t i = 0; i < len; i++) {
        alphanumeric += isascii(id[i]) && isalnum((unsigned char)id[i]);
        safe += id[i] == '_' || id[i] == '-';
    }
    if (encoder->quirks.is_mistral)
        return len == MISTRAL_ID_LEN && alphanumeric == len;
    if (!message->foreign && encoder->model->protocol != PROTOCOL_ANTHROPIC)
        return len > 0;
    return len && len <= MAX_ID_LEN && alphanumeric + safe == len;
}

static bool id_is_taken(const struct request *request, const char *id)
{
    for (size_t i = 0; i < request->message_count; i++)
        VEC_EACH (block, request->messages[i]->blocks)
            if (block->wire_id && strcmp(block->wire_id, id) == 0)
                return true;
    return false;
}

/* The same history gives the same ids after a restart, so the provider's cache holds. */
static char *derived_id(const char *id, size_t place, unsigned attempt)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char *seed = xasprintf("%s %zu %u", id ? id : "", place, attempt);
    uint64_t hash = hash_bytes(slice_of(seed));
    char *derived = xcalloc(MISTRAL_ID_LEN + 1, 1);

    for (int i = 0; i < MISTRAL_ID_LEN; i++, hash /= sizeof(digits) - 1)
        derived[i] = digits[hash % (sizeof(digits) - 1)];
    free(seed);
    return derived;
}

static void assign_id(const struct encoder *encoder, size_t place, struct block *call)
{
    const struct request *request = encoder->request;
    bool accepted = id_is_accepted(encoder, request->messages[place], call->call_id);
    char *id = accepted ? xstrdup(call->call_id) : NULL;

    for (unsigned attempt = 0; !id || id_is_taken(request, id); attempt++) {
        free(id);
        id = derived_id(call->call_id, place, attempt);
    }
    call->wire_id = id;
}

static void encode_message(const struct encoder *encoder, size_t place)
{
    struct message *message = encoder->request->messages[place];
    json *items = json_array();

    VEC_EACH (block, message->blocks)
        if (block->type == BLOCK_CALL)
            assign_id(encoder, place, block);
    encoder->wire->message(encoder, message, items);
    JSON_EACH (item, items) {
        json_write(&message->encoded, item);
        if (json_next(item))
            buf_add_char(&message->encoded, ',');
    }
    json_free(items);
}

/* Returns the size of all the wire forms. */
static size_t encode_new_messages(const struct encoder *encoder)
{
    const struct request *request = encoder->request;
    size_t size = 0;

    for (size_t i = 0; i < request->message_count; i++)
        if (!request->messages[i]->encoded.len)
            VEC_EACH (block, request->messages[i]->blocks)
                str_set(&block->wire_id, NULL);
    for (size_t i = 0; i < request->message_count; i++) {
        if (!request->messages[i]->encoded.len)
            encode_message(encoder, i);
        size += request->messages[i]->encoded.len + 1;
    }
    return size;
}

struct marks {
    const struct message *at[1 + MAX_CACHE_HINTS];
    size_t len;
    bool on_items; /* Copilot's chat has its own mark, on a message and not on its last block */
};

/* With the system text's, these make the four that are allowed. */
static struct marks choose_marks(const struct encoder *encoder)
{
    const struct request *request = encoder->request;
    struct marks marks = {.on_items = encoder->wire == &wire_chat &&
                                      encoder->quirks.server == SERVER_COPILOT};
    size_t hints = 0;

    if (!encoder->wire->takes_marks || !encoder->wire->takes_marks(encoder))
        return marks;
    /* Writing to the cache costs extra, and no request will follow on from one of these. */
    if (request->tools_declined || (!request->tools && request->message_count == 1))
        return marks;
    bool due = true;
    for (size_t i = request->message_count; i-- && (due || hints < MAX_CACHE_HINTS);) {
        const struct message *message = request->messages[i];

        if (message->cache_here && hints < MAX_CACHE_HINTS) {
            hints++;
            due = true;
        }
        if (due && message->encoded.len) {
            marks.at[marks.len++] = message;
            due = false;
        }
    }
    return marks;
}

static void write_message(struct buf *out, const struct message *message, const struct marks *marks)
{
    buf_add_slice(out, buf_slice(&message->encoded));
    for (size_t i = 0; i < marks->len; i++)
        if (marks->at[i] == message && marks->on_items)
            buf_splice(out, out->len - 1, 0,
                       slice_of(",\"copilot_cache_control\":{\"type\":\"ephemeral\"}"));
        else if (marks->at[i] == message)
            buf_splice(out, out->len - strlen("}]}"), 0,
                       slice_of(",\"cache_control\":{\"type\":\"ephemeral\"}"));
    buf_add_char(out, ',');
}

static void write_messages(const struct encoder *encoder, struct buf *out)
{
    const struct request *request = encoder->request;
    const struct wire *wire = encoder->wire;
    struct marks marks = choose_marks(encoder);
    const struct message *previous = NULL;

    for (size_t i = 0; i < request->message_count; i++) {
        const struct message *message = request->messages[i];

        if (!message->encoded.len)
            continue;
        char *item = wire->before ? wire->before(encoder, previous, message) : NULL;
        if (item)
            buf_printf(out, "%s,", item);
        free(item);
        write_message(out, message, &marks);
        previous = message;
    }
    if (previous)
        buf_set_len(out, out->len - 1);
}

/* These gateways refuse a history with calls unless some tool is listed. */
static bool needs_stand_in_tool(const struct encoder *encoder)
{
    const struct request *request = encoder->request;

    if (json_first(request->tools) || (encoder->quirks.server != SERVER_COPILOT &&
                                       !json_bool(encoder->options, "litellmProxy", false)))
        return false;
    for (size_t i = 0; i < request->message_count; i++)
        if (wire_has_calls(request->messages[i]))
            return true;
    return false;
}

static json *head_of(const struct encoder *encoder)
{
    if (!needs_stand_in_tool(encoder))
        return encoder->wire->head(encoder);
    json *tools = json_build("[{name:'unused', description:'Never call this.', parameters:"
                             "{type:'object', properties:{reason:{type:'string'}}}}]");
    struct request request = *encoder->request;
    struct encoder with_tool = *encoder;

    request.tools = tools;
    request.tools_declined = true;
    with_tool.request = &request;
    json *lent = encoder->wire->head(&with_tool), *head = json_copy(lent);

    json_free(lent);
    json_free(tools);
    return head;
}

void encoder_write_body(const struct encoder *encoder, struct buf *out)
{
    size_t size = encode_new_messages(encoder);
    json *head = head_of(encoder);

    json_merge(head, json_get(encoder->options, "extraBody"));
    json_set(head, encoder->wire->list_key, NULL);
    json_write(out, head);
    json_free(head);
    buf_set_len(out, out->len - 1);
    buf_reserve(out, size + slice_of(encoder->request->system).len + 1024);
    buf_printf(out, ",\"%s\":[", encoder->wire->list_key);
    write_messages(encoder, out);
    buf_add_str(out, "]}");
}

void request_encode(struct buf *out, const struct request *request)
{
    struct encoder encoder;

    encoder_init(&encoder, request);
    encoder_write_body(&encoder, out);
    encoder_release(&encoder);
}

/* Names go in lower case, so that the user's header replaces ours. Betas add up instead. */
static void add_headers(json *headers, const json *extra)
{
    JSON_EACH (header, extra) {
        char *name = xstrdup(json_key(header));

        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        const char *old = json_str(json_get(headers, name), NULL), *value = json_str(header, NULL);
        if (!old || !value || !str_is(name, "anthropic-beta")) {
            json_set_str(headers, name, value);
        } else if (!str_holds(old, value)) {
            char *both = xasprintf("%s,%s", old, value);

            json_set_str(headers, name, both);
            free(both);
        }
        free(name);
    }
}

static void add_query(struct buf *url, const json *parameters)
{
    if (json_kind(parameters) != JSON_OBJECT)
        return;
    JSON_EACH (parameter, parameters) {
        buf_add_char(url, strchr(buf_str(url), '?') ? '&' : '?');
        url_encode(url, json_key(parameter), "");
        buf_add_char(url, '=');
        url_encode(url, json_str_or(parameter, NULL, ""), "");
    }
}

bool encoder_sends_files(const struct encoder *encoder)
{
    const struct request *request = encoder->request;

    for (size_t i = 0; i < request->message_count; i++)
        VEC_EACH (block, request->messages[i]->blocks)
            if (json_first(block->files))
                return request->model->sees_images;
    return false;
}

bool encoder_caps_output(const struct encoder *encoder)
{
    enum plan plan = encoder->model->plan;

    return plan != PLAN_CHATGPT &&
           !(plan == PLAN_COPILOT && str_holds(encoder->model->api_id, "gpt"));
}

static json *plan_headers(const struct encoder *encoder)
{
    const struct request *request = encoder->request;

    if (encoder->model->plan == PLAN_CHATGPT)
        return json_build("{originator:s, session-id:s}", identity()->name, request->session_id);
    if (encoder->model->plan != PLAN_COPILOT)
        return NULL;
    return json_build("{x-initiator:s, x-interaction-id:s, copilot-vision-request:s}",
                      request->from_person ? "user" : "agent", request->session_id,
                      encoder_sends_files(encoder) ? "true" : NULL);
}

static json *request_headers(const struct encoder *encoder)
{
    const char *session = encoder->request->session_id;
    json *own = model_headers(encoder->model), *plan = plan_headers(encoder);
    json *headers = json_build(
        "{content-type:'application/json', anthropic-beta:s, x-session-id:s, x-session-affinity:s, "
        "x-opencode-session-id:s, x-opencode-session:s}",
        encoder->wire->betas ? encoder->wire->betas(encoder) : NULL, session, session, session,
        str_starts(encoder->model->provider_id, "opencode") ? session : NULL);

    add_headers(headers, plan);
    add_headers(headers, own);
    json_free(plan);
    json_free(own);
    return headers;
}

char *encoder_address(const struct encoder *encoder, json **headers)
{
    struct buf url = {0};

    *headers = request_headers(encoder);
    buf_add_str(&url, encoder->model->base_url);
    encoder->wire->add_path(encoder, &url);
    add_query(&url, json_get(encoder->model->options, "queryParams"));
    return buf_detach(&url);
}

enum reasoning_rule request_reasoning_rule(const struct model *model)
{
    struct quirks quirks = quirks_of(model);

    return wires[model->protocol]->reasoning_rule(model, &quirks);
}

bool request_forgives_edits(const struct model *model)
{
    struct encoder encoder;

    encoder_init(&encoder, &(struct request){.model = model});
    bool forgives = encoder.wire->forgives_edits && encoder.wire->forgives_edits(&encoder);
    encoder_release(&encoder);
    return forgives;
}
