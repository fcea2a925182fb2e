#include "base/alloc.h"

#include <stdio.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *old, size_t size)
{
    return checked(realloc(old, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return text ? xstrndup(text, strlen(text)) : NULL;
}

char *xstrndup(const char *text, size_t len)
{
    char *copy = xmalloc(len + 1);

    if (len)
        memcpy(copy, text, len);
    copy[len] = '\0';
    return copy;
}

char *xvasprintf(const char *format, va_list args)
{
    char *text;

    return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    return text;
}

void str_set(char **slot, const char *text)
{
    char *copy = xstrdup(text);

    free(*slot);
    *slot = copy;
}

void *vec_grow(void *items, size_t len, size_t *cap, size_t item_size)
{
    if (len == *cap) {
        *cap = *cap ? *cap * 2 : 2;
        items = xrealloc(items, *cap * item_size);
    }
    memset((char *)items + len * item_size, 0, item_size);
    return items;
}

void vec_close_gap(void *items, size_t *len, size_t index, size_t item_size)
{
    char *gap = (char *)items + index * item_size;

    memmove(gap, gap + item_size, (--*len - index) * item_size);
}
