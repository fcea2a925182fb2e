/* Requests in OpenAI's Responses format. Nothing is stored on the server, so items go without their
 * ids. */
#include "base/text.h"
#include "provider/responses/events.h"

enum { MIN_OUTPUT = 16 };

static const struct option_place places[] = {
    {"reasoningEffort", "reasoning.effort"},
    {"reasoningSummary", "reasoning.summary"},
    {"reasoningContext", "reasoning.context"},
    {"reasoningMode", "reasoning.mode"},
    {"textVerbosity", "text.verbosity"},
    {"temperature", "temperature", true},
    {"topP", "top_p", true},
    {"include", "include"},
    {"store", "store"},
    {"parallelToolCalls", "parallel_tool_calls"},
    {"serviceTier", "service_tier"},
    {"promptCacheKey", "prompt_cache_key"},
    {"promptCacheRetention", "prompt_cache_retention"},
    {"promptCacheOptions", "prompt_cache_options"},
    {"safetyIdentifier", "safety_identifier"},
    {"truncation", "truncation"},
    {"metadata", "metadata"},
    {"user", "user"},
    {0},
};

static void add_path(const struct encoder *encoder, struct buf *url)
{
    (void)encoder;
    buf_add_str(url, "/responses");
}

static json *tools(const struct encoder *encoder)
{
    const json *specs = encoder->request->tools;
    json *list = json_first(specs) ? json_array() : NULL;

    JSON_EACH (spec, specs)
        json_append(
            list, json_build("{type:'function', name:o, description:r, parameters:o, strict:false}",
                             wire_tool_name(json_str(spec, "name")), json_get(spec, "description"),
                             wire_schema(encoder, spec)));
    return list;
}

static void add_reasoning_defaults(const struct encoder *encoder, json *body)
{
    const char *id = encoder->model->api_id;
    int gpt = encoder->quirks.openai_reasoning ? encoder->quirks.gpt : 0;
    bool has_effort = gpt >= 500 && !str_holds(id, "-pro");

    json_add(body, "reasoning",
             json_build("{effort:s, summary:'auto'}", has_effort ? "medium" : NULL));
    json_add(body, "include", json_build("['reasoning.encrypted_content']"));
    /* Behind Azure's and Copilot's names may be a chat model, which takes only the default. */
    if (gpt > 500 && !str_holds(id, "codex") && encoder->quirks.server != SERVER_AZURE &&
        encoder->quirks.server != SERVER_COPILOT)
        json_add(body, "text", json_build("{verbosity:'low'}"));
}

static json *head(const struct encoder *encoder)
{
    const struct request *request = encoder->request;
    const char *effort = json_str(encoder->options, "reasoningEffort");
    json *body =
        json_build("{model:s, stream:true, store:false, max_output_tokens:I}",
                   encoder->model->api_id, MAX_OF(encoder->max_output, (int64_t)MIN_OUTPUT));

    if (json_bool(encoder->options, "setCacheKey", true))
        json_set_str(body, "prompt_cache_key", request->session_id);
    if (encoder->model->reasons || encoder->quirks.openai_reasoning || effort)
        add_reasoning_defaults(encoder, body);
    wire_place_options(encoder, places, !encoder->quirks.openai_reasoning || str_is(effort, "none"),
                       body);
    /* An agent's options meet whatever model is chosen, and these have neither setting. */
    if (encoder->quirks.gpt && encoder->quirks.gpt < 500 && !encoder->model->reasons) {
        json_set(body, "reasoning", NULL);
        json_set(body, "include", NULL);
        json_set(body, "text", NULL);
    }
    if (!json_bool(body, "reasoning.summary", true))
        json_set(json_get(body, "reasoning"), "summary", NULL);
    json_add(body, "tools", tools(encoder));
    if (request->tools_declined && json_first(request->tools))
        json_set_str(body, "tool_choice", "none");
    if (!str_blank(request->system))
        json_set_str(body, "instructions", request->system);
    if (!encoder_caps_output(encoder))
        json_set(body, "max_output_tokens", NULL);
    if (encoder->model->plan == PLAN_CHATGPT) {
        json_set_bool(body, "store", false);
        json_set_str(body, "instructions", request->system ? request->system : "");
    }
    return body;
}

