#include "provider/quirks.h"

#include <ctype.h>

#include "base/text.h"

/* A server is known by its host, or behind a relay by the provider's id or package. */
static const struct {
    enum server server;
    const char *host, *provider, *npm;
} servers[] = {
    {SERVER_AZURE, ".openai.azure.com", "azure", "@ai-sdk/azure"},
    {SERVER_CEREBRAS, "//api.cerebras.ai", "cerebras", "@ai-sdk/cerebras"},
    {SERVER_COPILOT, ".githubcopilot.com", "github-copilot"},
    {SERVER_DEEPSEEK, "//api.deepseek.com", "deepseek"},
    {SERVER_GOOGLE, "//generativelanguage.googleapis.com", "google"},
    {SERVER_GROQ, "//api.groq.com", "groq", "@ai-sdk/groq"},
    {SERVER_KIMI, "//api.moonshot.", "moonshotai*"},
    {SERVER_KIMI, "//api.kimi.", "kimi-*"},
    {SERVER_MISTRAL, ".mistral.ai", "mistral", "@ai-sdk/mistral"},
    {SERVER_OPENAI, "//api.openai.com", "openai"},
    {SERVER_OPENROUTER, "//openrouter.ai", "openrouter", "@openrouter/ai-sdk-provider"},
    {SERVER_XAI, "//api.x.ai", "xai", "@ai-sdk/xai"},
    {SERVER_ZAI, "//api.z.ai", "zai*"},
    {SERVER_ZAI, "//open.bigmodel.cn", "zhipuai*"},
};

static enum server server_of(const struct model *model)
{
    for (size_t i = 0; i < ARRAY_LEN(servers); i++)
        if (str_holds(model->base_url, servers[i].host))
            return servers[i].server;
    for (size_t i = 0; i < ARRAY_LEN(servers); i++)
        if ((servers[i].npm && str_is(model->npm, servers[i].npm)) ||
            text_wildcard(servers[i].provider, model->provider_id))
            return servers[i].server;
    return SERVER_OTHER;
}

int quirks_version(const char *id, const char *line, int unnumbered)
{
    const char *at = strcasestr(id, line);

    if (!at)
        return 0;
    at += strcspn(at, "0123456789");
    if (!at[0] || isdigit((unsigned char)at[1]))
        return unnumbered;
    bool has_minor = (at[1] == '.' || at[1] == '-') && isdigit((unsigned char)at[2]) &&
                     !isalnum((unsigned char)at[3]);
    return (at[0] - '0') * 100 + (has_minor ? at[2] - '0' : 0);
}

struct quirks quirks_of(const struct model *model)
{
    const char *id = model->api_id;
    struct quirks quirks = {.server = server_of(model),
                            .claude = quirks_version(id, "claude", 500),
                            .gemini = quirks_version(id, "gemini", 300),
                            .gpt = quirks_version(id, "gpt-", 0)};

    quirks.is_deepseek = quirks.server == SERVER_DEEPSEEK || str_holds(id, "deepseek");
    quirks.is_kimi = quirks.server == SERVER_KIMI || str_holds(id, "kimi");
    /* Its rules are in its tokenizer and chat template, and so hold on any server. */
    quirks.is_mistral =
        quirks.server == SERVER_MISTRAL || str_holds(id, "stral") || str_holds(id, "xtral");
    quirks.always_thinks = quirks.claude && (str_holds(id, "fable") || str_holds(id, "mythos") ||
                                             (str_holds(id, "opus") && quirks.claude >= 505));
    quirks.openai_reasoning = (quirks.gpt >= 500 && !str_holds(id, "-chat")) ||
                              (id[0] == 'o' && isdigit((unsigned char)id[1]));
    return quirks;
}
