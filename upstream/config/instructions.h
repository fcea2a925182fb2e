/* Instruction files: AGENTS.md and its kin, and those that the config lists. */
#pragma once

#include "config/config.h"

/* Each result is a list of {path, text}. A file that exists but cannot be used adds a warning. */

/* Those for the system prompt, in order. Any URLs are fetched first, with a time limit, and kept
 * for the life of the process; with none, `done` is called before this returns. It takes the list
 * and borrows the warnings. */
void instructions_load(const struct config *config, const struct project *project,
                       void (*done)(void *arg, json *files, const struct strv *warnings),
                       void *arg);
/* Those in the folders between the project's directory and the file `path`, outermost first. */
json *instructions_near(const struct project *project, const char *path, struct strv *warnings);

/* AGENTS.md and the names that stand in for it, by precedence. NULL-terminated. */
extern const char *const instruction_names[];
