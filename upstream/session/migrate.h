/* Moving over from OpenCode. Its files are only read, and nothing of ours is overwritten. */
#pragma once

#include "base/json.h"

/* Surveys the OpenCode install and copies the groups in `wanted`, a list that may be NULL. Returns
 * {from: {config, data}, groups: {NAME: [{name, state, reason?}]}}, where the groups are config,
 * agents, commands, skills, keys and sessions, and a state is "new" (could be copied), "copied",
 * "present", "skipped" or "failed". */
json *migrate_run(const json *wanted, struct error *err);
