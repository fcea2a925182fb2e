/* Splits source code into words, literals and marks, without comments. It takes any bytes, in
 * linear time, and does no I/O. */
#pragma once

#include "base/buf.h"

/* LANGUAGE_C also stands for C++, Objective-C, Java and C#. */
enum language {
    LANGUAGE_NONE,
    LANGUAGE_C,
    LANGUAGE_GO,
    LANGUAGE_JS,
    LANGUAGE_PYTHON,
    LANGUAGE_RUST
};

/* Any other token is a mark, and its kind is that character. */
enum { TOKEN_END, TOKEN_WORD = 256, TOKEN_LITERAL, TOKEN_ARROW, TOKEN_OPERATOR, TOKEN_DEFINE };

struct token {
    int kind;
    bool starts_line;
    struct slice text;    /* for TOKEN_DEFINE, the whole directive */
    struct slice comment; /* the run of comments that ends just above it */
    uint32_t line, last_line;
};

enum { LEXER_MAX_NESTING = 32 };

struct lexer {
    enum language language;
    const char *at, *end;
    uint32_t line;
    struct token last;
    const char *plain_until; /* an unclosed quote or regex was followed this far in vain */
    int templates;           /* how deep inside `${}` */
    uint64_t conditions;     /* a bit for each open "(": whether it follows if, for or while */
    bool after_condition;
    /* Of an #if whose first branch leaves a brace open, only that branch counts. */
    int braces, ifs, skipped_if, braces_at_if[LEXER_MAX_NESTING];
    bool skips_else;
};

void lexer_init(struct lexer *lexer, enum language language, struct slice text);
/* Lent until the next call. */
NEVER_NULL const struct token *lexer_next(struct lexer *lexer);

/* Whether the token is one of some words, given with a space after each: "if for ". */
bool token_among(const struct token *token, const char *words);

static inline bool is_word_byte(unsigned char byte)
{
    return (unsigned)((byte | 32) - 'a') < 26 || (unsigned)(byte - '0') < 10 || byte == '_' ||
           byte == '$' || byte >= 0x80;
}
