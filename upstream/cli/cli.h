/* The command line. Each file in commands/ defines one command, named after the file. */
#pragma once

#include "extension.h"

/* The commands at one level, the agent's and the extensions' merged. */
struct command_set {
    VEC(const struct command *) rows;
};

/* Prints the usage of `command` (NULL at the top), which `words` lead to. */
void cli_help(const char *words, const struct command *command, const struct command_set *below,
              const struct flag *const *tables);
