/* Compaction: a summary takes the place of all but the latest messages.
 *
 * It is stored as OpenCode does, as a user message with a `compaction` part and an assistant
 * message marked `summary`. Only a summary that came whole counts, so any failure leaves the
 * history as it was. A cut falls between steps, and a step holds its calls' results. */
#pragma once

#include "session/turn.h"

enum compaction { COMPACT_ASKED, COMPACT_NEAR_LIMIT, COMPACT_OVERFLOW };

/* The tokens that a request may hold; INT64_MAX if the model's window is unknown. */
int64_t compact_usable_tokens(const struct context *context);
bool compact_is_automatic(const struct context *context);
/* Whether there is enough to summarise for it to help. */
bool compact_can_help(const struct turn *turn, enum compaction why);

/* Starts the summary's step, whose `done` must pass it to compact_close. */
void compact_start(struct turn *turn, enum compaction why, void (*done)(struct step *step));
/* As step_close. */
int compact_close(struct step *step);
/* Says what takes the room, for when compaction cannot make enough. */
NEVER_NULL char *compact_explain(const struct context *context, const struct assembly *assembly);
