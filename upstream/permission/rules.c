#include "permission/rules.h"

#include "base/path.h"
#include "base/text.h"

static const char *const action_names[] = {"allow", "ask", "deny"};

/* A word that is no action asks, so that a slip never gives leave. */
static enum action action_named(const char *name)
{
    return str_is(name, "allow") ? ACTION_ALLOW : str_is(name, "deny") ? ACTION_DENY : ACTION_ASK;
}

void rules_add(struct rules *rules, const char *permission, const char *pattern, enum action action)
{
    *VEC_PUSH(rules->list) = (struct rule){xstrdup(permission), xstrdup(pattern), action};
}

/* What follows a leading "~" or "$HOME", or NULL. */
static const char *after_home(const char *pattern)
{
    size_t len = str_starts(pattern, "~") ? 1 : str_starts(pattern, "$HOME") ? 5 : 0;

    return len && (!pattern[len] || pattern[len] == '/') ? pattern + len : NULL;
}

static void add_written(struct rules *rules, const char *permission, const char *pattern,
                        const char *action)
{
    const char *rest = after_home(pattern);

    /* Commands are matched as written, so there both spellings count. */
    if (!rest || str_is(permission, "bash"))
        rules_add(rules, permission, pattern, action_named(action));
    if (!rest)
        return;
    char *home = path_real(path_home()), *expanded = path_join(home, rest + (*rest == '/'));

    rules_add(rules, permission, expanded, action_named(action));
    free(expanded);
    free(home);
}

static struct rules *limits_of(struct rules *rules)
{
    if (!rules->limits) {
        rules->limits = xcalloc(1, sizeof(*rules->limits));
        rules_add(rules->limits, "*", "*", ACTION_ALLOW);
    }
    return rules->limits;
}

void rules_add_config(struct rules *rules, const json *permission)
{
    if (json_kind(permission) == JSON_STRING)
        add_written(rules, "*", "*", json_str(permission, NULL));
    if (json_kind(permission) != JSON_OBJECT)
        return;
    JSON_EACH (entry, permission) {
        if (str_is(json_key(entry), "$limits"))
            rules_add_config(limits_of(rules), entry);
        else if (json_kind(entry) == JSON_STRING)
            add_written(rules, json_key(entry), "*", json_str(entry, NULL));
        else if (json_kind(entry) == JSON_OBJECT)
            JSON_EACH (rule, entry)
                add_written(rules, json_key(entry), json_key(rule), json_str(rule, NULL));
    }
}

void rules_add_list(struct rules *rules, const json *list)
{
    JSON_EACH (rule, list)
        if (json_str(rule, "permission"))
            add_written(rules, json_str(rule, "permission"), json_str_or(rule, "pattern", "*"),
                        json_str(rule, "action"));
}

void rules_mark_built_in(struct rules *rules)
{
    VEC_EACH (rule, rules->list)
        rule->built_in = true;
}

json *rules_to_list(const struct rules *rules)
{
    json *list = json_array();

    VEC_EACH (rule, rules->list)
        json_append(list, json_build("{permission:s, pattern:s, action:s}", rule->permission,
                                     rule->pattern, action_names[rule->action]));
    return list;
}

void rules_release(struct rules *rules)
{
    VEC_EACH (rule, rules->list) {
        free(rule->permission);
        free(rule->pattern);
    }
    if (rules->limits)
        rules_release(rules->limits);
    free(rules->limits);
    free(rules->list.at);
    free(rules->written_in);
    free(rules->asked_in);
    *rules = (struct rules){0};
}

bool rule_matches(const struct rule *rule, const char *permission, const char *pattern)
{
    if (!text_wildcard(rule->permission, permission))
        return false;
    if (rule->exact)
        return str_is(rule->pattern, pattern);
    if (text_wildcard(rule->pattern, pattern))
        return true;
    if (!str_ends(rule->pattern, " *"))
        return false;
    char *bare = xstrndup(rule->pattern, strlen(rule->pattern) - 2);
    bool matches = text_wildcard(bare, pattern);

    free(bare);
    return matches;
}

const struct rule *rules_find(const struct rules *rules, const char *permission,
                              const char *pattern)
{
    bool is_path = str_is(permission, "read") || str_is(permission, "edit");
    char *path = rules->written_in && is_path ? path_resolve(rules->asked_in, pattern) : NULL;
    const struct rule *found = NULL;

    pattern = path ? path_shorten(rules->written_in, path) : pattern;
    for (size_t i = rules->list.len; !found && i-- > 0;)
        if (rule_matches(&rules->list.at[i], permission, pattern))
            found = &rules->list.at[i];
    free(path);
    return found;
}

enum action rules_decide(const struct rules *rules, const char *permission, const char *pattern)
{
    const struct rule *rule = rules_find(rules, permission, pattern);
    enum action action = rule ? rule->action : ACTION_ASK;
    enum action limit = rules->limits ? rules_decide(rules->limits, permission, pattern) : action;

    return MAX_OF(action, limit);
}

bool rules_deny_all(const struct rules *rules, const char *permission)
{
    if (rules->limits && rules_deny_all(rules->limits, permission))
        return true;
    for (size_t i = rules->list.len; i-- > 0;) {
        const struct rule *rule = &rules->list.at[i];

        if (!text_wildcard(rule->permission, permission))
            continue;
        if (rule->action != ACTION_DENY)
            return false;
        if (str_is(rule->pattern, "*"))
            return true;
    }
    return false;
}
