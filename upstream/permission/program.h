/* What is known about programs from their arguments alone. Looks at no file. */
#pragma once

#include "permission/shell.h"

/* A program and its arguments; the words are lent, and there is at least one. */
struct program {
    const struct shell_word *words;
    size_t count;
    bool open_ended; /* more arguments will be added, as by xargs */
};

/* Whether a list of words between spaces holds `word`. NULL is in no list. */
bool word_listed(const char *word, const char *list);
/* Without its folder. */
NEVER_NULL const char *program_name(struct program program);
/* The word at an index, or NULL past the end. */
const char *program_word(struct program program, size_t index);
/* The index of the next word after `index` that is not an option, or the count. */
size_t program_next_operand(struct program program, size_t index);
/* Whether any argument is in a list. */
bool program_has_word(struct program program, const char *words);
/* Whether it is given one of the short options, or one of the long ones, even abbreviated. */
bool program_has_option(struct program program, const char *letters, const char *long_names);
/* For git, the subcommand with its arguments; otherwise, or if there is none, a count of 0. */
struct program program_git_command(struct program program);
/* How many words an "always" reply covers, such as 2 for `git status -s`; 0 if no prefix is safe.
 */
size_t program_prefix_length(struct program program);

/* What a program is told to run. */
struct wrapped {
    VEC(struct program) programs;
    char *script;     /* shell text, or NULL */
    bool reads_stdin; /* it is a shell that takes its commands from there */
    bool moves;       /* what it runs starts in another folder */
    bool transparent; /* it changes nothing by itself */
};

void program_unwrap(struct wrapped *out, struct program program);
void wrapped_release(struct wrapped *wrapped);

/* Whether it is known to change nothing, leaving aside what it wraps. */
bool program_is_read_only(struct program program);
/* Whether NAME=value before a read-only program leaves it so. */
bool assignment_is_harmless(const char *word);
/* Why it needs the user's own leave ("publishes ..."), or NULL. */
const char *program_sensitivity(struct program program);
