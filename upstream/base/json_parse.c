/* cJSON cuts a string at \u0000 or a malformed \u, and fails on a lone surrogate, so those escapes
 * are dealt with before it sees them. */
#include <cJSON.h>
#include <ctype.h>

#include "base/json.h"
#include "base/prose.h"

/* The code unit of the \uXXXX at `at`, or -1. */
static long escape_at(struct slice text, size_t at)
{
    char digits[5] = {0};

    if (at + 6 > text.len || text.data[at] != '\\' || text.data[at + 1] != 'u')
        return -1;
    for (size_t i = 0; i < 4; i++) {
        digits[i] = text.data[at + 2 + i];
        if (!isxdigit((unsigned char)digits[i]))
            return -1;
    }
    return strtol(digits, NULL, 16);
}

static int fail_at(struct error *err, struct slice text, size_t at, const char *what)
{
    size_t line_start = at = MIN_OF(at, text.len);

    while (line_start && text.data[line_start - 1] != '\n')
        line_start--;
    return error_set_kind(err, ERROR_INVALID, "%s at line %zu, column %zu", what,
                          slice_count(slice_part(text, 0, at), '\n') + 1, at - line_start + 1);
}

/* Leaves `mended` empty if the text is fine as it stands. */
static int mend_escapes(struct buf *mended, struct slice text, bool exact, struct error *err)
{
    const char *slash;

    for (size_t at = 0; at < text.len && (slash = memchr(text.data + at, '\\', text.len - at));) {
        at = slash - text.data;
        if (at + 1 == text.len || slash[1] != 'u') {
            at += 2;
            continue;
        }
        long unit = escape_at(text, at);
        if (unit < 0)
            return fail_at(err, text, at, "malformed \\u escape");
        if (unit >> 10 == 0x36 && escape_at(text, at + 6) / 1024 == 0x37) {
            at += 6;
        } else if (!unit || unit >> 11 == 0x1B) {
            if (exact)
                return fail_at(err, text, at, unit ? "unpaired surrogate" : "NUL character");
            if (!mended->len)
                buf_add_slice(mended, text);
            memcpy(mended->data + at + 2, "FFFD", 4);
        }
        at += 6;
    }
    return 0;
}

/* cJSON stops at the bracket that is one too many, and gives no reason. */
static bool is_too_deep(struct slice text, size_t at)
{
    struct slice read = slice_part(text, 0, at);

    return at < text.len && (text.data[at] == '[' || text.data[at] == '{') &&
           slice_count(read, '[') + slice_count(read, '{') >=
               slice_count(read, ']') + slice_count(read, '}') + CJSON_NESTING_LIMIT;
}

/* Names what copying from a chat or a word processor leaves. The parser may stop a byte late. */
static const char *fault_at(struct slice text, size_t at)
{
    static const char *const causes[][2] = {
        {"```", "invalid JSON: a Markdown code fence"},
        {"\u201c", "invalid JSON: a curly quote"},
        {"\u201d", "invalid JSON: a curly quote"},
        {"\u00a0", "invalid JSON: a no-break space"},
    };

    for (size_t i = 0; i < ARRAY_LEN(causes); i++)
        if (slice_starts(slice_part(text, at, text.len), causes[i][0]) ||
            (at && slice_starts(slice_part(text, at - 1, text.len), causes[i][0])))
            return causes[i][1];
    return "invalid JSON";
}

static json *parse(struct slice text, bool exact, struct error *err)
{
    struct buf mended = {0};
    const char *end = NULL;
    json *value = NULL;

    text = slice_skip_bom(slice_part(text, 0, text.len));
    const char *nul = memchr(text.data, 0, text.len);
    if (nul && prose_is_utf16(text)) {
        error_fill(err, ERROR_INVALID, "%s", prose_refusal(text));
    } else if (nul) {
        fail_at(err, text, nul - text.data, "NUL byte");
    } else if (mend_escapes(&mended, text, exact, err) == 0) {
        text = mended.len ? buf_slice(&mended) : text;
        value = cJSON_ParseWithLengthOpts(text.data, text.len, &end, false);
        size_t at = end ? (size_t)(end - text.data) : 0;

        if (!value || slice_trim(slice_part(text, at, text.len)).len) {
            fail_at(err, text, at,
                    value                   ? "text after the JSON value"
                    : is_too_deep(text, at) ? "JSON nested too deeply"
                                            : fault_at(text, at));
            json_free(value);
            value = NULL;
        }
    }
    buf_release(&mended);
    return value;
}

json *json_parse(struct slice text, struct error *err)
{
    return parse(text, false, err);
}

json *json_parse_exact(struct slice text, struct error *err)
{
    return parse(text, true, err);
}
