/* From a prompt to the user's message: its parts checked, its files read, the news appended. */
#pragma once

#include "session/context.h"

/* What can be told of a prompt's shape without doing anything. */
int input_check(const json *prompt, struct error *err);

/* Takes {info, parts, notes}, or an error to release. */
typedef void (*input_fn)(void *arg, json *message, struct error *err);

/* Stores nothing. The context and the prompt are lent until `done`, which may come at once. */
void input_build(const struct context *context, const json *prompt, input_fn done, void *arg);

/* {info, parts, notes} with no parts yet. `id` may be NULL. */
NEVER_NULL json *input_new_message(const struct context *context, const char *id);
/* Appends a part. Takes `fields` and `note`, which may be NULL. */
void input_add_part(json *message, json *fields, json *note);
/* Stores a message, within the caller's transaction; and adds it to the history. */
int input_store(const struct context *context, const json *message, struct error *err);
void input_remember(const struct context *context, const json *message);
