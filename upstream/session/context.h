/* All that a session's requests are made from: its agent, model, rules, tools and history. Opening
 * one stores nothing, so a turn and the inspector start from the same thing. */
#pragma once

#include "extension.h"
#include "session/agent.h"
#include "session/history.h"
#include "tool/tool.h"

struct context {
    struct instance *instance;
    struct instance *workspace; /* the session's own, if `instance` is a repository below it */
    struct context *left;       /* where this turn was before it moved; its calls point into it */
    json *session;              /* its info; a draft's has no id */
    const char *id;             /* the session's, or NULL */
    json *choice;               /* what the prompt asked for */
    struct agent *agent;
    struct model *model;
    char *variant;
    struct policy policy;
    bool asks_first; /* the policy has the limits of that approval mode */
    VEC(const struct tool *) tools, rare_tools; /* those listed, and those behind the finder */
    json *tool_specs;
    VEC(struct server_tool *) server_tools; /* the rows made for MCP tools */
    unsigned mcp_revision;                  /* see servers_refresh */
    /* {date, instructions[{path, text}], skills, skill_list, mcp, repository}: as things are, and
     * as they were put in the system prompt. The second stays fixed until a compaction; differences
     * reach the model as reminders. */
    json *present, *preamble;
    struct strv warnings;
    struct history *history;
};

/* Takes the context, or an error to release. */
typedef void (*context_fn)(void *arg, struct context *context, struct error *err);

/* `choice` has a prompt's agent, model, variant, system, tools and format, each optional. `parent`
 * is a subagent's limit. `done` may be called before this returns. */
void context_open(struct instance *instance, const json *session, const json *choice,
                  const struct policy *parent, context_fn done, void *arg);
/* Makes the context_open that was given `arg`, if any, go on without waiting for a server. */
void context_hurry(const void *arg);
void context_free(struct context *context);
/* Makes the context work where `there`, which it takes, does. Its history and model stay. */
void context_move(struct context *context, struct context *there);
/* Takes a newer info of the same session. */
void context_set_session(struct context *context, json *session);
/* Tightens the policy if the session has been set to ask first. No call may be running. */
void context_heed_approvals(struct context *context);
/* Frees the context but keeps its history for the session's next turn. That is used only if the
 * session has not been updated since the info that the context holds. */
void context_retire(struct context *context);
const json *context_config(const struct context *context);

/* The name of the model that a choice, an agent and a session lead to; NULL for the default. */
char *context_model_name(const json *choice, const struct agent *agent, const json *session);
/* {providerID, id, apiID, family, protocol}, for struct turn_context. `model` may be NULL. */
NEVER_NULL json *context_describe_model(const struct model *model);
