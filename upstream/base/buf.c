#include "base/buf.h"

#include <ctype.h>
#include <stdio.h>

bool slice_is(struct slice slice, const char *text)
{
    return slice_equal(slice, slice_of(text));
}

bool slice_equal(struct slice a, struct slice b)
{
    return a.len == b.len && (!a.len || memcmp(a.data, b.data, a.len) == 0);
}

bool slice_starts(struct slice slice, const char *prefix)
{
    return slice_is(slice_part(slice, 0, strlen(prefix)), prefix);
}

bool slice_ends(struct slice slice, const char *suffix)
{
    size_t len = strlen(suffix);

    return len <= slice.len && slice_is(slice_part(slice, slice.len - len, slice.len), suffix);
}

struct slice slice_part(struct slice slice, size_t from, size_t to)
{
    to = MIN_OF(to, slice.len);
    from = MIN_OF(from, to);
    return (struct slice){slice.data ? slice.data + from : "", to - from};
}

struct slice slice_trim(struct slice slice)
{
    while (slice.len && isspace((unsigned char)slice.data[0]))
        slice.data++, slice.len--;
    while (slice.len && isspace((unsigned char)slice.data[slice.len - 1]))
        slice.len--;
    return slice;
}

struct slice slice_skip_bom(struct slice slice)
{
    return slice_starts(slice, "\xEF\xBB\xBF") ? slice_part(slice, 3, slice.len) : slice;
}

const char *slice_find(struct slice slice, struct slice needle)
{
    if (!needle.len)
        return slice.data;
    return slice.len ? memmem(slice.data, slice.len, needle.data, needle.len) : NULL;
}

size_t slice_count(struct slice slice, char byte)
{
    size_t count = 0;

    for (const char *at; slice.len && (at = memchr(slice.data, byte, slice.len)); count++) {
        slice.len -= at + 1 - slice.data;
        slice.data = at + 1;
    }
    return count;
}

bool slice_split(struct slice *rest, char separator, struct slice *piece)
{
    if (!rest->len)
        return false;
    const char *end = memchr(rest->data, separator, rest->len);
    *piece = (struct slice){rest->data, end ? (size_t)(end - rest->data) : rest->len};
    *rest = slice_part(*rest, piece->len + 1, rest->len);
    return true;
}

bool slice_line(struct slice *rest, struct slice *line)
{
    if (!slice_split(rest, '\n', line))
        return false;
    if (line->len && line->data[line->len - 1] == '\r')
        line->len--;
    return true;
}

char *slice_dup(struct slice slice)
{
    return xstrndup(slice.data, slice.len);
}

char *buf_reserve(struct buf *buf, size_t extra)
{
    if (buf->cap - buf->len <= extra) {
        buf->cap = MAX_OF(buf->len + extra + 1, MAX_OF(buf->cap * 2, 64));
        buf->data = xrealloc(buf->data, buf->cap);
        buf->data[buf->len] = '\0';
    }
    return buf->data + buf->len;
}

void buf_set_len(struct buf *buf, size_t len)
{
    buf->len = len;
    if (buf->data)
        buf->data[len] = '\0';
}

void buf_add(struct buf *buf, const void *data, size_t len)
{
    char *end = buf_reserve(buf, len);

    if (len)
        memcpy(end, data, len);
    end[len] = '\0';
    buf->len += len;
}

void buf_add_slice(struct buf *buf, struct slice slice)
{
    buf_add(buf, slice.data, slice.len);
}

void buf_add_str(struct buf *buf, const char *text)
{
    buf_add_slice(buf, slice_of(text));
}

void buf_add_char(struct buf *buf, char byte)
{
    buf_add(buf, &byte, 1);
}

void buf_add_repeat(struct buf *buf, char byte, size_t count)
{
    memset(buf_reserve(buf, count), byte, count);
    buf_set_len(buf, buf->len + count);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    for (size_t need = 32;;) {
        char *end = buf_reserve(buf, need);
        size_t room = buf->cap - buf->len;
        va_list args;

        va_start(args, format);
        int len = vsnprintf(end, room, format, args);
        va_end(args);
        need = len < 0 ? 0 : (size_t)len;
        if (need < room) {
            buf_set_len(buf, buf->len + need);
            return;
        }
    }
}

void buf_splice(struct buf *buf, size_t at, size_t len, struct slice with)
{
    buf_reserve(buf, with.len);
    memmove(buf->data + at + with.len, buf->data + at + len, buf->len - at - len);
    if (with.len)
        memcpy(buf->data + at, with.data, with.len);
    buf_set_len(buf, buf->len - len + with.len);
}

const char *buf_str(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

struct slice buf_slice(const struct buf *buf)
{
    return (struct slice){buf_str(buf), buf->len};
}

char *buf_detach(struct buf *buf)
{
    char *data = buf->data ? buf->data : xstrndup("", 0);

    *buf = (struct buf){0};
    return data;
}

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