static void add_text(json *content, const char *text)
{
    if (!str_blank(text))
        json_append(content, json_build("{type:'input_text', text:s}", text));
}

static void add_files(const struct encoder *encoder, json *content, const json *files)
{
    JSON_EACH (entry, files) {
        struct wire_file file = wire_file_of(encoder, entry);

        if (file.note)
            add_text(content, file.note);
        else if (file.is_pdf)
            json_append(content, json_build("{type:'input_file', filename:s, file_data:s}",
                                            json_str_or(entry, "filename", "file.pdf"), file.url));
        else
            json_append(content, json_build("{type:'input_image', image_url:s}", file.url));
    }
}

static void add_user_item(const struct encoder *encoder, const struct message *message, json *items)
{
    json *content = json_array();

    VEC_EACH (block, message->blocks) {
        if (block->type == BLOCK_TEXT)
            add_text(content, block->text);
        add_files(encoder, content, block->files);
    }
    if (json_first(content))
        json_append(items, json_build("{role:'user', content:o}", content));
    else
        json_free(content);
}

static json *reasoning_item(const struct message *message, const struct block *block)
{
    const json *encrypted = wire_replay(message, block, "openai.reasoningEncryptedContent");
    json *summary = NULL;

    if (!encrypted) {
        if (!wire_replay(message, block, "openai.reasoningText") || str_blank(block->text))
            return NULL;
        return json_build(
            "{type:'reasoning', summary:[], content:[{type:'reasoning_text', text:s}]}",
            block->text);
    }
    if (!str_blank(block->text))
        summary = json_build("{type:'summary_text', text:s}", block->text);
    return json_build("{type:'reasoning', encrypted_content:r, summary:[o]}", encrypted, summary);
}

static json *model_item(const struct message *message, const struct block *block)
{
    if (block->type == BLOCK_REASONING)
        return reasoning_item(message, block);
    if (block->type == BLOCK_CALL)
        return json_build("{type:'function_call', call_id:s, name:o, arguments:o}", block->wire_id,
                          wire_tool_name(block->name), wire_arguments_text(block));
    if (block->type != BLOCK_TEXT || str_blank(block->text))
        return NULL;
    return json_build(
        "{type:'message', role:'assistant', content:[{type:'output_text', text:s}], phase:r}",
        block->text, wire_replay(message, block, "openai.phase"));
}

static json *result_item(const struct encoder *encoder, const struct block *call)
{
    json *output;

    if (json_first(call->files)) {
        output = json_array();
        add_text(output, call->text);
        add_files(encoder, output, call->files);
    } else {
        output = json_slice(slice_of(call->text));
    }
    return json_build("{type:'function_call_output', call_id:s, output:o}", call->wire_id, output);
}

static void message_items(const struct encoder *encoder, const struct message *message, json *items)
{
    size_t count = wire_block_count(message);

    if (!message->from_model) {
        add_user_item(encoder, message, items);
        return;
    }
    for (size_t i = 0; i < count; i++)
        json_append(items, model_item(message, &message->blocks.at[i]));
    VEC_EACH (block, message->blocks)
        if (block->type == BLOCK_CALL)
            json_append(items, result_item(encoder, block));
}

static enum reasoning_rule reasoning_rule(const struct model *model, const struct quirks *quirks)
{
    (void)model;
    return quirks->is_deepseek ? REASONING_ALWAYS : REASONING_OPTIONAL;
}

const struct wire wire_responses = {
    .list_key = "input",
    .add_path = add_path,
    .head = head,
    .message = message_items,
    .reasoning_rule = reasoning_rule,
    .read = responses_read,
};
