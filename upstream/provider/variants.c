#include "provider/variants.h"

#include "base/text.h"
#include "provider/quirks.h"

enum { BUDGET_HIGH = 16000, BUDGET_MIN = 1024 };

/* The levels that the model's maker documents: "" for a token budget, NULL if it is not known. */
static const char *levels_by_id(const struct model *model)
{
    struct quirks quirks = quirks_of(model);
    int gpt = quirks.openai_reasoning ? quirks.gpt : 0;

    if (quirks.claude >= 407 || gpt >= 506)
        return "low medium high xhigh max";
    if (quirks.claude == 406)
        return "low medium high max";
    if (quirks.claude >= 307 || quirks.gemini == 205)
        return "";
    if (gpt >= 502)
        return "none low medium high xhigh";
    return quirks.gemini >= 300 || quirks.openai_reasoning ? "low medium high" : NULL;
}

bool variants_expected(const struct model *model)
{
    return levels_by_id(model) != NULL;
}

static bool is_openrouter(const struct model *model)
{
    return quirks_of(model).server == SERVER_OPENROUTER;
}

static json *anthropic_effort(const struct model *model, const char *level)
{
    int version = quirks_of(model).claude;

    if (str_is(level, "none"))
        return json_build("{thinking:{type:'disabled'}}");
    if (version && version < 406)
        return json_build("{thinking:{type:'enabled', budgetTokens:I}, effort:s}",
                          MIN_OF((int64_t)BUDGET_HIGH, model_max_output(model) / 2), level);
    return json_build("{thinking:{type:'adaptive', display:s}, effort:s}",
                      version >= 407 ? "summarized" : NULL, level);
}

static json *effort_options(const struct model *model, const char *level)
{
    if (model->protocol == PROTOCOL_ANTHROPIC)
        return anthropic_effort(model, level);
    if (model->protocol == PROTOCOL_GEMINI)
        return json_build("{thinkingConfig:{includeThoughts:true, thinkingLevel:s}}", level);
    if (model->protocol == PROTOCOL_RESPONSES)
        return json_build("{reasoningEffort:s, reasoningSummary:'auto', "
                          "include:['reasoning.encrypted_content']}",
                          level);
    return json_build(is_openrouter(model) ? "{reasoning:{effort:s}}" : "{reasoningEffort:s}",
                      level);
}

/* NULL if the protocol has no way to say it. */
static json *budget_options(const struct model *model, int64_t tokens)
{
    if (model->protocol == PROTOCOL_ANTHROPIC)
        return json_build("{thinking:{type:'enabled', budgetTokens:I}}", tokens);
    if (model->protocol == PROTOCOL_GEMINI)
        return json_build("{thinkingConfig:{includeThoughts:true, thinkingBudget:I}}", tokens);
    return is_openrouter(model) ? json_build("{reasoning:{max_tokens:I}}", tokens) : NULL;
}

static void add_budgets(json *variants, const struct model *model, int64_t most)
{
    most = MIN_OF(most, model_max_output(model) - 1);
    if (most < BUDGET_MIN)
        return;
    int64_t high = most > BUDGET_HIGH ? BUDGET_HIGH : MAX_OF(BUDGET_MIN, most / 2);

    json_add(variants, "high", budget_options(model, high));
    json_add(variants, "max", budget_options(model, most));
}

static void add_levels(json *variants, const struct model *model, const char *levels)
{
    for (struct slice rest = slice_of(levels), word; slice_split(&rest, ' ', &word);) {
        char *level = slice_dup(word);

        json_add(variants, level, effort_options(model, level));
        free(level);
    }
}

static void add_declared(json *variants, const struct model *model, const json *options)
{
    const json *budget = json_find(options, "type", "budget_tokens");

    JSON_EACH (value, json_get(json_find(options, "type", "effort"), "values")) {
        const char *level = json_str_or(value, NULL, "none");

        json_set(variants, level, effort_options(model, level));
    }
    if (budget && !json_first(variants))
        add_budgets(variants, model, json_int(budget, "max", INT32_MAX));
    if (json_first(variants) || !json_find(options, "type", "toggle"))
        return;
    /* These two turn a level into the switch that such a model has. */
    if (is_openrouter(model))
        add_levels(variants, model, "low medium high");
    else if (model->protocol == PROTOCOL_GEMINI)
        add_levels(variants, model, "minimal high");
    if (quirks_of(model).server == SERVER_ZAI && model->protocol == PROTOCOL_CHAT) {
        json_add(variants, "off", json_build("{thinking:{type:'disabled'}}"));
        json_add(variants, "on", json_build("{thinking:{type:'enabled'}}"));
    }
}

static void add_guessed(json *variants, const struct model *model)
{
    const char *levels = levels_by_id(model);

    /* xAI refuses an effort from a model that lists none. */
    if (quirks_of(model).server == SERVER_XAI)
        return;
    if (!levels)
        levels = model->protocol == PROTOCOL_ANTHROPIC ? "" : "low medium high";
    if (!*levels)
        add_budgets(variants, model, str_holds(model->api_id, "flash") ? 24576 : INT32_MAX);
    add_levels(variants, model, levels);
}

json *variants_build(const struct model *model, const json *entry)
{
    const json *options = json_get(entry, "reasoning_options");
    json *variants = json_object();

    if (model->reasons && options)
        add_declared(variants, model, options);
    else if (model->reasons)
        add_guessed(variants, model);
    json_merge(variants, json_get(entry, "variants"));
    for (json *variant = json_first(variants), *next; variant; variant = next) {
        next = json_next(variant);
        if (json_kind(variant) != JSON_OBJECT || json_bool(variant, "disabled", false))
            json_free(json_detach(variants, variant));
        else
            json_set(variant, "disabled", NULL);
    }
    return variants;
}
