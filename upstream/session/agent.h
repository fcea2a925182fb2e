/* Agents: the built-in ones under those of the config. */
#pragma once

#include "permission/rules.h"
#include "session/instance.h"

struct agent {
    const char *name;
    json *info; /* OpenCode's Agent, without its permission list */
    struct rules rules;
    bool read_only; /* commands that may write ask first */
};

/* NULL is the default agent. */
struct agent *agent_find(const struct instance *instance, const char *name, struct error *err);
void agent_free(struct agent *agent);
/* OpenCode's Agents, the default first. With permissions they are for clients, and hold no key. */
NEVER_NULL json *agents_list(const struct instance *instance, bool with_permissions);
/* The prompt of a built-in agent that has one, or what the config puts in its place. */
NEVER_NULL const char *agent_prompt(const struct instance *instance, const char *name);
/* "provider/model" as {providerID, modelID}, or NULL; and the reverse, which also reads `id`. */
json *model_reference(const char *name);
char *model_reference_name(const json *reference);
