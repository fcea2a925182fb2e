#include "base/text.h"
#include "tool/output.h"

enum { ESCAPE = 0x1B, MAX_SEQUENCE = 4096 };

static size_t span_between(struct slice text, size_t at, char low, char high)
{
    while (at < text.len && text.data[at] >= low && text.data[at] <= high)
        at++;
    return at;
}

/* A title, link or other string, which a bell or ESC \ ends. */
static size_t string_length(struct slice text)
{
    for (size_t at = 2; at < MIN_OF(text.len, (size_t)MAX_SEQUENCE); at++) {
        if (text.data[at] == '\a')
            return at + 1;
        if (slice_starts(slice_part(text, at, text.len), "\x1B\\"))
            return at + 2;
        if ((unsigned char)text.data[at] < ' ')
            break;
    }
    return 0;
}

/* The length of the escape sequence that `text` starts with; 0 if it is not a whole one. */
static size_t sequence_length(struct slice text)
{
    char kind = text.len > 1 ? text.data[1] : '\0';

    if (kind && strchr("]P_^X", kind))
        return string_length(text);
    size_t at = span_between(text, kind == '[' ? span_between(text, 2, '0', '?') : 1, ' ', '/');
    return span_between(slice_part(text, 0, at + 1), at, '0', '~') > at ? at + 1 : 0;
}

/* ESC [ G goes to the start of the line, as CR does. */
static bool returns_to_start(struct slice sequence)
{
    return slice_is(sequence, "\r") || slice_is(sequence, "\x1B[G") ||
           slice_is(sequence, "\x1B[0G") || slice_is(sequence, "\x1B[1G");
}

static void clean_line(struct buf *out, struct slice line)
{
    /* Binary data has no progress to tidy away, and none of it may vanish. */
    bool binary = memchr(line.data, '\0', line.len), overwrites = false;
    size_t start = out->len;

    while (line.len) {
        char byte = *line.data;
        size_t len = byte == ESCAPE ? sequence_length(line) : byte == '\r';

        if (byte == '\r' && binary) {
            buf_add_str(out, "\xE2\x90\x8D");
        } else if (len) {
            overwrites |= !binary && returns_to_start(slice_part(line, 0, len));
        } else if (byte == '\b' && !binary && out->len > start) {
            buf_set_len(out, utf8_boundary(buf_slice(out), out->len - 1));
            len = 1;
        } else {
            for (len = 1; len < line.len && !memchr("\x1B\r\b", line.data[len], 3); len++)
                ;
            if (overwrites)
                buf_set_len(out, start);
            overwrites = false;
            text_for_terminal(out, slice_part(line, 0, len));
        }
        line = slice_part(line, len, line.len);
    }
}

/* The length of the start that needs no cleaning. */
static size_t plain_length(struct slice text)
{
    size_t at = 0;

    for (; at < text.len; at++) {
        unsigned char byte = text.data[at];

        if ((byte < ' ' || byte > '~') && byte != '\n' && byte != '\t')
            break;
    }
    return at;
}

void output_clean(struct buf *out, struct slice lines)
{
    while (lines.len) {
        size_t plain = plain_length(lines), end = plain;

        while (plain < lines.len && plain && lines.data[plain - 1] != '\n')
            plain--;
        while (end < lines.len && lines.data[end] != '\n')
            end++;
        buf_add(out, lines.data, plain);
        clean_line(out, slice_part(lines, plain, end));
        lines = slice_part(lines, end, lines.len);
    }
}
