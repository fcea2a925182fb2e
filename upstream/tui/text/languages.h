/* For highlight.c alone: what it knows of each language. */
#pragma once

#include "base/alloc.h"

enum {
    SYNTAX_HASH_DIRECTIVES = 1,  /* #include */
    SYNTAX_CHAR_LITERALS = 2,    /* an apostrophe opens one character, or nothing */
    SYNTAX_CAPITAL_TYPES = 4,    /* Names like This are types */
    SYNTAX_ANY_CASE = 8,         /* keywords */
    SYNTAX_VARIABLES = 16,       /* $name */
    SYNTAX_KEYS = 32,            /* a word or string before ":" or "=" */
    SYNTAX_TAGS = 64,            /* <name */
    SYNTAX_DASHED_WORDS = 128,   /* a-b is one word */
    SYNTAX_DIFF = 256,           /* lines are told apart by their first character */
    SYNTAX_SPACED_COMMENT = 512, /* a line comment starts only after a space */
};

/* Lists are words with a space before and after each. */
struct language {
    const char *names; /* of the language, its extensions and its files */
    unsigned syntax;
    const char *line_comment, *block_open, *block_close;
    const char *quotes;
    const char *long_quotes[2]; /* of strings that may span lines */
    const char *keywords, *types;
};

/* Ends in a row of zeroes. */
extern const struct language languages[];
