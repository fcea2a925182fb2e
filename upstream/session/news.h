/* What has changed since the model was last told: the date, the mode, instructions, skills. The
 * system prompt stays as it was, and the news is appended to the next message. */
#pragma once

#include "session/context.h"

/* Keeps `text` for the session's next message; NULL forgets it once that is stored. */
int news_hold(const char *session_id, const char *text, struct error *err);
/* {told, reminder} for the note of a new user message; NULL if there is no news. */
json *news_note(const struct context *context);
/* The same for a history that starts afresh from the present preamble. */
NEVER_NULL json *news_after_summary(const struct context *context);
/* Appends the reminders for MCP servers that came, changed or went during a step, and for a move.
 * Returns the `told` for that step's note, or NULL. */
json *news_between_steps(struct context *context, struct buf *out);
