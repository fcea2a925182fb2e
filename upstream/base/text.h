/* Strings and UTF-8. */
#pragma once

#include "base/strv.h"

/* These accept NULL, which equals only NULL and holds nothing. */
bool str_is(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
/* Ignores ASCII case. */
bool str_holds(const char *text, const char *fragment);
bool str_blank(const char *text);
/* Whether a NULL-terminated list holds `text`. */
bool str_among(const char *text, const char *const *list);
/* A whole decimal number and nothing else. */
bool str_to_int(const char *text, int64_t *out);

/* The length of the valid character that `text` starts with, or 0. */
size_t utf8_char_len(struct slice text);
bool utf8_valid(struct slice text);
size_t utf8_count(struct slice text);
/* The nearest offset at or before `at` that is not inside a character. */
size_t utf8_boundary(struct slice text, size_t at);
/* Appends `text` with U+FFFD for each invalid byte and U+2400 for each NUL. */
void utf8_repair(struct buf *out, struct slice text);

/* Appends `text` so that a terminal shows it and obeys nothing in it: repaired, and with a visible
 * symbol for every control character but LF and tab. CR is dropped. Cuts between characters are
 * safe, so a stream can pass through piece by piece. */
void text_for_terminal(struct buf *out, struct slice text);
/* `text` on one line of at most `max_chars` characters, ending in an ellipsis if it was cut. */
NEVER_NULL char *text_one_line(const char *text, size_t max_chars);

/* Appends a Markdown fence for `text`: at least `least` backticks, and more than it has in a row.
 */
void text_fence(struct buf *out, const char *text, size_t least);

/* Adds the words between white space; quotes around one keep it together. */
void text_split_words(struct strv *words, const char *text);

/* `*` matches any run of characters, slashes included, and `?` one character. */
bool text_wildcard(const char *pattern, const char *text);
/* Levenshtein distance in bytes; costs the product of the lengths. */
size_t text_distance(struct slice a, struct slice b);
/* Adds up to `most` candidates that `word` may be a slip for, nearest first. */
void text_nearest(struct strv *out, const char *word, const struct strv *candidates, size_t most);
