#include "base/semver.h"

#include <ctype.h>

enum { MAX_DIGITS = 18 };

/* Takes the identifiers after `mark`, if that comes next. */
static bool take_identifiers(const char **text, char mark, struct slice *out)
{
    if (**text != mark)
        return true;
    *out = (struct slice){++*text, 0};
    for (; isalnum((unsigned char)**text) || **text == '-' || **text == '.'; ++*text)
        out->len++;
    return out->len && !slice_starts(*out, ".") && !slice_ends(*out, ".") &&
           !slice_find(*out, slice_of(".."));
}

bool semver_parse(struct semver *out, const char *text)
{
    *out = (struct semver){0};
    if (!text)
        return false;
    text += *text == 'v';
    for (size_t i = 0; i < ARRAY_LEN(out->numbers); i++) {
        if (i && *text++ != '.')
            return false;
        size_t digits = strspn(text, "0123456789");

        if (!digits || digits > MAX_DIGITS)
            return false;
        out->numbers[i] = strtoll(text, NULL, 10);
        text += digits;
    }
    return take_identifiers(&text, '-', &out->prerelease) &&
           take_identifiers(&text, '+', &out->build) && !*text;
}

static bool is_number(struct slice text)
{
    return strspn(text.data, "0123456789") >= text.len;
}

static int compare_identifiers(struct slice a, struct slice b)
{
    int by_length = (a.len > b.len) - (a.len < b.len);

    if (is_number(a) != is_number(b))
        return is_number(a) ? -1 : 1;
    if (is_number(a) && by_length)
        return by_length;
    int by_bytes = memcmp(a.data, b.data, MIN_OF(a.len, b.len));
    return by_bytes ? by_bytes : by_length;
}

int semver_compare(const struct semver *a, const struct semver *b)
{
    struct slice left = a->prerelease, right = b->prerelease, one, other;

    for (size_t i = 0; i < ARRAY_LEN(a->numbers); i++)
        if (a->numbers[i] != b->numbers[i])
            return a->numbers[i] < b->numbers[i] ? -1 : 1;
    if (!left.len || !right.len)
        return !left.len - !right.len;
    while (left.len && right.len) {
        slice_split(&left, '.', &one);
        slice_split(&right, '.', &other);
        int order = compare_identifiers(one, other);

        if (order)
            return order;
    }
    return !right.len - !left.len;
}
