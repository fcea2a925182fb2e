/* What the user has sent, on its way to the agent, in order. A draft becomes a session with its
 * first message. Whatever is refused comes back to the composer. */
#pragma once

#include "base/json.h"

/* Takes `parts`. With `rewind_id`, that message and all after it are undone first. */
void outbox_prompt(json *parts, const char *rewind_id);
/* Text that the user did not type, so that an @path in it attaches nothing. */
void outbox_verbatim(const char *text);
void outbox_command(const char *name, const char *arguments);
void outbox_shell(const char *command);
/* A prompt's body as the user would type it; and that, put into the composer. */
NEVER_NULL char *outbox_typed(const json *body);
void outbox_give_back(const json *body);
/* Tells the user what a revert or an unrevert restored, and what it left. */
void outbox_report_revert(const char *verb, const json *reply);
void outbox_release(void);
