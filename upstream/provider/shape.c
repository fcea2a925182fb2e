#include "provider/shape.h"

#include "base/log.h"
#include "base/text.h"
#include "provider/entry.h"

char *shape_address(const char *address)
{
    char *masked = log_mask(address ? address : "");
    char *scheme_end = strstr(masked, "://"), *host = scheme_end ? scheme_end + 3 : masked;

    host[strcspn(host, "?#")] = '\0';
    char *at = strrchr(host, '@');
    if (at)
        memmove(host, at + 1, strlen(at));
    return masked;
}

static bool may_be_secret(const char *key)
{
    static const char *const signs[] = {"key",        "token",  "secret", "password", "auth",
                                        "credential", "header", "url",    "query",    "endpoint"};

    for (size_t i = 0; i < ARRAY_LEN(signs); i++)
        if (str_holds(key, signs[i]))
            return true;
    return false;
}

/* Numbers and switches stay whatever their names, as budgetTokens and setCacheKey must. */
static json *without_secrets(const json *options)
{
    json *shown = json_object();

    JSON_EACH (option, options) {
        const char *key = json_key(option);

        if (!key || (may_be_secret(key) && !(json_kind(option) & (JSON_NUMBER | JSON_BOOL))))
            continue;
        json_add(shown, key,
                 json_kind(option) == JSON_OBJECT ? without_secrets(option) : json_copy(option));
    }
    return shown;
}

json *shape_provider(const char *id, const json *spec, const char *source)
{
    const json *env = json_get(spec, "env");
    json *options = without_secrets(json_get(spec, "options"));

    if (json_str(spec, "options.baseURL")) {
        char *address = shape_address(json_str(spec, "options.baseURL"));

        json_set_str(options, "baseURL", address);
        free(address);
    }
    return json_build("{id:s, name:s, source:s, env:o, options:o}", id,
                      json_str_or(spec, "name", id), source, env ? json_copy(env) : json_array(),
                      options);
}

static json *shape_prices(const json *prices)
{
    return json_build("{input:f, output:f, cache:{read:f, write:f}, tier:c}",
                      json_num(prices, "input", 0), json_num(prices, "output", 0),
                      json_num(prices, "cache_read", 0), json_num(prices, "cache_write", 0),
                      json_get(prices, "tier"));
}

static json *shape_cost(const json *cost)
{
    const json *large = json_get(cost, "context_over_200k");
    json *shown = shape_prices(cost);

    if (json_first(json_get(cost, "tiers"))) {
        json *tiers = json_array();

        JSON_EACH (tier, json_get(cost, "tiers"))
            json_append(tiers, shape_prices(tier));
        json_add(shown, "tiers", tiers);
    }
    if (large)
        json_add(shown, "experimentalOver200K", shape_prices(large));
    return shown;
}

static json *shape_modalities(const json *list, bool image, bool pdf)
{
    return json_build("{text:b, audio:b, image:b, video:b, pdf:b}",
                      !list || json_find(list, NULL, "text"), json_find(list, NULL, "audio"),
                      image || json_find(list, NULL, "image"), json_find(list, NULL, "video"),
                      pdf || json_find(list, NULL, "pdf"));
}

static json *shape_capabilities(const struct model *model, const json *entry)
{
    json *interleaved = model->reasoning_field
                            ? json_build("{field:s}", model->reasoning_field)
                            : json_boolean(json_bool(entry, "interleaved", false));

    return json_build(
        "{temperature:b, reasoning:b, attachment:b, toolcall:b, input:o, output:o, interleaved:o}",
        model->takes_temperature, model->reasons,
        json_bool(entry, "attachment", model->sees_images), json_bool(entry, "tool_call", true),
        shape_modalities(json_at(entry, "modalities.input"), model->sees_images, model->reads_pdfs),
        shape_modalities(json_at(entry, "modalities.output"), false, false), interleaved);
}

static json *shape_model(const char *id, const json *spec, const json *entry)
{
    struct model *model = entry_model(id, spec, entry);
    char *address = shape_address(model->base_url);
    json *shown = json_build(
        "{id:s, providerID:s, name:s, family:s, api:{id:s, url:s, npm:s}, status:s, headers:{}, "
        "options:o, cost:o, limit:{context:I, input:o, output:I}, capabilities:o, "
        "release_date:s, variants:o}",
        model->id, id, model->name, model->family, model->api_id, address, model->npm,
        json_str_or(entry, "status", "active"), without_secrets(json_get(entry, "options")),
        shape_cost(model->cost), model->context_limit,
        model->input_limit ? json_number((double)model->input_limit) : NULL, model->output_limit,
        shape_capabilities(model, entry), json_str_or(entry, "release_date", ""),
        without_secrets(model->variants));

    free(address);
    model_free(model);
    return shown;
}

char *shape_models(const char *id, const json *spec, const json *models)
{
    struct buf text = {0};

    buf_add_char(&text, '{');
    JSON_EACH (entry, models) {
        if (!entry_is_offered(entry))
            continue;
        json *shown = shape_model(id, spec, entry);

        if (text.len > 1)
            buf_add_char(&text, ',');
        json_write_string(&text, slice_of(json_key(entry)));
        buf_add_char(&text, ':');
        json_write(&text, shown);
        json_free(shown);
    }
    buf_add_char(&text, '}');
    return buf_detach(&text);
}
