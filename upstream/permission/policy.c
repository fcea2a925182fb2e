#include "permission/policy.h"

#include "base/text.h"
#include "permission/fence.h"

enum { MAX_SHOWN_CHARS = 200 };

struct verdict {
    enum action action;
    const struct rule *rule; /* NULL if none matched */
    const char *reason;      /* set when it asks in spite of the rule */
};

struct need *needs_add(struct needs *needs, const char *permission, const char *pattern,
                       const char *always, json *metadata)
{
    struct need *need = VEC_PUSH(needs->list);

    need->permission = xstrdup(permission);
    need->metadata = metadata ? metadata : json_object();
    need->always_exact = !always;
    if (pattern) {
        strv_add(&need->patterns, pattern);
        strv_add(&need->always, always ? always : pattern);
    }
    return need;
}

void need_add_claim(struct need *need, struct claim *claim)
{
    strv_add_once(&need->patterns, claim->pattern);
    strv_add_once(&need->always, claim->always ? claim->always : claim->pattern);
    *VEC_PUSH(need->claims) = *claim;
    *claim = (struct claim){0};
}

void claim_release(struct claim *claim)
{
    free(claim->pattern);
    free(claim->always);
    strv_release(&claim->spellings);
}

void needs_release(struct needs *needs)
{
    VEC_EACH (need, needs->list) {
        VEC_EACH (claim, need->claims)
            claim_release(claim);
        free(need->claims.at);
        free(need->permission);
        strv_release(&need->patterns);
        strv_release(&need->always);
        json_free(need->metadata);
    }
    free(needs->list.at);
    *needs = (struct needs){0};
}

bool policy_is_read_only(const struct policy *policy)
{
    for (; policy; policy = policy->parent)
        if (policy->read_only)
            return true;
    return false;
}

/* Whether any rule still in force under a permission asks or denies. */
static bool restricts(const struct rules *rules, const char *permission)
{
    for (size_t i = rules->list.len; i-- > 0;) {
        const struct rule *rule = &rules->list.at[i];

        if (!text_wildcard(rule->permission, permission))
            continue;
        if (rule->action != ACTION_ALLOW)
            return true;
        if (str_is(rule->pattern, "*"))
            return false;
    }
    return true;
}

static struct verdict judge_by_rules(const struct rules *rules, const char *permission,
                                     const struct claim *claim)
{
    const struct rule *written = rules_find(rules, permission, claim->pattern);
    struct verdict verdict = {written ? written->action : ACTION_ASK, written};

    /* A rule that comes later and names the command as written is an exception to the earlier. */
    for (size_t i = 0; i < claim->spellings.len; i++) {
        const struct rule *rule = rules_find(rules, permission, claim->spellings.at[i]);

        if (rule && rule->action > verdict.action && (!written || rule > written))
            verdict = (struct verdict){rule->action, rule};
    }
    if (!written || verdict.action != ACTION_ALLOW)
        return verdict;
    if (claim->concern == CONCERN_UNKNOWN ||
        (claim->concern == CONCERN_SENSITIVE && written->built_in) ||
        (claim->concern == CONCERN_HIDDEN && str_is(written->pattern, "*") &&
         restricts(rules, permission)))
        return (struct verdict){ACTION_ASK, written, claim->reason};
    return verdict;
}

static bool is_granted(const struct rules *granted, const char *permission,
                       const struct claim *claim, bool held_back)
{
    if (!granted)
        return false;
    VEC_EACH (rule, granted->list)
        if ((rule->exact || claim->concern == CONCERN_NONE) &&
            (rule->when_read_only || !held_back) && rule_matches(rule, permission, claim->pattern))
            return true;
    return false;
}

static struct verdict judge_claim(const struct policy *policy, const struct rules *granted,
                                  const char *permission, const struct claim *claim)
{
    bool held_back = claim->writes && policy_is_read_only(policy);
    struct verdict worst = {ACTION_ALLOW};

    for (; policy; policy = policy->parent) {
        const char *barred = fence_judge(policy, permission, claim);

        if (barred)
            return (struct verdict){ACTION_DENY, NULL, barred};
        for (const struct rules *rules = &policy->rules; rules; rules = rules->limits) {
            struct verdict verdict = judge_by_rules(rules, permission, claim);

            if (verdict.action > worst.action)
                worst = verdict;
        }
    }
    if (held_back && worst.action == ACTION_ALLOW)
        worst = (struct verdict){ACTION_ASK, NULL,
                                 "may change something, which needs permission in this mode"};
    if (worst.action == ACTION_ASK && is_granted(granted, permission, claim, held_back))
        worst.action = ACTION_ALLOW;
    return worst;
}

static char *explain(struct verdict verdict, const char *permission, const char *pattern)
{
    char *shown = text_one_line(pattern, MAX_SHOWN_CHARS), *why;

    if (verdict.reason)
        why = xasprintf("`%s` %s", shown, verdict.reason);
    else if (verdict.rule)
        why = xasprintf("the %s rule \"%s\" %s `%s`", permission, verdict.rule->pattern,
                        verdict.action == ACTION_DENY ? "denies" : "asks about", shown);
    else
        why = xasprintf("no %s rule allows `%s`", permission, shown);
    free(shown);
    return why;
}

enum action policy_judge(const struct policy *policy, const struct rules *granted,
                         const struct need *need, char **why)
{
    size_t count = need->claims.len ? need->claims.len : need->patterns.len;
    struct verdict worst = {ACTION_ALLOW};
    const char *pattern = NULL;

    for (size_t i = 0; i < count; i++) {
        struct claim claim =
            need->claims.len ? need->claims.at[i] : (struct claim){need->patterns.at[i]};
        struct verdict verdict = judge_claim(policy, granted, need->permission, &claim);

        if (verdict.action > worst.action) {
            worst = verdict;
            pattern = claim.pattern;
        }
    }
    if (why && pattern)
        *why = explain(worst, need->permission, pattern);
    return worst.action;
}

enum action policy_decide(const struct policy *policy, const char *permission, const char *pattern)
{
    return judge_claim(policy, NULL, permission, &(struct claim){(char *)pattern}).action;
}

static void grant(struct rules *granted, const struct need *need, const char *pattern, bool exact)
{
    rules_add(granted, need->permission, pattern, ACTION_ALLOW);
    granted->list.at[granted->list.len - 1].exact = exact;
    granted->list.at[granted->list.len - 1].when_read_only = need->when_read_only;
}

void policy_grant(struct rules *granted, const struct need *need)
{
    VEC_EACH (claim, need->claims)
        grant(granted, need, claim->always ? claim->always : claim->pattern, !claim->always);
    for (size_t i = 0; !need->claims.len && i < need->always.len; i++)
        grant(granted, need, need->always.at[i], need->always_exact);
}
