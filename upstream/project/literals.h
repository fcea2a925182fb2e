/* Plain strings of which every match of a regular expression must hold one. Looking for these is
 * many times faster than running the expression, which then only sees the lines that have one. */
#pragma once

#include "base/buf.h"

enum { LITERALS_MAX = 12, LITERAL_MAX_BYTES = 30 };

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

/* `pattern` must be one that PCRE2 accepts. */
void literals_required(struct literals *out, const char *pattern);
/* Where the literal first stands from `at` on, or `end`. */
const char *literal_find(const struct literal *literal, const char *at, const char *end);
