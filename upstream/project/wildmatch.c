#include "project/wildmatch.h"

#include <ctype.h>
#include <utf8proc.h>
#include <wctype.h>

#include "base/buf.h"

static int next_char(const char **text, unsigned flags)
{
    int32_t code = (unsigned char)**text;
    utf8proc_ssize_t len = 1;

    if (code >= 0x80 && (flags & WILD_UTF8))
        len = utf8proc_iterate((const uint8_t *)*text, (utf8proc_ssize_t)strnlen(*text, 4), &code);
    *text += len > 0 ? len : 1;
    return code;
}

static bool in_range(int code, int low, int high, unsigned flags)
{
    int twin = code >= 0 && code < 0x80 && isalpha(code) ? code ^ 0x20 : code;

    return (code >= low && code <= high) ||
           ((flags & WILD_CASEFOLD) && twin >= low && twin <= high);
}

/* The "]" that closes a "[:name:]" at `at`, or NULL if none stands there. */
static const char *class_end(const char *at)
{
    const char *end = at[0] == '[' && at[1] == ':' ? strchr(at + 2, ']') : NULL;

    return end && end > at + 2 && end[-1] == ':' ? end : NULL;
}

/* 1 or 0, or -1 for a class that does not exist. */
static int in_class(int code, const char *at, const char *end)
{
    char *name = xstrndup(at + 2, (size_t)(end - at - 3));
    wctype_t class = wctype(name);

    free(name);
    return !class ? -1 : code >= 0 && code < 0x80 && iswctype((wint_t)code, class);
}

static int next_set_char(const char **at, unsigned flags)
{
    if (**at == '\\' && (*at)[1])
        ++*at;
    return next_char(at, flags);
}

/* `at` follows a "[". Gives what follows the set if `code` belongs to it, else NULL. */
static const char *match_set(const char *at, int code, unsigned flags)
{
    bool negated = *at == '!' || *at == '^', found = false;

    at += negated;
    do {
        const char *end = class_end(at);
        if (!*at)
            return NULL;
        if (end) {
            int inside = in_class(code, at, end);
            if (inside < 0)
                return NULL;
            found |= inside > 0;
            at = end + 1;
            continue;
        }
        int low = next_set_char(&at, flags);
        found |= in_range(code, low, low, flags);
        if (at[0] == '-' && at[1] && at[1] != ']') {
            at++;
            found |= in_range(code, low, next_set_char(&at, flags), flags);
        }
    } while (*at != ']');
    return found != negated ? at + 1 : NULL;
}

/* Gives what follows the pattern's first item if that matches `code`, else NULL. */
static const char *match_item(const char *at, int code, unsigned flags)
{
    if (*at == '?')
        return at + 1;
    if (*at == '[')
        return match_set(at + 1, code, flags);
    at += *at == '\\';
    if (!*at || *at == '/')
        return NULL;
    int wanted = next_char(&at, flags);
    return in_range(code, wanted, wanted, flags) ? at : NULL;
}

/* The first place in a name, from `text` on, at which the item `at` could match. */
static const char *skip_to_item(const char *at, const char *text, unsigned flags)
{
    if (*at & 0x80 || *at == '?' || *at == '[' || *at == '\\')
        return text;
    char fold = flags & WILD_CASEFOLD ? 0x20 : 0;

    while (*text && *text != '/' && (*text | fold) != (*at | fold))
        text++;
    return text;
}

/* Matches one name and moves both arguments to the slash or the end that follows it. Only the
 * latest star ever needs to take more. */
static bool match_name(const char **pattern, const char **path, unsigned flags)
{
    const char *at = *pattern, *text = *path, *star_at = NULL, *star_text = NULL;

    while (*text && *text != '/') {
        if (*at == '*') {
            while (*at == '*')
                star_at = ++at;
            text = star_text = skip_to_item(at, text, flags);
        } else if (!(at = match_item(at, next_char(&text, flags), flags))) {
            if (!star_at)
                return false;
            next_char(&star_text, flags);
            at = star_at;
            text = star_text = skip_to_item(at, star_text, flags);
        }
    }
    while (*at == '*')
        at++;
    at += at[0] == '\\' && at[1] == '/';
    *pattern = at;
    *path = text;
    return !*at || *at == '/';
}

bool wildmatch(const char *pattern, const char *path, unsigned flags)
{
    const char *span_pattern = NULL, *span_path = NULL;

    for (;;) {
        size_t stars = pattern[0] == '*' && pattern[1] == '*' ? strspn(pattern, "*") : 0;
        if (stars >= 2 && !pattern[stars])
            return true;
        if (stars >= 2 && pattern[stars] == '/') {
            span_pattern = pattern += stars + 1;
            span_path = path;
        } else if (match_name(&pattern, &path, flags) && *pattern == *path) {
            if (!*pattern)
                return true;
            pattern++;
            path++;
        } else {
            if (!span_path || !(span_path = strchr(span_path, '/')))
                return false;
            pattern = span_pattern;
            path = ++span_path;
        }
    }
}
