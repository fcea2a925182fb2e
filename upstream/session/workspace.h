/* A session in a folder that holds several repositories works in the one that
 * metadata.workspace.directory names. Its own directory, by which clients know it, stays. */
#pragma once

#include "session/context.h"

/* The instance that a session, or a draft with a `directory`, works in. */
struct instance *workspace_instance(const json *session, struct error *err);
/* Exchanges *instance for that one, if it can be had. */
void workspace_enter(struct instance **instance, const json *session);
/* The path of the repository that `name` stands for: a path in the workspace, or the last part of
 * just one. "." gives the workspace itself. */
char *workspace_find(const struct project *workspace, const char *name, struct error *err);

/* For work in one of its repositories, adds a workspace's own permission rules as limits, so that
 * no move escapes them. Their paths still start at the workspace. */
void workspace_limit(struct rules *rules, const struct instance *workspace,
                     const struct project *repository, const char *agent);
/* Whether the context's model is offered the tool. */
bool workspace_is_open(const struct context *context);

extern const struct tool tool_project;
