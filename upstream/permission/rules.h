/* OpenCode's permission rules: an ordered list in which the last match decides. */
#pragma once

#include "base/json.h"

/* From the mildest to the strictest. */
enum action { ACTION_ALLOW, ACTION_ASK, ACTION_DENY };

struct rule {
    char *permission, *pattern;
    enum action action;
    bool built_in;       /* not the user's own, so it gives no leave for a sensitive command */
    bool exact;          /* the pattern holds no wildcards, whatever its characters */
    bool when_read_only; /* an "always" reply given under a read-only policy */
};

struct rules {
    VEC(struct rule) list;
    /* Rules that can only make a verdict stricter, such as an untrusted project's; may be NULL. */
    struct rules *limits;
    /* Set if the paths in `list` start at another folder than those that are asked about. */
    char *written_in, *asked_in;
};

void rules_add(struct rules *rules, const char *permission, const char *pattern,
               enum action action);
/* A config's "permission" value. What stands under its key "$limits" goes to `limits`. */
void rules_add_config(struct rules *rules, const json *permission);
/* A session's list of {permission, pattern, action}. */
void rules_add_list(struct rules *rules, const json *list);
/* Marks every rule so far as built in. Call it before adding the user's. */
void rules_mark_built_in(struct rules *rules);
NEVER_NULL json *rules_to_list(const struct rules *rules);
void rules_release(struct rules *rules);

bool rule_matches(const struct rule *rule, const char *permission, const char *pattern);
/* The last rule in `list` that matches, or NULL. */
const struct rule *rules_find(const struct rules *rules, const char *permission,
                              const char *pattern);
/* With no match, ask. Safe on any thread. */
enum action rules_decide(const struct rules *rules, const char *permission, const char *pattern);
/* Whether everything under a permission is denied, so that its tool is not offered at all. */
bool rules_deny_all(const struct rules *rules, const char *permission);
