/* A list of owned strings. All zeroes is empty; once `at` is set, at[len] is NULL, as argv needs.
 */
#pragma once

#include "base/buf.h"

struct strv {
    char **at;
    size_t len, cap;
};

void strv_add(struct strv *list, const char *text);
/* Adds each of a NULL-terminated array. */
void strv_add_all(struct strv *list, const char *const *texts);
void strv_take(struct strv *list, char *text);
/* Adds `text` unless the list holds it; says whether it was added. */
bool strv_add_once(struct strv *list, const char *text);
bool strv_has(const struct strv *list, const char *text);
void strv_sort(struct strv *list);
NEVER_NULL char *strv_join(const struct strv *list, const char *separator);
void strv_release(struct strv *list);
