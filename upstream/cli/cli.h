/* The command line. Each file in commands/ defines one command, named after the file. */
#pragma once

#include "extension.h"

/* The commands at one level, the agent's and the extensions' merged. */
struct command_set {
    VEC(const struct command *) rows;
};

/* Where a command line leads. */
struct invocation {
    struct buf words;              /* the program and the commands named */
    const struct command *command; /* NULL if none was named */
    const struct command *to_run;  /* that, or else the default one */
    struct command_set below;
    VEC(const struct flag *) tables; /* the flags that apply: the common ones last, then NULL */
    struct strv rest;
};

/* `argv` is NULL-terminated and lacks the program's name. */
void cli_find(struct invocation *call, char **argv);
void cli_release(struct invocation *call);

/* Prints the usage of `command` (NULL at the top), which `words` lead to. */
void cli_help(const char *words, const struct command *command, const struct command_set *below,
              const struct flag *const *tables);
