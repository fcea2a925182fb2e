#include "provider/entry.h"

#include "base/text.h"
#include "provider/copilot/copilot.h"
#include "provider/variants.h"

#define COMPATIBLE "@ai-sdk/openai-compatible"

/* Any package not listed is taken to speak Chat Completions. */
static const struct package {
    const char *npm;
    enum protocol protocol;
    const char *address;
} packages[] = {
    {"@ai-sdk/anthropic", PROTOCOL_ANTHROPIC, "https://api.anthropic.com/v1"},
    {"@ai-sdk/openai", PROTOCOL_RESPONSES, "https://api.openai.com/v1"},
    {"@ai-sdk/google", PROTOCOL_GEMINI, "https://generativelanguage.googleapis.com/v1beta"},
    {"@ai-sdk/azure", PROTOCOL_RESPONSES},
    {"@openrouter/ai-sdk-provider", PROTOCOL_CHAT, "https://openrouter.ai/api/v1"},
    {"@ai-sdk/groq", PROTOCOL_CHAT, "https://api.groq.com/openai/v1"},
    {"@ai-sdk/mistral", PROTOCOL_CHAT, "https://api.mistral.ai/v1"},
    {"@ai-sdk/xai", PROTOCOL_CHAT, "https://api.x.ai/v1"},
    {"@ai-sdk/cerebras", PROTOCOL_CHAT, "https://api.cerebras.ai/v1"},
    {"@ai-sdk/togetherai", PROTOCOL_CHAT, "https://api.together.xyz/v1"},
    {"@ai-sdk/deepinfra", PROTOCOL_CHAT, "https://api.deepinfra.com/v1/openai"},
    {"@ai-sdk/perplexity", PROTOCOL_CHAT, "https://api.perplexity.ai"},
};

static struct package package_named(const char *npm)
{
    for (size_t i = 0; i < ARRAY_LEN(packages); i++)
        if (str_is(npm, packages[i].npm))
            return packages[i];
    return (struct package){npm, PROTOCOL_CHAT};
}

static const char *npm_of(const json *spec, const json *entry)
{
    return json_str_or(entry, "provider.npm", json_str_or(spec, "npm", COMPATIBLE));
}

const char *entry_address(const json *spec, const json *entry)
{
    const char *npm = npm_of(spec, entry);
    /* Only the provider's own package supplies a default. Going by a model's would send a
     * gateway's key to the model's maker. */
    const char *choices[] = {json_str(spec, "options.baseURL"), json_str(entry, "provider.api"),
                             json_str(spec, "api"), package_named(json_str(spec, "npm")).address};

    /* These sign their requests or frame their replies in ways of their own. */
    if (str_is(npm, "@ai-sdk/amazon-bedrock") || str_starts(npm, "@ai-sdk/google-vertex"))
        return NULL;
    for (size_t i = 0; i < ARRAY_LEN(choices); i++)
        if (!str_blank(choices[i]))
            return choices[i];
    return NULL;
}

static void take_inputs(struct model *model, const json *entry)
{
    static const char *const seeing[] = {"claude", "gemini", "gpt-4o", "gpt-4.1", "gpt-5", "gpt-6"};
    const json *inputs = json_at(entry, "modalities.input");
    bool known = false;

    if (inputs) {
        model->sees_images = json_find(inputs, NULL, "image");
        model->reads_pdfs = json_find(inputs, NULL, "pdf");
        return;
    }
    for (size_t i = 0; i < ARRAY_LEN(seeing); i++)
        known |= str_holds(model->api_id, seeing[i]);
    model->sees_images = json_bool(entry, "attachment", known);
    /* Few servers that copy Chat Completions have copied its part for files. */
    model->reads_pdfs = model->sees_images && (known || model->protocol != PROTOCOL_CHAT);
}

static void take_options(struct model *model, const json *spec, const json *entry)
{
    model->options = json_object();
    json_merge(model->options, json_get(spec, "options"));
    json_merge(model->options, json_get(entry, "options"));
    model->headers = json_object();
    json_merge(model->headers, json_get(model->options, "headers"));
    json_merge(model->headers, json_get(entry, "headers"));
    json_set(model->options, "apiKey", NULL);
    json_set(model->options, "headers", NULL);
}

struct model *entry_model(const char *provider_id, const json *spec, const json *entry)
{
    struct model *model = xcalloc(1, sizeof(*model));
    const char *id = json_key(entry), *api_id = json_str_or(entry, "id", id);
    const char *shape = json_str(entry, "provider.shape");

