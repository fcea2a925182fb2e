/* Lets tests write JSON with ' in place of ". */
#pragma once

#include "base/json.h"
#include "unit.h"

static inline char *requote(const char *text)
{
    char *copy = xstrdup(text);

    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

static inline json *quoted_json(const char *text)
{
    if (!text)
        return NULL;
    char *real = requote(text);
    json *value = json_parse(slice_of(real), NULL);

    free(real);
    assert_non_null(value);
    return value;
}
