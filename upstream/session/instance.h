/* One directory that the agent works in. Instances are shared and counted: after a change of config
 * new work gets a fresh one, while turns under way finish with the one they hold. */
#pragma once

#include "config/config.h"

struct instance {
    struct project *project;
    struct config *config;
    struct skills *skills; /* see skills_of */
    int holders;
};

/* The present instance for a directory, loaded on first use and again when its config has changed.
 * Pair it with instance_drop. */
struct instance *instance_get(const char *directory, struct error *err);
NEVER_NULL struct instance *instance_hold(struct instance *instance);
void instance_drop(struct instance *instance);
/* Makes the next instance_get load afresh: for one project directory, or with NULL for all. */
void instance_forget(const char *directory);
