/* Judging what a call wants to do. */
#pragma once

#include "permission/rules.h"

/* Why something may ask although the rules allow it; from the mildest to the strictest. */
enum concern {
    CONCERN_NONE,
    CONCERN_HIDDEN,    /* what will run cannot be seen: asks if any rule restricts the permission */
    CONCERN_SENSITIVE, /* asks unless the rule that allows it is the user's own */
    CONCERN_UNKNOWN,   /* cannot be judged: always asks */
};

/* Denials that no rule and no reply lifts; bits. */
enum fence {
    FENCE_GIT = 1,     /* git may read, stage and commit, and what runs must be plain to see */
    FENCE_COMMITS = 2, /* git may only read */
    FENCE_PATHS = 4,   /* nothing outside the project is changed, and none of git's own files */
    FENCE_HARM = 8,    /* no sensitive command, and no `rm -rf` */
};

/* A pattern with what the shell parser knows about it. */
struct claim {
    char *pattern;
    struct strv spellings; /* other ways to write it: rules on these can only be stricter */
    char *always;          /* NULL covers exactly the pattern */
    enum concern concern;
    const char *reason; /* for the concern; static */
    bool writes;        /* not known to be read-only */
    unsigned trips;     /* the fences that stop it, beyond those that its concern does */
};

void claim_release(struct claim *claim);

/* One thing that a call needs leave for, in the shape of OpenCode's permission request. */
struct need {
    char *permission;
    struct strv patterns; /* what is shown, and judged */
    struct strv always;   /* what an "always" reply covers */
    json *metadata;
    bool always_exact;        /* `always` holds no wildcards, whatever its characters */
    VEC(struct claim) claims; /* if there are any, they are judged in place of `patterns` */
    bool when_read_only;      /* made under a read-only policy */
};

struct needs {
    VEC(struct need) list;
};

/* Appends a need with one pattern; `always` NULL covers just that pattern. Takes `metadata`.
 * A NULL pattern leaves it empty, for need_add_claim. */
NEVER_NULL struct need *needs_add(struct needs *needs, const char *permission, const char *pattern,
                                  const char *always, json *metadata);
/* Takes the claim's contents and lists it in `patterns` and `always`. */
void need_add_claim(struct need *need, struct claim *claim);
void needs_release(struct needs *needs);

/* Constant while a call runs, so workers may read it. */
struct policy {
    struct rules rules;
    bool read_only;              /* a shell command that may write asks, unless denied */
    const struct policy *parent; /* a subagent may do nothing that its parent may not */
    unsigned fences;
    json *sandbox; /* optional: stands in for the config's "sandbox" */
};

/* The strictest verdict on any of the need's patterns. `granted` holds earlier "always" replies and
 * may be NULL; they turn an ask into leave, never a denial. Unless the verdict is to allow, *why
 * gets a short reason naming the pattern; `why` may be NULL. */
enum action policy_judge(const struct policy *policy, const struct rules *granted,
                         const struct need *need, char **why);
/* The verdict of the rules alone on one pattern, a parent's included. */
enum action policy_decide(const struct policy *policy, const char *permission, const char *pattern);
/* Whether it or a parent is read-only. */
bool policy_is_read_only(const struct policy *policy);
/* Records an "always" reply to a need. */
void policy_grant(struct rules *granted, const struct need *need);
