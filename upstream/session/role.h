/* A session that does one job for the cockpit. Its metadata holds
 *
 *   role   {name: clarifier|coder|reviewer, mode: strict|standard|relaxed, sandbox?, instructions?}
 *
 * which binds every turn, whoever sends the prompt and whichever agent it names. */
#pragma once

#include "permission/policy.h"

/* Both do nothing for a session without a role. */
void role_restrict(struct policy *policy, const json *session);
char *role_prompt(const json *session);
