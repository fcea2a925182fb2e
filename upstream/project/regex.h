/* A regular expression (PCRE2, Unicode) that is matched against single lines of any bytes, and that
 * gives up on a line rather than hang on it. */
#pragma once

#include "base/error.h"
#include "project/literals.h"

/* Constant, so threads share it. */
struct regex;

/* The error, of kind ERROR_INVALID, says what is wrong and where. */
struct regex *regex_new(const char *pattern, struct error *err);
void regex_free(struct regex *regex);
NEVER_NULL const struct literals *regex_literals(const struct regex *regex);

/* What one thread needs for matching. */
struct regex_cursor;

NEVER_NULL struct regex_cursor *regex_cursor_new(const struct regex *regex);
void regex_cursor_free(struct regex_cursor *cursor);

enum regex_outcome { REGEX_NONE, REGEX_FOUND, REGEX_TOO_COSTLY };

/* Looks from the offset `from` on, and points *found into the line. On a long line, a match of a
 * pattern with several ".*" may end elsewhere than in Perl. */
enum regex_outcome regex_find(struct regex_cursor *cursor, struct slice line, size_t from,
                              struct slice *found);
