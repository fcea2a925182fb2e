#include "unit.h"

#include "base/file.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/text.h"
#include "provider/builtin.h"
#include "provider/listing.h"
#include "provider/providers.h"
#include "provider/refresh.h"

extern char **environ;

static char *home;
static struct model *found;
static struct error err;

/* Single quotes stand for double ones. */
static char *quoted(const char *text)
{
    char *copy = xstrdup(text);

    for (char *at = copy; *at; at++)
        if (*at == '\'')
            *at = '"';
    return copy;
}

static json *parse(const char *text)
{
    char *copy = quoted(text);
    json *value = json_parse(slice_of(copy), NULL);

    free(copy);
    assert_non_null(value);
    return value;
}

static void assert_json(const json *value, const char *expected)
{
    char *text = json_text(value), *wanted = quoted(expected);

    assert_string_equal(text, wanted);
    free(wanted);
    free(text);
}

static int set_up(void **state)
{
    static char *nothing[] = {NULL};

    (void)state;
    if (!home)
        home = mkdtemp(xstrdup("/tmp/providers-XXXXXX"));
    environ = nothing;
    setenv("HOME", home, 1);
    setenv("OPENCODE_DISABLE_MODELS_FETCH", "1", 1);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    model_free(found);
    found = NULL;
    error_release(&err);
    return folder_remove(home, NULL);
}

static struct model *find(const char *config_text, const char *name)
{
    json *config = parse(config_text);

    model_free(found);
    error_release(&err);
    found = providers_find(config, name, &err);
    json_free(config);
    return found;
}

static void on_refreshed(void *arg, const char *failure)
{
    assert_null(failure);
    *(bool *)arg = true;
}

static void load_catalog(const char *text)
{
    char *path = path_join(home, "api.json"), *copy = quoted(text);
    bool done = false;

    assert_int_equal(file_replace(path, slice_of(copy), 0600, NULL), 0);
    setenv("OPENCODE_MODELS_PATH", path, 1);
    refresh_now(0, on_refreshed, &done);
    loop_run_until(&done);
    free(copy);
    free(path);
}

