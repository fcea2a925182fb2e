/* Commands and flags as tables, which give both the parsing and the help. */
#pragma once

#include "base/json.h"

enum {
    FLAG_REPEATS = 1,
    FLAG_HIDDEN = 2,
    FLAG_LIST = 4, /* with FLAG_REPEATS: after the command's words, it takes all that follow it */
};

/* Tables of flags and of commands end in a row of zeroes. */
struct flag {
    const char *name; /* without the dashes */
    char letter;
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
    unsigned options;
};

struct args {
    json *flags; /* by long name: true, a string, or with FLAG_REPEATS a list of strings */
    struct strv words;
};

enum {
    COMMAND_HIDDEN = 1,
    COMMAND_SESSION_FLAGS = 2, /* also takes the extensions' session flags */
};

struct command {
    const char *name;
    const char *alias;
    const char *usage; /* its words, such as "ID [FILE]" */
    const char *summary;
    const struct flag *flags;
    int (*run)(const struct args *args); /* returns the exit status */
    const struct command *subcommands;
    int min_words, max_words; /* a max_words of -1 allows any number */
    unsigned options;
};

/* Parses a NULL-terminated argv against a NULL-terminated list of flag tables. */
int args_parse(struct args *out, char **argv, const struct flag *const *tables, struct error *err);
void args_release(struct args *args);
/* Leaves *out alone if the flag is absent; fails unless it is a whole number of at least `min`. */
int args_int(const struct args *args, const char *name, int64_t min, int64_t *out,
             struct error *err);
