/* A text file as the model sees it, and the way back to the file's own bytes. Does no I/O.
 *
 * The model works on a view: UTF-8 with no BOM, every line ending in LF, and U+FFFD for each byte
 * that is not UTF-8. Changes to the view are carried over line by line, so that whatever they leave
 * alone keeps its bytes and new lines end as their neighbours do. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

enum {
    TEXTFILE_MAX_BYTES = 32 << 20, /* of a file that can be changed */
    TEXTFILE_BLOCK = 64 << 10,
};

struct textfile {
    struct slice body; /* the file's lines with their own endings */
    struct slice view;
    struct slice bom;
    const char *utf16; /* the encoding that `body` was converted from, or NULL */
    bool cr_endings;   /* lines end in CR alone, which `body` has as LF */
    bool foreign;      /* `body` is not UTF-8 */
    struct buf own_body, own_view;
};

/* Borrows `bytes`. Fails if they are not text. Release the file either way. */
int textfile_open(struct textfile *file, struct slice bytes, struct error *err);
/* The same without the view and `foreign`, which cost passes over the text. */
int textfile_decode(struct textfile *file, struct slice bytes, struct error *err);
void textfile_release(struct textfile *file);
/* Whether a file that starts so can be split into lines only by textfile_open. */
bool textfile_needs_decoding(struct slice start);

/* Replaces `len` bytes of the view. */
struct splice {
    size_t at, len;
    char *text;
};

/* In order, and not overlapping. */
struct splices {
    VEC(struct splice) list;
};

void splices_release(struct splices *splices);

/* Both put the file's new bytes in the empty `out`, or fail if its encoding cannot hold them. */
int textfile_splice(struct buf *out, const struct textfile *file, const struct splices *splices,
                    struct error *err);
int textfile_overwrite(struct buf *out, const struct textfile *file, struct slice content,
                       struct error *err);

/* What a sighting records of a file's bytes. It can be carried on from an earlier result (at first
 * 0) as long as every piece but the last is a multiple of TEXTFILE_BLOCK. */
uint64_t textfile_hash(uint64_t so_far, struct slice bytes);

/* Appends `text` with LF for each CRLF. */
void text_add_lf(struct buf *out, struct slice text);
/* Appends "NUMBER: line" and an LF, repaired, and cut after `max_bytes` of the line. */
void text_add_numbered(struct buf *out, size_t number, struct slice line, size_t max_bytes);
