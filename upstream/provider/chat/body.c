/* Requests in OpenAI's Chat Completions format, which most servers copy. */
#include "base/text.h"
#include "provider/chat/events.h"
#include "provider/chat/messages.h"

static const struct option_place places[] = {
    {"reasoningEffort", "reasoning_effort"},
    {"reasoningFormat", "reasoning_format"},
    {"textVerbosity", "verbosity"},
    {"temperature", "temperature", true},
    {"topP", "top_p", true},
    {"topK", "top_k", true},
    {"frequencyPenalty", "frequency_penalty", true},
    {"presencePenalty", "presence_penalty", true},
    {"parallelToolCalls", "parallel_tool_calls"},
    {"serviceTier", "service_tier"},
    {"promptCacheKey", "prompt_cache_key"},
    {0},
};

/* Options that set up the client, or that belong to another protocol, and the keys that are ours.
 */
static const char *const never_passed[] = {
    "apiKey",
    "apiVersion",
    "authToken",
    "baseURL",
    "blockBinding",
    "cacheMarks",
    "chunkTimeout",
    "compatibility",
    "enterpriseUrl",
    "extraBody",
    "fetch",
    "headerTimeout",
    "headers",
    "include",
    "includeUsage",
    "litellmProxy",
    "maxRetries",
    "model",
    "name",
    "organization",
    "project",
    "queryParams",
    "reasoningSummary",
    "region",
    "resourceName",
    "setCacheKey",
    "stream",
    "timeout",
    "tools",
    "useCompletionUrls",
    "supportsStructuredOutputs",
    "useDeploymentBasedUrls",
    NULL,
};

static void add_path(const struct encoder *encoder, struct buf *url)
{
    (void)encoder;
    buf_add_str(url, "/chat/completions");
}

static bool is_placed(const char *option)
{
    for (const struct option_place *place = places; place->option; place++)
        if (str_is(place->option, option))
            return true;
    return false;
}

/* The servers that we know have no field in camel case, and some refuse what they do not know. */
static bool is_for_a_client(const struct encoder *encoder, const char *option)
{
    return str_among(option, never_passed) || (encoder->quirks.server != SERVER_OTHER &&
                                               strpbrk(option, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
}

/* Servers have fields of their own, so an option that is unknown here is sent as it stands. */
static void pass_other_options(const struct encoder *encoder, json *body)
{
    JSON_EACH (option, encoder->options) {
        const char *key = json_key(option);

        if (!is_placed(key) && !is_for_a_client(encoder, key))
            json_set(body, key, json_kind(option) == JSON_NULL ? NULL : json_copy(option));
    }
}

static json *tools(const struct encoder *encoder)
{
    const json *specs = encoder->request->tools;
    json *list = json_first(specs) ? json_array() : NULL;

    JSON_EACH (spec, specs)
        json_append(list,
                    json_build("{type:'function', function:{name:o, description:r, parameters:o}}",
                               wire_tool_name(json_str(spec, "name")),
                               json_get(spec, "description"), wire_schema(encoder, spec)));
    return list;
}

static void add_defaults(const struct encoder *encoder, json *body)
{
    enum server server = encoder->quirks.server;
    bool is_openai = server == SERVER_OPENAI || server == SERVER_AZURE;
    bool newer_cap = is_openai || (encoder->quirks.openai_reasoning && server != SERVER_OPENROUTER);

    if (encoder_caps_output(encoder))
        json_set_num(body, newer_cap ? "max_completion_tokens" : "max_tokens",
                     (double)encoder->max_output);
    if (json_bool(encoder->options, "includeUsage", server != SERVER_MISTRAL))
        json_add(body, "stream_options", json_build("{include_usage:true}"));
    if (json_bool(encoder->options, "setCacheKey", is_openai || server == SERVER_OPENROUTER))
        json_set_str(body, "prompt_cache_key", encoder->request->session_id);
    if (server == SERVER_ZAI && encoder->model->reasons)
        json_add(body, "thinking", json_build("{type:'enabled'}"));
}

static void adjust_to_server(const struct encoder *encoder, json *body)
{
    enum server server = encoder->quirks.server;
    const char *effort = json_str(body, "reasoning_effort");
    const json *efforts = encoder->model->variants;

    if (server == SERVER_ZAI && json_is(body, "thinking.type", "enabled") &&
        !json_at(body, "thinking.clear_thinking"))
        json_set_bool(json_get(body, "thinking"), "clear_thinking", false);
    if (server == SERVER_OPENROUTER && effort) {
        json_set_str(json_ensure(body, "reasoning"), "effort", effort);
        json_set(body, "reasoning_effort", NULL);
    }
    if (server == SERVER_GROQ || server == SERVER_MISTRAL) {
        json_set(body, "verbosity", NULL);
        json_set(body, "top_k", NULL);
    }
    /* From GPT-5.4, OpenAI takes tools in this format with no effort but none. */
    if ((server == SERVER_OPENAI || server == SERVER_AZURE) && encoder->quirks.gpt >= 504 &&
        json_first(encoder->request->tools))
        json_set_str(body, "reasoning_effort",
                     !json_first(efforts) || json_get(efforts, "none") ? "none" : NULL);
}

static json *head(const struct encoder *encoder)
{
    const struct request *request = encoder->request;
    const struct quirks *quirks = &encoder->quirks;
    json *body = json_build("{model:s, stream:true}", encoder->model->api_id);

    add_defaults(encoder, body);
    wire_place_options(
        encoder, places,
        !quirks->openai_reasoning && quirks->server != SERVER_KIMI && quirks->claude < 407, body);
    pass_other_options(encoder, body);
    adjust_to_server(encoder, body);
    json_add(body, "tools", tools(encoder));
    if (!json_first(request->tools))
        json_set(body, "parallel_tool_calls", NULL);
    else if (request->tools_declined)
        json_set_str(body, "tool_choice", "none");
    return body;
}

const struct wire wire_chat = {
    .list_key = "messages",
    .add_path = add_path,
    .head = head,
    .message = chat_message,
    .before = chat_before,
    .takes_marks = chat_takes_marks,
    .reasoning_rule = chat_reasoning_rule,
    .state_size = sizeof(struct chat_state),
    .read = chat_read,
    .close = chat_close,
};
