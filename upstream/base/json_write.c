#include <math.h>
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"

/* Whether none of eight bytes is a quote, a backslash, a control character or beyond ASCII. */
static bool plain_word(const char *at)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;

    memcpy(&word, at, sizeof(word));
    uint64_t borrows =
        (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
    return !((word | borrows) & ones * 0x80);
}

/* The length of the start of `text` that needs no escape. */
static size_t plain_len(struct slice text)
{
    size_t at = 0;

    while (at < text.len) {
        unsigned char byte = text.data[at];
        size_t len = 1;

        if (at + 8 <= text.len && plain_word(text.data + at))
            len = 8;
        else if (byte >= 0x80)
            len = utf8_char_len((struct slice){text.data + at, text.len - at});
        else if (byte < ' ' || byte == '"' || byte == '\\')
            len = 0;
        if (!len)
            break;
        at += len;
    }
    return at;
}

static void write_escape(struct buf *out, unsigned char byte)
{
    static const char bytes[] = "\n\"\\\t\r\b\f", letters[] = "n\"\\trbf";
    const char *known = byte ? strchr(bytes, byte) : NULL;

    if (known)
        buf_add(out, (char[]){'\\', letters[known - bytes]}, 2);
    else if (byte < ' ')
        buf_printf(out, "\\u%04x", byte);
    else
        buf_add_str(out, "\xEF\xBF\xBD");
}

void json_write_string(struct buf *out, struct slice text)
{
    buf_reserve(out, text.len + text.len / 32 + 2);
    buf_add_char(out, '"');
    while (text.len) {
        size_t len = plain_len(text);

        buf_add(out, text.data, len);
        if (len < text.len)
            write_escape(out, text.data[len++]);
        text = (struct slice){text.data + len, text.len - len};
    }
    buf_add_char(out, '"');
}

static void write_number(struct buf *out, double number)
{
    char text[32];

    if (!isfinite(number)) {
        buf_add_str(out, "null");
    } else if (fabs(number) < 9e18 && number == (double)(long long)number) {
        buf_printf(out, "%lld", (long long)number);
    } else {
        for (int digits = 15; digits <= 17; digits++) {
            snprintf(text, sizeof(text), "%.*g", digits, number);
            if (strtod(text, NULL) == number)
                break;
        }
        buf_add_str(out, text);
    }
}

static void write_value(struct buf *out, const json *value, int depth);

/* A negative depth writes no white space. */
static void new_line(struct buf *out, int depth)
{
    if (depth < 0)
        return;
    buf_add_char(out, '\n');
    buf_add_repeat(out, ' ', 2 * (size_t)depth);
}

static void write_members(struct buf *out, const json *container, int depth)
{
    bool keyed = json_kind(container) == JSON_OBJECT;
    int inner = depth < 0 ? depth : depth + 1;

    buf_add_char(out, keyed ? '{' : '[');
    JSON_EACH (member, container) {
        new_line(out, inner);
        if (keyed) {
            json_write_string(out, slice_of(json_key(member)));
            buf_add(out, ": ", depth < 0 ? 1 : 2);
        }
        write_value(out, member, inner);
        if (json_next(member))
            buf_add_char(out, ',');
        else
            new_line(out, depth);
    }
    buf_add_char(out, keyed ? '}' : ']');
}

static void write_value(struct buf *out, const json *value, int depth)
{
    switch (json_kind(value)) {
    case JSON_NULL:
        buf_add_str(out, "null");
        break;
    case JSON_BOOL:
        buf_add_str(out, json_bool(value, NULL, false) ? "true" : "false");
        break;
    case JSON_NUMBER:
        write_number(out, json_num(value, NULL, 0));
        break;
    case JSON_STRING:
        json_write_string(out, slice_of(json_str(value, NULL)));
        break;
    case JSON_RAW:
        buf_add_str(out, json_str(value, NULL));
        break;
    default:
        write_members(out, value, depth);
    }
}

void json_write(struct buf *out, const json *value)
{
    write_value(out, value, -1);
}

void json_write_pretty(struct buf *out, const json *value)
{
    write_value(out, value, 0);
}

char *json_text(const json *value)
{
    struct buf out = {0};

    json_write(&out, value);
    return buf_detach(&out);
}
