#include "session/role.h"

#include "base/text.h"
#include "session/wording.h"

/* A role has no subagents and no MCP tools, which could reach the tracker. */
static const struct role {
    const char *name, *prompt;
    const char *permissions; /* beyond those that every role has */
    unsigned fences;
    bool read_only;
} roles[] = {
    {"clarifier", "role/clarifier.md", "question webfetch websearch", FENCE_COMMITS, true},
    {"coder", "role/coder.md", "question webfetch edit todowrite lsp", 0},
    {"reviewer", "role/reviewer.md", "lsp", FENCE_COMMITS},
};

static const char shared_permissions[] = "bash read grep glob skill external_directory doom_loop";

static const struct role *find_role(const json *session)
{
    for (size_t i = 0; i < ARRAY_LEN(roles); i++)
        if (json_is(session, "metadata.role.name", roles[i].name))
            return &roles[i];
    return NULL;
}

static void allow_each(struct rules *rules, const char *permissions)
{
    struct strv names = {0};

    text_split_words(&names, permissions);
    VEC_EACH (name, names)
        rules_add(rules, *name, "*", ACTION_ALLOW);
    strv_release(&names);
}

void role_restrict(struct policy *policy, const json *session)
{
    const struct role *role = find_role(session);
    const json *given = json_at(session, "metadata.role");
    struct rules *rules = &policy->rules;

    if (!role)
        return;
    /* A list of its own, below the two levels that others add to, also in the midst of a turn. */
    json *levels = json_build("{$limits:{$limits:{}}}");

    rules_add_config(rules, levels);
    json_free(levels);
    while (rules->limits)
        rules = rules->limits;
    rules = rules->limits = xcalloc(1, sizeof(*rules));
    rules_add(rules, "*", "*", ACTION_DENY);
    allow_each(rules, shared_permissions);
    allow_each(rules, role->permissions);

    policy->read_only |= role->read_only;
    policy->fences = role->fences | FENCE_GIT;
    if (!json_is(given, "mode", "relaxed"))
        policy->fences |= FENCE_PATHS | (json_is(given, "mode", "standard") ? 0 : FENCE_HARM);
    policy->sandbox = json_copy(json_get(given, "sandbox"));
}

char *role_prompt(const json *session)
{
    const struct role *role = find_role(session);

    return role ? xasprintf("%s\n%s", wording(role->prompt),
                            json_str_or(session, "metadata.role.instructions", ""))
                : NULL;
}
