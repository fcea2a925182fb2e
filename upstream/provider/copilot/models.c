/* Copilot's GET /models, turned into entries. The list is kept in the cache root, a file for each
 * address and token, so that a turn seldom waits for it. */
#include "base/clock.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/text.h"
#include "provider/copilot/copilot.h"
#include "provider/entry.h"
#include "provider/quirks.h"

#define MESSAGES "@ai-sdk/anthropic"
#define RESPONSES "@ai-sdk/openai"
#define CHAT "@ai-sdk/openai-compatible"

enum {
    FRESH_MS = 60 * 60 * 1000,
    ASK_AGAIN_MS = 60 * 1000, /* for a model that the list lacks, or after a failure */
    TIMEOUT_MS = 5000,
    MAX_BYTES = 4 << 20,
};

struct inquiry {
    char *path;
    struct oauth_request *request;
    loop_fn done; /* NULL if nobody waits */
    void *arg;
};

static VEC(struct inquiry *) inquiries;
/* The latest answer, which serves also where the cache cannot be written. */
static struct {
    char *path, *failure;
    json *list;
    int64_t time;
} latest;

const char *copilot_usual_package(const char *model_id)
{
    if (quirks_version(model_id, "claude", 1))
        return MESSAGES;
    return quirks_version(model_id, "gpt-", 0) >= 500 ? RESPONSES : CHAT;
}

static const char *package_of(const json *item)
{
    const json *endpoints = json_get(item, "supported_endpoints");

    if (json_find(endpoints, NULL, "/v1/messages"))
        return MESSAGES;
    return json_find(endpoints, NULL, "/responses") ? RESPONSES : CHAT;
}

static json *reasoning_options(const json *supports)
{
    const json *levels = json_get(supports, "reasoning_effort");

    if (json_first(levels))
        return json_build("[{type:'effort', values:c}]", levels);
    if (json_get(supports, "max_thinking_budget"))
        return json_build("[{type:'budget_tokens', max:c}]",
                          json_get(supports, "max_thinking_budget"));
    return NULL;
}

static json *modalities_of(const json *capabilities)
{
    const json *types = json_at(capabilities, "limits.vision.supported_media_types");

    return json_build("{input:['text', s, s]}",
                      json_bool(capabilities, "supports.vision", false) ? "image" : NULL,
                      json_find(types, NULL, "application/pdf") ? "pdf" : NULL);
}

/* A model that the picker hides can still be named, and then has its endpoint and limits. */
static json *entry_of(const json *item)
{
    const json *limits = json_at(item, "capabilities.limits");
    const json *supports = json_at(item, "capabilities.supports");
    int64_t input = json_int(limits, "max_prompt_tokens", 0);
    json *options = reasoning_options(supports);
    bool offered = json_bool(item, "model_picker_enabled", false) && json_first(limits) &&
                   !json_is(item, "policy.state", "disabled");

    return json_build(
        "{name:s, family:s, status:s, provider:{npm:s}, tool_call:b, attachment:b,"
        "reasoning:b, reasoning_options:o, limit:{context:I, input:I, output:I},"
        "modalities:o, cost:{input:0, output:0}}",
        json_str(item, "name"),
        str_starts(json_str(item, "id"), "claude-sonnet") ? "claude-sonnet" : NULL,
        offered ? NULL : "deprecated", package_of(item), json_bool(supports, "tool_calls", false),
        json_bool(supports, "vision", false),
        options || json_bool(supports, "adaptive_thinking", false), options,
        json_int(limits, "max_context_window_tokens", input), input,
        json_int(limits, "max_output_tokens", 0), modalities_of(json_get(item, "capabilities")));
}

static char *cache_path(const struct provider *provider, const char *address)
{
    char *account = xasprintf("%s %s", address, provider->key ? provider->key : "");
    char *digest = sha256_hex(slice_of(account)), *name = xasprintf("copilot/%.16s.json", digest);
    char *path = root_path(ROOT_CACHE, name);

    free(name);
    free(digest);
    free(account);
    return path;
}

