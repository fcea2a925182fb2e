/* Requests in Gemini's generateContent format. */
#include "base/codec.h"
#include "base/text.h"
#include "provider/gemini/events.h"

static const struct option_place places[] = {
    {"thinkingConfig", "generationConfig.thinkingConfig"},
    {"temperature", "generationConfig.temperature", true},
    {"topP", "generationConfig.topP", true},
    {"topK", "generationConfig.topK", true},
    {"mediaResolution", "generationConfig.mediaResolution"},
    {"safetySettings", "safetySettings"},
    {"labels", "labels"},
    {0},
};

static void add_path(const struct encoder *encoder, struct buf *url)
{
    const char *id = encoder->model->api_id;

    buf_add_str(url, strchr(id, '/') ? "/" : "/models/");
    url_encode(url, id, "/");
    buf_add_str(url, ":streamGenerateContent?alt=sse");
}

static json *tools(const json *specs)
{
    if (!json_first(specs))
        return NULL;
    json *list = json_array();

    JSON_EACH (spec, specs)
        json_append(list, json_build("{name:o, description:r, parametersJsonSchema:r}",
                                     wire_tool_name(json_str(spec, "name")),
                                     json_get(spec, "description"), json_get(spec, "parameters")));
    return json_build("[{functionDeclarations:o}]", list);
}

static void settle_thinking(const struct encoder *encoder, json *generation)
{
    if (!encoder->model->reasons && !json_get(generation, "thinkingConfig"))
        return;
    json *config = json_ensure(generation, "thinkingConfig");

    /* Both together are refused. */
    if (json_get(config, "thinkingLevel") && json_get(config, "thinkingBudget"))
        json_set(config, encoder->quirks.gemini >= 300 ? "thinkingBudget" : "thinkingLevel", NULL);
    if (!json_get(config, "includeThoughts") && json_int(config, "thinkingBudget", -1) != 0)
        json_set_bool(config, "includeThoughts", true);
}

static json *head(const struct encoder *encoder)
{
    const struct request *request = encoder->request;
    json *body = json_build("{generationConfig:{maxOutputTokens:I}}", encoder->max_output);

    wire_place_options(encoder, places, true, body);
    settle_thinking(encoder, json_get(body, "generationConfig"));
    json_add(body, "tools", tools(request->tools));
    if (request->tools_declined && json_first(request->tools))
        json_add(body, "toolConfig", json_build("{functionCallingConfig:{mode:'NONE'}}"));
    if (!str_blank(request->system))
        json_add(body, "systemInstruction", json_build("{parts:[{text:s}]}", request->system));
    return body;
}

static json *inline_part(const struct wire_file *file)
{
    return json_build("{inlineData:{mimeType:s, data:s}}", file->mime, file->base64);
}

static void add_files(const struct encoder *encoder, json *parts, const json *files)
{
    JSON_EACH (entry, files) {
        struct wire_file file = wire_file_of(encoder, entry);

        json_append(parts, file.note ? json_build("{text:s}", file.note) : inline_part(&file));
    }
}

/* From Gemini 3 a result holds its own files; before, they follow the results, in `after`. */
static json *result_part(const struct encoder *encoder, const struct block *call, const char *id,
                         json *after)
{
    json *response = json_object();
    json *result =
        json_build("{id:s, name:o, response:o}", id, wire_tool_name(call->name), response);
    struct buf text = {0};

    buf_add_str(&text, call->text);
    JSON_EACH (entry, call->files) {
        struct wire_file file = wire_file_of(encoder, entry);

        if (file.note) {
            buf_printf(&text, "\n%s", file.note);
        } else if (encoder->quirks.gemini < 300) {
            json_append(after, inline_part(&file));
        } else {
            if (!json_get(result, "parts"))
                json_add(result, "parts", json_array());
            json_append(json_get(result, "parts"), inline_part(&file));
        }
    }
    json_add(response, call->failed ? "error" : "output", json_slice(buf_slice(&text)));
    buf_release(&text);
    return json_build("{functionResponse:o}", result);
}

static void add_turn(json *items, const char *role, json *parts)
{
    if (json_first(parts))
        json_append(items, json_build("{role:s, parts:o}", role, parts));
    else
        json_free(parts);
}

static void message_items(const struct encoder *encoder, const struct message *message, json *items)
{
    json *parts = json_array(), *results = json_array(), *files = json_array();
    bool checks_signatures = !encoder->quirks.gemini || encoder->quirks.gemini >= 300;
    size_t count = wire_block_count(message);

    for (size_t i = 0; i < count; i++) {
        const struct block *block = &message->blocks.at[i];
        const char *signature = json_str(wire_replay(message, block, "google"), "thoughtSignature");

        if (block->type == BLOCK_TEXT && !str_blank(block->text)) {
            json_append(parts, json_build("{text:s, thoughtSignature:s}", block->text, signature));
        } else if (block->type == BLOCK_CALL) {
            const char *id = json_str(wire_replay(message, block, "google"), "callId");

            if (!signature && !json_first(results) && checks_signatures)
                signature = WIRE_NO_THOUGHT_SIGNATURE;
            json_append(parts,
                        json_build("{functionCall:{id:s, name:o, args:o}, thoughtSignature:s}", id,
                                   wire_tool_name(block->name), wire_arguments(block), signature));
            json_append(results, result_part(encoder, block, id, files));
        } else if (block->type == BLOCK_IMAGE) {
            add_files(encoder, parts, block->files);
        }
    }
    while (json_first(files))
        json_append(results, json_detach(files, json_first(files)));
    json_free(files);
    add_turn(items, message->from_model ? "model" : "user", parts);
    add_turn(items, "user", results);
}

/* Its thoughts are only summaries; the signatures on calls and text stand for the real ones. */
static enum reasoning_rule reasoning_rule(const struct model *model, const struct quirks *quirks)
{
    (void)model, (void)quirks;
    return REASONING_UNSENT;
}

const struct wire wire_gemini = {
    .list_key = "contents",
    .add_path = add_path,
    .head = head,
    .message = message_items,
    .reasoning_rule = reasoning_rule,
    .read = gemini_read,
};
