/* How the model's command lines are started: the shell, the environment and the sandbox. */
#pragma once

#include "base/process.h"
#include "base/sandbox.h"
#include "tool/tool.h"

/* `spec` points into the struct, so it must not be moved. */
struct launch {
    struct process_spec spec;
    const char *argv[5];
    struct strv env;
    struct sandbox sandbox;
};

/* `command` and `directory` are lent. */
void launch_init(struct launch *launch, const struct call *call, const char *command,
                 const char *directory, bool on_terminal);
void launch_release(struct launch *launch);
/* Fills in `sandbox` and returns it if the config or the policy, which may be NULL, asks for one;
 * else NULL. Safe on any thread. */
const struct sandbox *launch_sandbox(struct sandbox *sandbox, const json *config,
                                     const struct project *project, const struct policy *policy);
