/* Requests in Anthropic's Messages format. */
#include "base/text.h"
#include "provider/anthropic/events.h"

#define INTERLEAVED "interleaved-thinking-2025-05-14"
#define BINDING ",thinking-binding-controls-2026-08-01"
#define BETAS INTERLEAVED ",fine-grained-tool-streaming-2025-05-14"

enum { MIN_BUDGET = 1024, DEFAULT_BUDGET = 16000 };

static const struct option_place places[] = {
    {"effort", "output_config.effort"},
    {"temperature", "temperature", true},
    {"topP", "top_p", true},
    {"topK", "top_k", true},
    {"metadata.userId", "metadata.user_id"},
    {"serviceTier", "service_tier"},
    {"inferenceGeo", "inference_geo"},
    {0},
};

/* "enabled", "adaptive", "disabled" or NULL: what was asked for, as the model takes it. */
static const char *thinking_type(const struct encoder *encoder)
{
    const char *type = json_str(encoder->options, "thinking.type");
    int claude = encoder->quirks.claude;

    if (encoder->quirks.always_thinks || (claude >= 407 && str_is(type, "enabled")))
        return "adaptive";
    return claude && claude < 406 && str_is(type, "adaptive") ? "enabled" : type;
}

/* Whether to have the server drop thinking that an edit has voided, rather than refuse. */
static bool drops_void_thinking(const struct encoder *encoder)
{
    int claude = encoder->quirks.claude;

    return claude >= 501 && !(claude == 501 && str_holds(encoder->model->api_id, "mythos")) &&
           str_is(thinking_type(encoder), "adaptive") &&
           json_bool(encoder->options, "blockBinding", true);
}

static void add_path(const struct encoder *encoder, struct buf *url)
{
    /* Copilot's other two endpoints have no "/v1". */
    if (encoder->model->plan == PLAN_COPILOT && !slice_ends(buf_slice(url), "/v1"))
        buf_add_str(url, "/v1");
    buf_add_str(url, "/messages");
}

static const char *betas(const struct encoder *encoder)
{
    if (encoder->model->plan == PLAN_COPILOT)
        return drops_void_thinking(encoder) ? INTERLEAVED BINDING : INTERLEAVED;
    return drops_void_thinking(encoder) ? BETAS BINDING : BETAS;
}

/* The budget is part of max_tokens, so that grows by it as far as the model allows. */
static json *budgeted_thinking(const struct encoder *encoder, json *body)
{
    int64_t budget = json_int(encoder->options, "thinking.budgetTokens",
                              json_int(encoder->options, "thinking.budget_tokens", DEFAULT_BUDGET));
    int64_t limit = encoder->model->output_limit;

    budget = MAX_OF(budget, MIN_BUDGET);
    if (!limit || limit >= encoder->model->context_limit)
        limit = MAX_OF(encoder->max_output, budget + MIN_BUDGET);
    int64_t most = MIN_OF(encoder->max_output + budget, limit);
    if (most <= MIN_BUDGET)
        return NULL;
    json_set_num(body, "max_tokens", (double)most);
    return json_build("{type:'enabled', budget_tokens:I}", MIN_OF(budget, most - 1));
}

static json *thinking(const struct encoder *encoder, json *body)
{
    const char *type = thinking_type(encoder);
    const char *display = encoder->quirks.claude >= 407 ? "summarized" : NULL;

    if (str_is(type, "enabled"))
        return budgeted_thinking(encoder, body);
    if (!str_is(type, "adaptive"))
        return type ? json_build("{type:s}", type) : NULL;
    return json_build("{type:'adaptive', display:s, block_binding:o}",
                      json_str_or(encoder->options, "thinking.display", display),
                      drops_void_thinking(encoder)
                          ? json_build("{prefix_mismatch_behavior:'drop_block'}")
                          : NULL);
}

static json *tools(const struct encoder *encoder)
{
    const json *specs = encoder->request->tools;
    json *list = json_first(specs) ? json_array() : NULL;

    JSON_EACH (spec, specs)
        json_append(list, json_build("{name:o, description:r, input_schema:o}",
                                     wire_tool_name(json_str(spec, "name")),
                                     json_get(spec, "description"), wire_schema(encoder, spec)));
    return list;
}

