/* Plain strings of which every match of a regular expression must hold one. Looking for these is
 * many times faster than running the expression, which then only sees the lines that have one. */
#pragma once

#include "base/buf.h"

enum { LITERALS_MAX = 24, LITERAL_MAX_BYTES = 30, WILDCARDS_MAX = 8 };

struct literal {
    char bytes[LITERAL_MAX_BYTES];
    unsigned char len;
    unsigned char rarest, next_rarest; /* offsets of the bytes that are compared first */
    bool any_case;
};

/* None means that any line may match. */
struct literals {
    struct literal at[LITERALS_MAX];
    size_t len;
};

/* The offsets of a pattern's first few ".*" and ".+" that stand outside any group. */
struct wildcards {
    size_t at[WILDCARDS_MAX];
    size_t len;
};

/* `pattern` must be one that PCRE2 accepts. `wildcards` may be NULL; it is left empty where the
 * pattern has syntax by which what follows a wildcard could depend on what came before it. */
void literals_required(struct literals *out, struct wildcards *wildcards, const char *pattern);
/* As much of the start of `text`, which is not empty, as fits. Any case means that of ASCII. */
struct literal literal_of(struct slice text, bool any_case);
/* Where the literal first stands from `at` on, or `end`. */
const char *literal_find(const struct literal *literal, const char *at, const char *end);
