/* MCP servers as a session sees them.
 *
 * A survey says what the servers offer that a policy allows. The first one of a session is kept in
 * its preamble and decides the tool list and the system prompt, which so keep their bytes. What
 * changes later is told in a reminder and reached through the finder. A survey is
 *
 *   servers  by name: {digest, count, bytes, unlisted, instructions?}; no digest while it connects
 *   tools    the entries (mcp/catalog.h) that are listed in every request */
#pragma once

#include "base/loop.h"
#include "session/context.h"

/* Brings the servers in line with the instance's config, and gives the directory they go by. */
NEVER_NULL const char *servers_load(const struct instance *instance);
/* Starts them, and calls `done` when they are connected or have had their moment; maybe at once.
 * mcp_wait_hurry(arg) ends the wait. */
void servers_prepare(const struct instance *instance, loop_fn done, void *arg);

/* Surveys into the context's `present`. False if no server has changed since it last did. */
bool servers_refresh(struct context *context);
/* The survey that the context's requests are built on, or NULL. */
const json *servers_settled(const struct context *context);
/* Whether the context's model may use the tool of that entry. */
bool servers_allow(const struct context *context, const json *entry);
/* Adds a warning for each server that cannot be used. */
void servers_warn(struct context *context);

/* What the model knows of a survey, given what it knew; NULL for nothing. */
json *servers_told(const json *survey, const json *before);
/* Appends a reminder for each difference between two of those. */
void servers_add_news(struct buf *out, const struct context *context, const json *before,
                      const json *now);
/* Appends a server's instructions, unless the system prompt holds them. */
void servers_add_instructions(struct buf *out, const struct context *context, const char *name);

/* A row for an entry, which lives as long as the context. */
NEVER_NULL const struct tool *server_tool(struct context *context, const json *entry);
void server_tools_release(struct context *context);

/* By name: {status, error?, summary, type, address, tools[], prompts[], tokens, tokensOnDemand,
 * oauth, loggedIn, loginUrl?, loginError?, info?}. The agent and the session may be NULL. */
NEVER_NULL json *servers_report(struct instance *instance, const char *agent, const json *session);

/* Appends the servers' prompts to a list of OpenCode's Commands, each named SERVER:PROMPT. */
void server_prompts_list(json *commands, const struct instance *instance);
/* If `call` names one of those, does as command_expand and returns true. */
bool server_prompt_expand(struct instance *instance, const json *call,
                          void (*done)(void *arg, json *prompt, struct error *err), void *arg);
