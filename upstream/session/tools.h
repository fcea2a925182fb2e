/* Which tools there are, and which of them a model is offered. */
#pragma once

#include "session/context.h"

extern const struct tool tool_finder, tool_question, tool_read_tool_result, tool_structured_output,
    tool_task, tool_todowrite;

/* Fills the context's tools and their specs, always in the same order. */
void tools_offer(struct context *context);
void tools_release(struct context *context);
/* A tool that the context's model may call, listed or behind the finder; or NULL. */
const struct tool *tools_offered(struct context *context, const char *name);
/* A list of {spec, server?} for the finder, valid until the next turn of the loop. */
NEVER_NULL json *tools_findable(const struct context *context);
/* Whether rules or the prompt leave no use for a tool. */
bool tools_are_denied(const struct context *context, const char *permission, const char *name);
/* Any of our own tools by its name, offered or not; or NULL. */
const struct tool *tools_find(const char *name);

/* If `text`, the arguments of a call to the finder, asks to call a tool that is offered, that call
 * as {name, arguments, own}, where the last two are JSON text: its own and the finder's. */
json *finder_unwrap(struct context *context, struct slice text);
/* Completes the error of a call's invalid arguments, with the schema if the model may lack it. */
void finder_explain(const struct tool *tool, struct error *err);

/* Appends the subagents that the context's agent may call; false if there are none. */
bool task_describe_agents(struct buf *out, const struct context *context);
/* A session's to-do list. */
json *todos_get(const char *session_id, struct error *err);
int todos_set(const json *session, const json *todos, struct error *err);
/* Makes it the last that the stored messages wrote, after some were removed or brought in. */
int todos_rebuild(const json *session, struct error *err);