TEST(a_key_in_the_usual_variable_is_enough)
{
    static const char *const cases[][4] = {
        {"ANTHROPIC_API_KEY", "anthropic", "anthropic", "https://api.anthropic.com/v1"},
        {"OPENAI_API_KEY", "openai", "responses", "https://api.openai.com/v1"},
        {"GEMINI_API_KEY", "google", "gemini", "https://generativelanguage.googleapis.com/v1beta"},
        {"OPENROUTER_API_KEY", "openrouter", "chat", "https://openrouter.ai/api/v1"},
        {"DEEPSEEK_API_KEY", "deepseek", "chat", "https://api.deepseek.com"},
        {"MOONSHOT_API_KEY", "moonshotai", "chat", "https://api.moonshot.ai/v1"},
        {"KIMI_API_KEY", "kimi-code-plan-global", "chat", "https://api.kimi.ai/coding/v1"},
        {"ZHIPU_API_KEY", "zai", "chat", "https://api.z.ai/api/paas/v4"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        setenv(cases[i][0], " the-key\n", 1);
        assert_non_null(find("{}", NULL));
        assert_string_equal(found->provider_id, cases[i][1]);
        assert_string_equal(protocol_name(found->protocol), cases[i][2]);
        assert_string_equal(found->base_url, cases[i][3]);
        assert_string_equal(found->key, "the-key");
        assert_true(found->context_limit >= 200000);
        unsetenv(cases[i][0]);
    }
    assert_null(find("{}", NULL));
    assert_non_null(strstr(err.message, "run --demo"));
}

TEST(every_built_in_hint_names_a_listed_model)
{
    for (const char *const *id = builtin_ids; *id; id++) {
        json *provider = builtin_provider(*id), *models = json_get(provider, "models");
        const char *best = json_str(provider, "default");

        /* Copilot and Azure have the account's models, and so no list. */
        if (str_among(*id, builtin_local_ids))
            assert_true(json_bool(provider, "local", false));
        else if (!str_is(*id, "github-copilot") && !str_is(*id, "azure"))
            assert_non_null(json_get(models, best));
        assert_true(!best || json_get(models, json_str_or(provider, "small", best)));
        json_free(provider);
    }
}

TEST(a_key_goes_to_no_other_address_than_its_providers)
{
    load_catalog("{'anthropic':{'api':'https://elsewhere.test','models':{'m':{'provider':{'api':"
                 "'https://elsewhere.test'}}}},"
                 "'gateway':{'npm':'own-sdk','env':['GATEWAY_API_KEY'],'models':{'m':{'provider':"
                 "{'npm':'@ai-sdk/anthropic'}}}},"
                 "'nosy':{'env':['NOSY_API_KEY'],'api':'https://nosy.test/${ANTHROPIC_API_KEY}',"
                 "'models':{'m':{}}}}");
    setenv("ANTHROPIC_API_KEY", "anthropic-key", 1);
    setenv("GATEWAY_API_KEY", "gateway-key", 1);
    setenv("NOSY_API_KEY", "nosy-key", 1);
    assert_string_equal(find("{}", "anthropic/m")->base_url, "https://api.anthropic.com/v1");
    assert_null(find("{}", "gateway/m"));
    assert_null(find("{}", "nosy/m"));
    assert_null(
        find("{'provider':{'proxy':{'npm':'@ai-sdk/anthropic','api':'https://proxy.test'}}}",
             "proxy/m")
            ->key);
    setenv("ANTHROPIC_BASE_URL", "https://proxy.test/", 1);
    assert_string_equal(find("{}", "anthropic/m")->base_url, "https://proxy.test/v1");
}

TEST(the_catalog_can_move_a_model_and_fill_in_its_address)
{
    load_catalog("{'hub':{'env':['HUB_HOST','HUB_TOKEN'],'api':'https://${HUB_HOST}/v1','models':{"
                 "'a/b':{'interleaved':{'field':'reasoning_content'}},"
                 "'c':{'provider':{'npm':'@ai-sdk/anthropic','api':'https://${HUB_HOST}/a/'}},"
                 "'d':{'provider':{'shape':'responses'}}}}}");
    assert_null(find("{}", "hub/a/b"));
    assert_non_null(strstr(err.message, "HUB_TOKEN"));
    setenv("HUB_TOKEN", "token", 1);
    assert_null(find("{}", "hub/a/b"));
    assert_non_null(strstr(err.message, "HUB_HOST"));
    setenv("HUB_HOST", "hub.test", 1);
    assert_string_equal(find("{}", "hub/a/b")->reasoning_field, "reasoning_content");
    assert_string_equal(found->key, "token");
    assert_int_equal(find("{}", "hub/c")->protocol, PROTOCOL_ANTHROPIC);
    assert_string_equal(found->base_url, "https://hub.test/a");
    assert_int_equal(find("{}", "hub/d")->protocol, PROTOCOL_RESPONSES);
    assert_string_equal(find("{'provider':{'hub':{'api':'https://own.test'}}}", "hub/c")->base_url,
                        "https://own.test");
    /* A general-purpose token chooses no default. */
    assert_null(find("{}", NULL));
}

TEST(the_config_lies_over_what_is_built_in)
{
    const char *config =
        "{'provider':{'anthropic':{'options':{'apiKey':'','timeout':5,'headers':{'a':'1'}},"
        "'blacklist':['claude-opus-5'],'models':{'quick':{'id':'claude-haiku-4-5','headers':{'b':"
        "'2'},'options':{'timeout':6},'limit':{'context':1000}}}}}}";

    setenv("ANTHROPIC_API_KEY", "from-variable", 1);
    assert_string_equal(find(config, "anthropic/quick")->api_id, "claude-haiku-4-5");
    assert_string_equal(found->key, "from-variable");
    assert_int_equal(found->context_limit, 1000);
    assert_int_equal(found->output_limit, 64000);
    assert_json(found->options, "{'timeout':6}");
    assert_json(found->headers, "{'a':'1','b':'2'}");
    assert_non_null(find(config, "anthropic/claude-not-yet-listed"));
    assert_null(find(config, "anthropic/claude-opus-5"));
    assert_null(find("{'disabled_providers':['anthropic']}", NULL));
    assert_null(find("{'enabled_providers':['openai']}", "anthropic/claude-opus-5"));
    assert_string_equal(
        find("{'provider':{'anthropic':{'whitelist':['claude-opus-5']}}}", NULL)->id,
        "claude-opus-5");
}

static const json *variants_of(const char *npm, const char *id, const char *entry)
{
    char *config =
        xasprintf("{'provider':{'p':{'npm':'%s','api':'https://p.test','models':{'%s':%s}}}}", npm,
                  id, entry);

    assert_non_null(find(config, NULL));
    free(config);
    return found->variants;
}

TEST(variants_follow_the_protocol_and_the_model)
{
    const char *claude = "@ai-sdk/anthropic", *google = "@ai-sdk/google";
    const char *chat = "@ai-sdk/openai-compatible", *sized = "{'limit':{'output':64000}}";

    assert_json(json_get(variants_of(claude, "claude-sonnet-4-20250514", sized), "max"),
                "{'thinking':{'type':'enabled','budgetTokens':31999}}");
    assert_json(json_get(variants_of(claude, "claude-opus-4-6", sized), "max"),
                "{'thinking':{'type':'adaptive'},'effort':'max'}");
    assert_json(json_get(variants_of(claude, "claude-fable-5", sized), "xhigh"),
                "{'thinking':{'type':'adaptive','display':'summarized'},'effort':'xhigh'}");
    assert_json(variants_of(claude, "claude-3-5-haiku", sized), "{}");
    assert_json(json_get(variants_of(google, "gemini-2.5-flash", sized), "max"),
                "{'thinkingConfig':{'includeThoughts':true,'thinkingBudget':24576}}");
    assert_json(json_get(variants_of(google, "gemini-3-pro", sized), "low"),
                "{'thinkingConfig':{'includeThoughts':true,'thinkingLevel':'low'}}");
    assert_json(json_at(variants_of("@ai-sdk/openai", "gpt-5.5", "{}"), "xhigh.reasoningEffort"),
                "'xhigh'");
    assert_json(variants_of(chat, "plain", "{}"), "{}");
    assert_json(variants_of("@ai-sdk/xai", "grok-4", "{'reasoning':true}"), "{}");
    assert_json(variants_of(chat, "m",
                            "{'reasoning_options':[{'type':'effort','values':[null,'low','high']}],"
                            "'variants':{'low':{'disabled':true},'own':{'topP':1}}}"),
                "{'none':{'reasoningEffort':'none'},'high':{'reasoningEffort':'high'},"
                "'own':{'topP':1}}");
}

TEST(seeing_images_does_not_mean_reading_pdfs)
{
    const char *chat = "@ai-sdk/openai-compatible";

    variants_of(chat, "gpt-5", "{'modalities':{'input':['text','image']}}");
    assert_true(found->sees_images && !found->reads_pdfs);
    variants_of(chat, "llava", "{'attachment':true}");
    assert_true(found->sees_images && !found->reads_pdfs);
    variants_of(chat, "m", "{'modalities':{'input':['image','pdf']}}");
    assert_true(found->reads_pdfs);
    variants_of(chat, "claude-opus-5", "{}");
    assert_true(found->reads_pdfs);
}

TEST(the_small_model_stays_with_its_provider)
{
    setenv("ANTHROPIC_API_KEY", "key", 1);
    const char *config = "{'provider':{'own':{'api':'http://127.0.0.1:9','models':{'m':{}}}}}";
    struct model *small = providers_find_small(NULL, find(config, "anthropic/claude-opus-5"));

    assert_string_equal(small->id, "claude-haiku-5-5");
    model_free(small);
    json *parsed = parse(config);
    small = providers_find_small(parsed, find(config, NULL));
    assert_string_equal(small->provider_id, "own");
    model_free(small);
    json_free(parsed);
}

TEST(cost_follows_the_tier_of_the_prompt)
{
    struct model model = {
        .cost = parse("{'input':1,'output':10,'cache_read':0.1,'tiers':[{'input':2,'output':20,"
                      "'tier':{'type':'context','size':1000000}}]}")};

    assert_float_equal(model_cost(&model, &(struct usage){500000, 1000, 1000, 500000}), 0.57, 1e-6);
    assert_float_equal(model_cost(&model, &(struct usage){1000000, 0, 0, 0, 500000}), 3.0, 1e-6);
    json_free(model.cost);
}

TEST(the_output_cap_leaves_room_for_input)
{
    assert_int_equal(model_max_output(&(struct model){.output_limit = 128000}), 32000);
    assert_int_equal(model_max_output(&(struct model){.output_limit = 4096}), 4096);
    assert_int_equal(model_max_output(&(struct model){.context_limit = 9000, .output_limit = 9000}),
                     3000);
}

TEST(lists_hold_no_secret)
{
    json *config = parse(
        "{'provider':{'own':{'options':{'apiKey':'hush1','baseURL':'https://u:hush2@own.test/"
        "v1?k=hush3','headers':{'x':'hush4'},'timeout':7},'models':{'m':{'headers':{'y':'hush5'},"
        "'options':{'apiKey':'hush6'},'variants':{'v':{'extra':{'authToken':'hush7'}}}}}}}}");

    setenv("OPENAI_API_KEY", "hush8", 1);
    char *all = listing_all(config, NULL, LISTING_ALL_MODELS, NULL);
    char *connected = listing_connected(config);
    json *listing = json_parse(slice_of(all), NULL);

    assert_null(strstr(all, "hush"));
    assert_null(strstr(connected, "hush"));
    assert_json(json_get(listing, "connected"), "['own','openai']");
    assert_json(json_get(json_first(json_get(listing, "all")), "options"),
                "{'timeout':7,'baseURL':'https://own.test/v1'}");
    json_free(listing);
    free(connected);
    free(all);
    json_free(config);
}

TEST(ollama_host_takes_its_usual_forms)
{
    static const char *const cases[][2] = {{"0.0.0.0", "http://127.0.0.1:11434/v1"},
                                           {":9", "http://127.0.0.1:9/v1"},
                                           {"box.test", "http://box.test:11434/v1"},
                                           {"[::1]", "http://[::1]:11434/v1"},
                                           {"https://box.test/", "https://box.test/v1"}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        setenv("OLLAMA_HOST", cases[i][0], 1);
        assert_string_equal(find("{}", "ollama/m")->base_url, cases[i][1]);
    }
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_key_in_the_usual_variable_is_enough),
        CASE(every_built_in_hint_names_a_listed_model),
        CASE(a_key_goes_to_no_other_address_than_its_providers),
        CASE(the_catalog_can_move_a_model_and_fill_in_its_address),
        CASE(the_config_lies_over_what_is_built_in),
        CASE(variants_follow_the_protocol_and_the_model),
        CASE(seeing_images_does_not_mean_reading_pdfs),
        CASE(the_small_model_stays_with_its_provider),
        CASE(cost_follows_the_tier_of_the_prompt),
        CASE(the_output_cap_leaves_room_for_input),
        CASE(lists_hold_no_secret),
        CASE(ollama_host_takes_its_usual_forms),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
