/* Encodings, digests and randomness. */
#pragma once

#include "base/buf.h"

void base64_encode(struct buf *out, struct slice bytes);
/* False if `text` is not base64. */
bool base64_decode(struct buf *out, struct slice text);
/* Percent-encodes all but unreserved characters and those in `keep`. */
void url_encode(struct buf *out, const char *text, const char *keep);
/* Decodes %XX, and in a query also "+". */
NEVER_NULL char *url_decode(struct slice text, bool is_query);

NEVER_NULL char *sha1_hex(struct slice bytes);
NEVER_NULL char *sha256_hex(struct slice bytes);
/* Fast and the same in every release, but not proof against someone who seeks a collision. */
uint64_t hash_bytes(struct slice bytes);

/* Appends `len` unpredictable letters and digits. */
void random_word(struct buf *out, size_t len);