    model->provider_id = xstrdup(provider_id);
    model->id = xstrdup(id);
    model->api_id = xstrdup(api_id);
    model->name = xstrdup(json_str_or(entry, "name", id));
    model->family = xstrdup(json_str_or(entry, "family", ""));
    model->npm = xstrdup(str_is(provider_id, COPILOT_ID) && !json_str(entry, "provider.npm")
                             ? copilot_usual_package(api_id)
                             : npm_of(spec, entry));
    model->protocol = package_named(model->npm).protocol;
    if (shape && model->protocol != PROTOCOL_ANTHROPIC && model->protocol != PROTOCOL_GEMINI)
        model->protocol = str_is(shape, "responses") ? PROTOCOL_RESPONSES : PROTOCOL_CHAT;
    model->base_url = xstrdup(entry_address(spec, entry));
    take_options(model, spec, entry);
    model->cost = json_copy(json_get(entry, "cost"));
    model->context_limit = MAX_OF(0, json_int(entry, "limit.context", 0));
    model->input_limit = MAX_OF(0, json_int(entry, "limit.input", 0));
    model->output_limit = MAX_OF(0, json_int(entry, "limit.output", 0));

    bool known_to_reason = variants_expected(model);
    model->reasons = json_bool(entry, "reasoning",
                               known_to_reason || json_first(json_get(entry, "reasoning_options")));
    take_inputs(model, entry);
    model->takes_temperature = json_bool(entry, "temperature", !known_to_reason);
    model->reasoning_field =
        xstrdup(json_str_or(entry, "interleaved.field", json_str(entry, "interleaved")));
    model->variants = variants_build(model, entry);
    return model;
}

bool entry_is_offered(const json *entry)
{
    return !json_is(entry, "status", "deprecated") && !json_is(entry, "status", "alpha");
}

static bool can_code(const json *entry)
{
    const json *outputs = json_at(entry, "modalities.output");

    return entry_is_offered(entry) && json_bool(entry, "tool_call", true) &&
           json_count(outputs) <= 1 && (!outputs || json_find(outputs, NULL, "text"));
}

/* Whether a whole word of the id marks a model made to be cheap; "gemini" and "minimax" do not. */
static bool is_small(const json *entry)
{
    static const char *const words[] = {"haiku", "nano",  "luna",  "mini",
                                        "lite",  "flash", "small", NULL};
    const char *id = json_key(entry);
    bool found = false;

    while (*id && !found) {
        size_t len = strcspn(id, "-/:_");
        char *word = xstrndup(id, len);

        found = str_among(word, words);
        free(word);
        id += len + (id[len] ? 1 : 0);
    }
    return found;
}

static int rank(const json *entry)
{
    static const char *const favoured[] = {"claude-sonnet", "gpt-sol", "gpt-codex", "kimi-k3"};
    const char *family = json_str(entry, "family");

    if (!can_code(entry))
        return 0;
    if (json_bool(entry, "loaded", false))
        return 100;
    for (size_t i = 0; i < ARRAY_LEN(favoured); i++)
        if (str_is(family, favoured[i]))
            return 50 - (int)i;
    /* With no date it comes from the config or a local server, whose first is the choice. */
    return !json_str(entry, "release_date") ? 3 : is_small(entry) ? 1 : 2;
}

static bool is_newer(const json *entry, const json *other)
{
    return strcmp(json_str_or(entry, "release_date", ""), json_str_or(other, "release_date", "")) >
           0;
}

const json *entry_best(const json *spec, const json *models)
{
    const json *best = json_get(models, json_str(spec, "default"));

    if (best && entry_is_offered(best))
        return best;
    best = NULL;
    JSON_EACH (entry, models)
        if (entry_is_offered(entry) && (!best || rank(entry) > rank(best) ||
                                        (rank(entry) == rank(best) && is_newer(entry, best))))
            best = entry;
    return best;
}

const json *entry_small(const json *spec, const json *models, const struct model *main)
{
    const json *best = json_get(models, json_str(spec, "small"));
    double price = json_num(main->cost, "input", 0);

    if (best && entry_is_offered(best))
        return !main->cost || json_num(best, "cost.input", 0) <= price ? best : NULL;
    best = NULL;
    /* Free models are left out, since their hosts may keep what they are sent. */
    JSON_EACH (entry, models)
        if (can_code(entry) && is_small(entry) && json_num(entry, "cost.input", 0) > 0 &&
            json_num(entry, "cost.input", 0) < price && (!best || is_newer(entry, best)))
            best = entry;
    return best;
}
