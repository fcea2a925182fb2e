/* Bytes with a length: a borrowed slice and an owned, growable buffer. */
#pragma once

#include "base/alloc.h"

struct slice {
    const char *data;
    size_t len;
};

/* For printf's "%.*s". */
#define SLICE_ARGS(slice) (int)(slice).len, (slice).data

/* NULL gives the empty slice. */
static inline struct slice slice_of(const char *text)
{
    return (struct slice){text ? text : "", text ? strlen(text) : 0};
}

bool slice_is(struct slice slice, const char *text);
bool slice_equal(struct slice a, struct slice b);
bool slice_starts(struct slice slice, const char *prefix);
bool slice_ends(struct slice slice, const char *suffix);
/* The bytes from `from` up to `to`; both are clamped to the slice. */
struct slice slice_part(struct slice slice, size_t from, size_t to);
/* Without ASCII white space at either end. */
struct slice slice_trim(struct slice slice);
struct slice slice_skip_bom(struct slice slice);
/* Where `needle` first stands, or NULL. */
const char *slice_find(struct slice slice, struct slice needle);
size_t slice_count(struct slice slice, char byte);
/* Moves what precedes the next `separator` from *rest to *piece. False once *rest is empty. */
bool slice_split(struct slice *rest, char separator, struct slice *piece);
/* As slice_split, by lines; the line comes without its LF or CRLF. */
bool slice_line(struct slice *rest, struct slice *line);
NEVER_NULL char *slice_dup(struct slice slice);

/* All zeroes is empty. Once `data` is set it always ends in a NUL that `len` does not count. */
struct buf {
    char *data;
    size_t len, cap;
};

/* Makes room for `extra` more bytes and returns where they go; buf_set_len then claims them. */
NEVER_NULL char *buf_reserve(struct buf *buf, size_t extra);
/* Shortens the buffer, or lengthens it into reserved room. */
void buf_set_len(struct buf *buf, size_t len);
void buf_add(struct buf *buf, const void *data, size_t len);
void buf_add_slice(struct buf *buf, struct slice slice);
/* NULL adds nothing. */
void buf_add_str(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char byte);
void buf_add_repeat(struct buf *buf, char byte, size_t count);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
/* Replaces `len` bytes at `at` with `with`, which must not point into the buffer. */
void buf_splice(struct buf *buf, size_t at, size_t len, struct slice with);
NEVER_NULL const char *buf_str(const struct buf *buf);
struct slice buf_slice(const struct buf *buf);
/* Hands the bytes over and leaves the buffer empty. */
NEVER_NULL char *buf_detach(struct buf *buf);
void buf_release(struct buf *buf);
