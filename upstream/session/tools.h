/* Which tools there are, and which of them a model is offered. */
#pragma once

#include "session/context.h"

extern const struct tool tool_question, tool_read_tool_result, tool_structured_output, tool_task,
    tool_todowrite;

/* Fills the context's tools and their specs, always in the same order. */
void tools_offer(struct context *context);
/* Any tool by its name, offered or not; or NULL. */
const struct tool *tools_find(const char *name);

/* Appends the subagents that the context's agent may call; false if there are none. */
bool task_describe_agents(struct buf *out, const struct context *context);
/* A session's to-do list. */
json *todos_get(const char *session_id, struct error *err);
int todos_set(const json *session, const json *todos, struct error *err);
