/* What the fences of a policy refuse. Like rules, they judge only what a call says. */
#pragma once

#include "permission/policy.h"
#include "permission/program.h"

/* The branches that a sandboxed agent with fences can commit to are named FOLDER/NAME. */
#define FENCE_BRANCH_FOLDER "cockpit"

/* The enum fence bits that stop a program for its name and arguments. */
unsigned fence_trips(struct program program);
/* Why the policy's own fences refuse a claim, or NULL. */
const char *fence_judge(const struct policy *policy, const char *permission,
                        const struct claim *claim);
