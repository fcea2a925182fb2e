/* Path patterns as git reads them: `*`, `?` and `[...]` stay within one name, and a `**` that is a
 * whole name spans folders. Matching never costs more than the product of the lengths. */
#pragma once

#include <stdbool.h>

enum {
    WILD_CASEFOLD = 1, /* of ASCII letters */
    WILD_UTF8 = 2,     /* `?` and `[...]` take a character, where git takes a byte */
};

bool wildmatch(const char *pattern, const char *path, unsigned flags);
