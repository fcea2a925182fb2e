/* What the two halves of the shell parser share: shell.c has the grammar, shell_word.c the words.
 * Neither ever goes back, so the cost is the length times the depth, which is limited. */
#pragma once

#include "permission/shell.h"

struct heredoc {
    char *delimiter;
    bool literal, strips_tabs;
    size_t command;
};

struct scanner {
    const char *at;
    struct shell_script *script;
    VEC(struct heredoc) heredocs; /* those whose bodies start on the next line */
    int depth;
    bool failed;
};

/* Moves to an end of input, so that every loop stops by itself. */
void scan_fail(struct scanner *scan);
/* Counts a level of nesting, which the caller takes off again. Too many fail. */
void scan_descend(struct scanner *scan);
/* Passes `text` if it comes next. */
bool scan_take(struct scanner *scan, const char *text);
/* Passes blanks and a comment; scan_lines also line ends and the here-documents behind them. */
void scan_blanks(struct scanner *scan);
void scan_lines(struct scanner *scan);

/* Reads a word, which must be there. */
struct shell_word scan_word(struct scanner *scan);
void shell_word_release(struct shell_word *word);
/* After "((", up to and with its "))". */
void scan_arithmetic(struct scanner *scan);
/* All that is left, as the body of a here-document. */
void scan_document(struct scanner *scan);

/* After "$(", up to and with its ")". */
void scan_substitution(struct scanner *scan);
/* All that is left, as commands. */
void scan_script(struct scanner *scan);
/* Runs `read` on other text, as part of the same script. */
void scan_nested(struct scanner *scan, const char *text, void (*read)(struct scanner *scan));
