/* Allocation that cannot fail: running out of memory aborts, so whatever grows from outside input
 * needs a ceiling of its own. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NEVER_NULL __attribute__((returns_nonnull))
#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *old, size_t size);
/* NULL gives NULL. */
char *xstrdup(const char *text);
/* Copies exactly `len` bytes and adds a NUL. */
NEVER_NULL char *xstrndup(const char *text, size_t len);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* Frees *slot and stores a copy of `text`, which may be NULL or point into *slot. */
void str_set(char **slot, const char *text);

/* A growable array; all zeroes is empty, and free(vec.at) releases it. The macros take the array
 * itself and evaluate it more than once. Growing moves the elements. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t len, cap;                                                                           \
    }
/* Appends a zeroed element and gives its address. */
#define VEC_PUSH(vec)                                                                              \
    ((vec).at = vec_grow((vec).at, (vec).len, &(vec).cap, sizeof(*(vec).at)),                      \
     &(vec).at[(vec).len++])
#define VEC_REMOVE(vec, index) vec_close_gap((vec).at, &(vec).len, (index), sizeof(*(vec).at))
/* Declares `item` as a pointer to each element in turn. */
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec).at) *item = (vec).at; item && item < (vec).at + (vec).len; item++)

NEVER_NULL void *vec_grow(void *items, size_t len, size_t *cap, size_t item_size);
void vec_close_gap(void *items, size_t *len, size_t index, size_t item_size);
