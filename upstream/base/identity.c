#include "base/identity.h"

#include <strings.h>

#include "base/path.h"

static const struct identity plain = {"agent", CONTRACT_VERSION, "AGENT_"};
static const struct identity *current = &plain;

void identity_set(const struct identity *identity)
{
    current = identity;
}

const struct identity *identity(void)
{
    return current;
}

char *root_path(enum root root, const char *name)
{
    static const struct {
        const char *variable, *in_home;
    } roots[] = {
        [ROOT_CONFIG] = {"XDG_CONFIG_HOME", "/.config"},
        [ROOT_DATA] = {"XDG_DATA_HOME", "/.local/share"},
        [ROOT_STATE] = {"XDG_STATE_HOME", "/.local/state"},
        [ROOT_CACHE] = {"XDG_CACHE_HOME", "/.cache"},
    };
    const char *set = env_get(roots[root].variable);
    bool usable = set && *set == '/';
    char *loose = xasprintf("%s%s/%s/%s", usable ? set : path_home(),
                            usable ? "" : roots[root].in_home, current->name, name ? name : "");
    char *path = path_resolve("/", loose);

    free(loose);
    return path;
}

const char *env_get(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

const char *env_own(const char *suffix)
{
    char *name = xasprintf("%s%s", current->env_prefix, suffix);
    const char *value = env_get(name);

    free(name);
    return value;
}

bool env_is_on(const char *value)
{
    return value && (strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0);
}

bool env_is_off(const char *value)
{
    return value && (strcmp(value, "0") == 0 || strcasecmp(value, "false") == 0);
}
