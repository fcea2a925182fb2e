/* Finds every simple command in a line of POSIX shell or bash, wherever it is nested. Runs nothing
 * and looks at no file. */
#pragma once

#include "base/strv.h"

struct shell_word {
    char *raw;    /* as written */
    char *text;   /* without its quotes; expansions stay as written */
    bool expands; /* holds a variable or a substitution */
    bool globs;   /* holds an unquoted wildcard or brace list */
};

struct shell_redirect {
    struct shell_word target;
    bool writes;
};

/* One without words may still have redirects: those of a group or a loop, which follows it. */
struct shell_command {
    VEC(struct shell_word) words;
    size_t assignments;                   /* how many of the first words are NAME=value */
    VEC(struct shell_redirect) redirects; /* to and from files only */
    char *input;                          /* its here-document or here-string, or NULL */
    bool piped;                           /* it reads from a pipe */
    bool certain;                         /* it always runs, and in the outermost shell */
    size_t after; /* 1 + the index of the command whose success leads straight to this; or 0 */
};

struct shell_script {
    VEC(struct shell_command) commands; /* in the order in which they begin */
    /* Words such as 'a[$(cmd)]', which bash runs in spite of the quotes once used as a number. */
    struct strv suspects;
};

/* False if the text is not understood, or is nested too deeply; `out` then holds the commands up to
 * that point. Either way it must be released. */
bool shell_parse(struct shell_script *out, const char *text);
void shell_script_release(struct shell_script *script);
/* The length of the NAME in a word that starts NAME= or NAME+=, or 0. */
size_t shell_assigned_name(const char *word);
