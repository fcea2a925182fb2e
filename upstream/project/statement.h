/* For the files behind outline.h. */
#pragma once

#include "project/outline.h"

enum { STATEMENT_MAX_TOKENS = 48, OUTLINE_MAX_NESTING = 48 };

/* What a pair of braces holds. */
enum scope {
    SCOPE_TOP,     /* also a namespace or a module */
    SCOPE_MEMBERS, /* of a class, a trait or an impl */
    SCOPE_ENUM,    /* constants; in Java, members follow the first ";" */
    SCOPE_CODE,
    SCOPE_OBJECT, /* a JavaScript object literal */
    SCOPE_GROUP,  /* Go's const (...) and its kin */
    SCOPE_OPAQUE, /* nothing of interest */
};

/* The first tokens of a statement. Of a pair of brackets it has only the opener, whose text runs to
 * the closer once that is known. Tokens past the end are of kind TOKEN_END. */
struct statement {
    struct token at[STATEMENT_MAX_TOKENS + 4];
    size_t len;
    enum scope scope; /* where it stands */
    bool has_block;   /* its last token opens braces */
};

struct verdict {
    struct slice name; /* empty if it declares nothing */
    enum scope inside; /* its braces */
    bool runs_on;      /* it does not end with them */
    bool shows_all;    /* they are part of its signature */
};

struct verdict statement_judge(enum language language, const struct statement *statement);

void outline_by_braces(struct outline *outline, struct lexer *lexer);
void outline_by_indentation(struct outline *outline, struct lexer *lexer);
/* Adds a declaration that so far spans one token, and returns its index plus 1. */
uint32_t outline_open(struct outline *outline, uint32_t parent, const struct token *first,
                      struct slice name);
/* Whether it has capitals and no small letters. */
bool is_constant_name(struct slice name);

static inline struct slice slice_through(struct slice first, struct slice last)
{
    return (struct slice){first.data, (size_t)(last.data + last.len - first.data)};
}
