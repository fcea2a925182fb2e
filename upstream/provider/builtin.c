#include "provider/builtin.h"

#include "base/embedded.h"
#include "base/identity.h"
#include "base/text.h"

extern const struct embedded_file builtin_providers[];

const char *const builtin_ids[] = {
    "anthropic",
    "openai",
    "google",
    "openrouter",
    "deepseek",
    "moonshotai",
    "kimi-code-plan-global",
    "zai",
    "zai-coding-plan",
    "github-copilot",
    "azure",
    "ollama",
    "lmstudio",
    "llama.cpp",
    NULL,
};

const char *const builtin_local_ids[] = {"ollama", "lmstudio", "llama.cpp", NULL};

/* Other programs read these variables too, and most want no "/v1"; Ollama's can be a bare host. */
static char *address_from(const char *value)
{
    struct slice text = slice_trim(slice_of(value));
    const char *scheme_end = slice_find(text, slice_of("://"));

    while (slice_ends(text, "/"))
        text.len--;
    if (scheme_end)
        return xasprintf("%.*s%s", SLICE_ARGS(text),
                         slice_count(text, '/') > 2 && !slice_ends(text, "/anthropic") ? ""
                                                                                       : "/v1");

    bool has_port = slice_count(text, ':') && !slice_ends(text, "]");
    if (slice_starts(text, "0.0.0.0"))
        text = slice_part(text, strlen("0.0.0.0"), text.len);
    return xasprintf("http://%s%.*s%s/v1", !text.len || *text.data == ':' ? "127.0.0.1" : "",
                     SLICE_ARGS(text), has_port ? "" : ":11434");
}

json *builtin_provider(const char *id)
{
    char *name = xasprintf("%s.json", id);
    const struct embedded_file *file = embedded_find(builtin_providers, name);
    json *provider = file ? json_parse((struct slice){file->data, file->len}, NULL) : NULL;
    const char *variable = json_str(provider, "api_env");

    if (variable && env_get(variable)) {
        char *address = address_from(env_get(variable));

        json_set_str(provider, "api", address);
        free(address);
    }
    free(name);
    return provider;
}
