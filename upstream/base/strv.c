#include "base/strv.h"

void strv_add(struct strv *list, const char *text)
{
    strv_take(list, xstrdup(text));
}

void strv_take(struct strv *list, char *text)
{
    if (list->len + 2 > list->cap) {
        list->cap = MAX_OF(list->cap * 2, 8);
        list->at = xrealloc(list->at, list->cap * sizeof(char *));
    }
    list->at[list->len++] = text;
    list->at[list->len] = NULL;
}

void strv_add_all(struct strv *list, const char *const *texts)
{
    while (*texts)
        strv_add(list, *texts++);
}

bool strv_add_once(struct strv *list, const char *text)
{
    if (strv_has(list, text))
        return false;
    strv_add(list, text);
    return true;
}

bool strv_has(const struct strv *list, const char *text)
{
    for (size_t i = 0; i < list->len; i++)
        if (strcmp(list->at[i], text) == 0)
            return true;
    return false;
}

static int compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort(struct strv *list)
{
    if (list->len)
        qsort(list->at, list->len, sizeof(char *), compare);
}

char *strv_join(const struct strv *list, const char *separator)
{
    struct buf out = {0};

    for (size_t i = 0; i < list->len; i++) {
        buf_add_str(&out, i ? separator : "");
        buf_add_str(&out, list->at[i]);
    }
    return buf_detach(&out);
}

void strv_release(struct strv *list)
{
    for (size_t i = 0; i < list->len; i++)
        free(list->at[i]);
    free(list->at);
    *list = (struct strv){0};
}
