#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <utf8proc.h>

bool str_is(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool str_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool str_ends(const char *text, const char *suffix)
{
    return text && slice_ends(slice_of(text), suffix);
}

bool str_holds(const char *text, const char *fragment)
{
    return text && strcasestr(text, fragment);
}

bool str_blank(const char *text)
{
    return !text || !text[strspn(text, " \t\r\n\v\f")];
}

bool str_among(const char *text, const char *const *list)
{
    for (; text && list && *list; list++)
        if (strcmp(text, *list) == 0)
            return true;
    return false;
}

bool str_to_int(const char *text, int64_t *out)
{
    char *end;

    if (!text || !isdigit((unsigned char)text[text[0] == '-']))
        return false;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (errno || *end)
        return false;
    *out = number;
    return true;
}

size_t utf8_char_len(struct slice text)
{
    utf8proc_int32_t code;

    if (text.len && (unsigned char)text.data[0] < 0x80)
        return 1;
    utf8proc_ssize_t len =
        utf8proc_iterate((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.len, &code);
    return len < 0 ? 0 : (size_t)len;
}

/* The first offset from `at` on that holds a NUL or no ASCII, or else the end. */
static size_t skip_ascii(struct slice text, size_t at)
{
    for (uint64_t word; at + sizeof(word) <= text.len; at += sizeof(word)) {
        memcpy(&word, text.data + at, sizeof(word));
        if ((word | (word - 0x0101010101010101)) & 0x8080808080808080)
            break;
    }
    while (at < text.len && (signed char)text.data[at] > 0)
        at++;
    return at;
}

/* The length of the valid start of `text`. */
static size_t valid_len(struct slice text, bool allow_nul)
{
    size_t at = 0, len = 1;

    for (; len && (at = skip_ascii(text, at)) < text.len; at += len)
        len = text.data[at] ? utf8_char_len(slice_part(text, at, text.len)) : allow_nul;
    return at;
}

bool utf8_valid(struct slice text)
{
    return valid_len(text, true) == text.len;
}

static bool continues(char byte)
{
    return (byte & 0xC0) == 0x80;
}

size_t utf8_count(struct slice text)
{
    size_t count = 0;

    for (size_t at = 0; at < text.len; at++)
        count += !continues(text.data[at]);
    return count;
}

size_t utf8_boundary(struct slice text, size_t at)
{
    if (at >= text.len)
        return text.len;
    for (int back = 0; back < 3 && at && continues(text.data[at]); back++)
        at--;
    return at;
}

void utf8_repair(struct buf *out, struct slice text)
{
    do {
        size_t len = valid_len(text, false);

        buf_add(out, text.data, len);
        if (len < text.len)
            buf_add_str(out, text.data[len] ? "\xEF\xBF\xBD" : "\xE2\x90\x80");
        text = slice_part(text, len + 1, text.len);
    } while (text.len);
}

void text_for_terminal(struct buf *out, struct slice text)
{
    buf_reserve(out, text.len);
    for (size_t at = 0, len; at < text.len; at += MAX_OF(len, 1)) {
        unsigned char byte = text.data[at];

        for (len = 0;
             at + len < text.len && text.data[at + len] >= ' ' && text.data[at + len] <= '~';)
            len++;
        len = len ? len : utf8_char_len(slice_part(text, at, text.len));
        /* U+0080 to U+009F are controls too. */
        if (!len || (byte == 0xC2 && (unsigned char)text.data[at + 1] < 0xA0))
            buf_add_str(out, "\xEF\xBF\xBD");
        else if ((byte >= ' ' && byte != 0x7F) || byte == '\n' || byte == '\t')
            buf_add(out, text.data + at, len);
        else if (byte != '\r')
            buf_printf(out, "\xE2\x90%c", byte == 0x7F ? 0xA1 : 0x80 + byte);
    }
}

char *text_one_line(const char *text, size_t max_chars)
{
    struct slice rest = slice_trim(slice_of(text));
    struct buf out = {0};

    for (size_t count = 1; rest.len && count <= max_chars; count++) {
        size_t len = MAX_OF(utf8_char_len(rest), 1);

        if (count == max_chars && len < rest.len) {
            buf_add_str(&out, "…");
        } else if (isspace((unsigned char)rest.data[0])) {
            buf_add_char(&out, ' ');
            rest = slice_trim(rest);
        } else {
            buf_add(&out, rest.data, len);
            rest = slice_part(rest, len, rest.len);
        }
    }
    return buf_detach(&out);
}

bool text_wildcard(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == '?') {
            pattern++;
            while (continues(*++text))
                ;
        } else if (*pattern == *text) {
            pattern++, text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

size_t text_distance(struct slice a, struct slice b)
{
    size_t *row = xcalloc(b.len + 1, sizeof(*row));

    for (size_t j = 0; j <= b.len; j++)
        row[j] = j;
    for (size_t i = 0; i < a.len; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 0; j < b.len; j++) {
            size_t swap = diagonal + (a.data[i] != b.data[j]);
            size_t gap = MIN_OF(row[j], row[j + 1]) + 1;

            diagonal = row[j + 1];
            row[j + 1] = MIN_OF(swap, gap);
        }
    }
    size_t distance = row[b.len];
    free(row);
    return distance;
}

/* Lower is nearer; SIZE_MAX is too far to suggest. */
static size_t slip_score(const char *word, const char *candidate)
{
    size_t len = strlen(word), other_len = strlen(candidate);

    if (strcasecmp(word, candidate) == 0)
        return 0;
    if (len > 256 || other_len > 256)
        return SIZE_MAX;
    size_t distance = text_distance(slice_of(word), slice_of(candidate));
    bool overlap =
        MIN_OF(len, other_len) >= 3 && (str_holds(candidate, word) || str_holds(word, candidate));
    return overlap || distance <= MAX_OF(len / 3, len > 3 ? 2U : 1U) ? distance : SIZE_MAX;
}

void text_nearest(struct strv *out, const char *word, const struct strv *candidates, size_t most)
{
    size_t *scores = xcalloc(candidates->len, sizeof(*scores));

    for (size_t i = 0; i < candidates->len; i++)
        scores[i] = slip_score(word, candidates->at[i]);
    for (; most && candidates->len; most--) {
        size_t best = 0;

        for (size_t i = 1; i < candidates->len; i++)
            best = scores[i] < scores[best] ? i : best;
        if (scores[best] == SIZE_MAX)
            break;
        strv_add_once(out, candidates->at[best]);
        scores[best] = SIZE_MAX;
    }
    free(scores);
}

void text_split_words(struct strv *words, const char *text)
{
    while (*(text += strspn(text, " \t\r\n"))) {
        const char *closer = strchr("\"'", *text) ? strchr(text + 1, *text) : NULL;
        size_t len = closer ? (size_t)(closer - text - 1) : strcspn(text, " \t\r\n");

        strv_take(words, xstrndup(text + (closer != NULL), len));
        text = closer ? closer + 1 : text + len;
    }
}

void text_fence(struct buf *out, const char *text, size_t least)
{
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        least = MAX_OF(least, strspn(at, "`") + 1);
    buf_add_repeat(out, '`', least);
}
