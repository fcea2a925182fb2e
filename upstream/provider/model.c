#include "provider/model.h"

#include <strings.h>

#include "base/identity.h"
#include "base/net.h"
#include "base/text.h"

enum { OUTPUT_CAP = 32000, OUTPUT_WHEN_UNKNOWN = 16000 };

struct model *model_copy(const struct model *model)
{
    struct model *copy = xmalloc(sizeof(*copy));

    *copy = *model;
    copy->provider_id = xstrdup(model->provider_id);
    copy->id = xstrdup(model->id);
    copy->api_id = xstrdup(model->api_id);
    copy->name = xstrdup(model->name);
    copy->family = xstrdup(model->family);
    copy->npm = xstrdup(model->npm);
    copy->base_url = xstrdup(model->base_url);
    copy->key = xstrdup(model->key);
    copy->reasoning_field = xstrdup(model->reasoning_field);
    copy->headers = json_copy(model->headers);
    copy->options = json_copy(model->options);
    copy->variants = json_copy(model->variants);
    copy->cost = json_copy(model->cost);
    copy->login = json_copy(model->login);
    return copy;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    free(model->provider_id);
    free(model->id);
    free(model->api_id);
    free(model->name);
    free(model->family);
    free(model->npm);
    free(model->base_url);
    free(model->key);
    free(model->reasoning_field);
    json_free(model->headers);
    json_free(model->options);
    json_free(model->variants);
    json_free(model->cost);
    json_free(model->login);
    free(model);
}

const char *protocol_name(enum protocol protocol)
{
    static const char *const names[] = {[PROTOCOL_CHAT] = "chat",
                                        [PROTOCOL_RESPONSES] = "responses",
                                        [PROTOCOL_ANTHROPIC] = "anthropic",
                                        [PROTOCOL_GEMINI] = "gemini"};

    return names[protocol];
}

int64_t model_max_output(const struct model *model)
{
    const char *chosen = env_get("OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX");
    int64_t cap;

    if (!chosen || !str_to_int(chosen, &cap) || cap < 1)
        cap = model->output_limit > 0 ? OUTPUT_CAP : OUTPUT_WHEN_UNKNOWN;
    if (model->output_limit > 0)
        cap = MIN_OF(cap, model->output_limit);
    /* Many catalog entries give the whole window as the output limit. */
    if (model->context_limit > 0 && cap > model->context_limit / 3)
        cap = MAX_OF(1, model->context_limit / 3);
    return cap;
}

bool model_is_hosted(const struct model *model)
{
    struct origin origin = {0};
    bool near = model->is_local || (!model->plan && origin_parse(&origin, model->base_url) &&
                                    net_scope(origin.host) != SCOPE_PUBLIC);

    origin_release(&origin);
    return !near;
}

/* The prices of the highest tier that a prompt of this size exceeds. */
static const json *prices_for(const json *cost, int64_t prompt)
{
    const json *tiers = json_get(cost, "tiers"), *prices = cost;
    int64_t reached = 0;

    if (!json_first(tiers) && prompt > 200000 && json_get(cost, "context_over_200k"))
        return json_get(cost, "context_over_200k");
    JSON_EACH (tier, tiers) {
        int64_t size = json_int(tier, "tier.size", 0);

        if (prompt > size && size > reached) {
            reached = size;
            prices = tier;
        }
    }
    return prices;
}

double model_cost(const struct model *model, const struct usage *usage)
{
    const json *prices =
        prices_for(model->cost, usage->input + usage->cache_read + usage->cache_write);
    double input = json_num(prices, "input", 0), output = json_num(prices, "output", 0);

    /* With no price of their own, cached tokens cost what other input does. */
    return ((double)usage->input * input + (double)usage->output * output +
            (double)usage->reasoning * json_num(prices, "reasoning", output) +
            (double)usage->cache_read * json_num(prices, "cache_read", input) +
            (double)usage->cache_write * json_num(prices, "cache_write", input)) /
           1e6;
}

json *model_headers(const struct model *model)
{
    const char *name = model->plan                             ? NULL
                       : model->protocol == PROTOCOL_ANTHROPIC ? "x-api-key"
                       : model->protocol == PROTOCOL_GEMINI    ? "x-goog-api-key"
                       : str_is(model->npm, "@ai-sdk/azure")   ? "api-key"
                                                               : NULL;
    json *headers = json_build("{anthropic-version:s}",
                               model->protocol == PROTOCOL_ANTHROPIC ? "2023-06-01" : NULL);

    if (model->key) {
        char *value = xasprintf("%s%s", name ? "" : "Bearer ", model->key);

        json_set_str(headers, name ? name : "authorization", value);
        free(value);
    }
    JSON_EACH (own, model->headers) {
        json *same = json_first(headers);

        while (same && strcasecmp(json_key(same), json_key(own)) != 0)
            same = json_next(same);
        json_free(json_detach(headers, same));
        json_add(headers, json_key(own), json_copy(own));
    }
    return headers;
}
