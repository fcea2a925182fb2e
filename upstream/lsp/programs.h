/* The language servers and formatters that a config asks for. Safe on any thread.
 *
 * Each is an entry of the config's shape, laid over the built-in one of its name, with that name as
 * "id". Lists are in the order of the built-in ones, and hold no disabled entry. */
#pragma once

#include "config/config.h"

/* Whether or not they may run. */
NEVER_NULL json *programs_servers(const struct config *config);
NEVER_NULL json *programs_formatters(const struct config *config);

/* By "extensions", which may also hold whole names. Without any, it takes every file. */
bool program_handles(const json *program, const char *path);
/* The nearest folder of the project, from the file's up, that holds one of "markers"; or NULL. */
char *program_marked_folder(const json *program, const struct project *project, const char *path);
/* The full path of its command, or NULL if that is not installed. */
char *program_locate(const json *program, const struct project *project);
/* Adds the command's words, with `file` for "$FILE" unless that is NULL, and its variables. */
int program_command(struct strv *argv, struct strv *env, const json *program,
                    const struct project *project, const char *file, struct error *err);
/* The protocol's name for a file's language. */
NEVER_NULL const char *program_language_id(const char *path);