static json *head(const struct encoder *encoder)
{
    const struct request *request = encoder->request;
    json *body = json_build("{model:s, max_tokens:I, stream:true}", encoder->model->api_id,
                            encoder->max_output);

    json_add(body, "thinking", thinking(encoder, body));
    bool thinks = json_get(body, "thinking") && !json_is(body, "thinking.type", "disabled");
    wire_place_options(encoder, places, !thinks && encoder->quirks.claude < 407, body);
    /* Claude takes only one of the two. */
    if (encoder->quirks.claude && json_get(body, "temperature"))
        json_set(body, "top_p", NULL);
    json_add(body, "tools", tools(encoder));
    if (request->tools_declined && json_first(request->tools))
        json_add(body, "tool_choice", json_build("{type:'none'}"));
    if (!str_blank(request->system))
        json_add(body, "system",
                 json_build("[{type:'text', text:s, cache_control:{type:'ephemeral'}}]",
                            request->system));
    return body;
}

static void add_text(json *content, const char *text)
{
    if (!str_blank(text))
        json_append(content, json_build("{type:'text', text:s}", text));
}

static void add_files(const struct encoder *encoder, json *content, const json *files)
{
    JSON_EACH (entry, files) {
        struct wire_file file = wire_file_of(encoder, entry);

        if (file.note)
            add_text(content, file.note);
        else
            json_append(content,
                        json_build("{type:s, source:{type:'base64', media_type:s, data:s}}",
                                   file.is_pdf ? "document" : "image", file.mime, file.base64));
    }
}

static json *thinking_block(const struct message *message, const struct block *block)
{
    const json *redacted = wire_replay(message, block, "anthropic.redactedData");
    const json *signature = wire_replay(message, block, "anthropic.signature");

    if (redacted)
        return json_build("{type:'redacted_thinking', data:r}", redacted);
    if (!signature)
        return NULL;
    return json_build("{type:'thinking', thinking:S, signature:r}", slice_of(block->text),
                      signature);
}

static json *result_block(const struct encoder *encoder, const struct block *call)
{
    /* A result that is marked as an error may hold only text. */
    bool marked = call->failed && !json_first(call->files);
    json *content;

    if (json_first(call->files)) {
        content = json_array();
        add_text(content, call->text);
        add_files(encoder, content, call->files);
    } else {
        content = json_string(str_blank(call->text) ? "(no output)" : call->text);
    }
    return json_build("{type:'tool_result', tool_use_id:s, content:o, is_error:o}", call->wire_id,
                      content, marked ? json_boolean(true) : NULL);
}

static void add_turn(json *items, const char *role, json *content)
{
    if (json_first(content))
        json_append(items, json_build("{role:s, content:o}", role, content));
    else
        json_free(content);
}

static void message_items(const struct encoder *encoder, const struct message *message, json *items)
{
    json *content = json_array(), *results = json_array();
    /* Thinking cannot end a request, but where results follow it must come back whole. */
    size_t count = wire_has_calls(message) ? message->blocks.len : wire_block_count(message);

    for (size_t i = 0; i < count; i++) {
        const struct block *block = &message->blocks.at[i];

        if (block->type == BLOCK_TEXT) {
            add_text(content, block->text);
        } else if (block->type == BLOCK_REASONING) {
            json_append(content, thinking_block(message, block));
        } else if (block->type == BLOCK_CALL) {
            json_append(content,
                        json_build("{type:'tool_use', id:s, name:o, input:o}", block->wire_id,
                                   wire_tool_name(block->name), wire_arguments(block)));
            json_append(results, result_block(encoder, block));
        } else if (!message->from_model) {
            add_files(encoder, content, block->files);
        }
    }
    add_turn(items, message->from_model ? "assistant" : "user", content);
    add_turn(items, "user", results);
}

static bool takes_marks(const struct encoder *encoder)
{
    (void)encoder;
    return true;
}

static enum reasoning_rule reasoning_rule(const struct model *model, const struct quirks *quirks)
{
    (void)model;
    if (quirks->is_deepseek)
        return REASONING_ALWAYS;
    return quirks->claude >= 501 ? REASONING_BOUND : REASONING_IN_TURN;
}

const struct wire wire_anthropic = {
    .list_key = "messages",
    .add_path = add_path,
    .betas = betas,
    .head = head,
    .message = message_items,
    .takes_marks = takes_marks,
    .reasoning_rule = reasoning_rule,
    .forgives_edits = drops_void_thinking,
    .read = anthropic_read,
};