/* {time, models}, or NULL. */
static json *read_list(const char *path)
{
    struct buf text = {0};

    if (latest.list && str_is(latest.path, path))
        return json_copy(latest.list);
    json *list =
        file_read(&text, path, MAX_BYTES, NULL) == 0 ? json_parse(buf_slice(&text), NULL) : NULL;

    buf_release(&text);
    return list;
}

static json *keep_list(const char *path, const json *items)
{
    json *list = json_build("{time:I, models:{}}", clock_now_ms());

    JSON_EACH (item, items)
        if (json_str(item, "id") && !json_is(item, "capabilities.type", "embeddings"))
            json_set(json_get(list, "models"), json_str(item, "id"), entry_of(item));
    char *text = json_text(list);

    file_replace(path, slice_of(text), 0600, NULL);
    free(text);
    return list;
}

json *copilot_models(const struct provider *provider)
{
    char *address = provider_address(provider, NULL, NULL);
    char *path = address ? cache_path(provider, address) : NULL;
    json *list = path ? read_list(path) : NULL;
    json *models = json_detach(list, json_get(list, "models"));

    json_free(list);
    free(path);
    free(address);
    return models;
}

const char *copilot_failure(void)
{
    return latest.failure;
}

static void conclude(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiries.len; i++)
        if (inquiries.at[i] == inquiry)
            VEC_REMOVE(inquiries, i);
    if (inquiry->done)
        inquiry->done(inquiry->arg);
    free(inquiry->path);
    free(inquiry);
}

static void on_answer(void *arg, int status, const json *answer, const char *failure)
{
    struct inquiry *inquiry = arg;

    if (status == 401)
        failure = "the login was refused";
    else if (!failure && json_kind(json_get(answer, "data")) != JSON_ARRAY)
        failure = "the answer is not a list of models";
    str_set(&latest.path, inquiry->path);
    str_set(&latest.failure, failure);
    json_free(latest.list);
    latest.list = failure ? NULL : keep_list(inquiry->path, json_get(answer, "data"));
    latest.time = clock_steady_ms();
    conclude(inquiry);
}

static void ask(struct inquiry *inquiry, const struct provider *provider, const char *address)
{
    struct model account = {.key = provider->key,
                            .headers = json_at(provider->spec, "options.headers")};
    json *headers = model_headers(&account);
    char *url = xasprintf("%s/models", address);

    inquiry->request =
        oauth_fetch(&(struct http_spec){.url = url, .headers = headers, .timeout_ms = TIMEOUT_MS},
                    on_answer, inquiry);
    *VEC_PUSH(inquiries) = inquiry;
    free(url);
    json_free(headers);
}

void copilot_prepare(const struct provider *provider, const char *model_id, loop_fn done, void *arg)
{
    char *address = provider_address(provider, NULL, NULL);
    char *path = address ? cache_path(provider, address) : NULL;
    json *list = path ? read_list(path) : NULL;
    bool listed = json_get(json_get(list, "models"), model_id) != NULL;
    int64_t age_ms = llabs(clock_now_ms() - json_int(list, "time", 0));
    bool asks = path && age_ms >= (model_id && !listed ? ASK_AGAIN_MS : FRESH_MS) &&
                !(str_is(latest.path, path) && clock_steady_ms() - latest.time < ASK_AGAIN_MS);

    if (asks) {
        struct inquiry *inquiry = xmalloc(sizeof(*inquiry));

        *inquiry = (struct inquiry){xstrdup(path), NULL, listed ? NULL : done, arg};
        ask(inquiry, provider, address);
    }
    json_free(list);
    free(path);
    free(address);
    if (!asks || listed)
        done(arg);
}

void copilot_stop(void)
{
    while (inquiries.len) {
        oauth_cancel(inquiries.at[0]->request);
        conclude(inquiries.at[0]);
    }
}
