/* Slash commands that are prompt templates: the config's, Markdown files, skills and /init. */
#pragma once

#include "session/instance.h"

/* OpenCode's Commands. */
NEVER_NULL json *commands_list(struct instance *instance);

/* Takes the prompt, or an error to release. */
typedef void (*command_fn)(void *arg, json *prompt, struct error *err);

/* Makes a prompt of `call`, which is {command, arguments, agent?, model?, variant?, parts?, ...}.
 * `done` may be called before this returns. */
void command_expand(struct instance *instance, const json *session, const json *call,
                    command_fn done, void *arg);

/* Appends a file part for each @path in `text` that exists, with an optional :FIRST-LAST, and an
 * agent part for each @subagent. The session is told if there are too many. */
void mentions_add(json *parts, const char *text, const struct instance *instance,
                  const json *session);
