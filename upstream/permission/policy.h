/* Judging what a call wants to do. */
#pragma once

#include "permission/rules.h"

/* One thing that a call needs leave for, in the shape of OpenCode's permission request. */
struct need {
    char *permission;
    struct strv patterns; /* what is shown, and judged */
    struct strv always;   /* what an "always" reply covers */
    json *metadata;
};

struct needs {
    VEC(struct need) list;
};

/* Appends a need with one pattern; `always` NULL covers just that pattern. Takes `metadata`. */
NEVER_NULL struct need *needs_add(struct needs *needs, const char *permission, const char *pattern,
                                  const char *always, json *metadata);
void needs_release(struct needs *needs);

/* Constant while a call runs, so workers may read it. */
struct policy {
    struct rules rules;
    bool read_only;              /* a shell command that may write asks, unless denied */
    const struct policy *parent; /* a subagent may do nothing that its parent may not */
};

/* The strictest verdict on any of the need's patterns. `granted` holds earlier "always" replies and
 * may be NULL; they turn an ask into leave, never a denial. Unless the verdict is to allow, *why
 * gets a short reason naming the pattern; `why` may be NULL. */
enum action policy_judge(const struct policy *policy, const struct rules *granted,
                         const struct need *need, char **why);
/* The verdict of the rules alone on one pattern, a parent's included. */
enum action policy_decide(const struct policy *policy, const char *permission, const char *pattern);
/* Records an "always" reply to a need. */
void policy_grant(struct rules *granted, const struct need *need);
