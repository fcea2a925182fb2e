/* How the protocol names places: files by URI, and columns in UTF-16 units from 0. */
#pragma once

#include "base/buf.h"

NEVER_NULL char *uri_from_path(const char *path);
/* NULL unless it is a file: URI. */
char *uri_to_path(const char *uri);

size_t utf16_length(struct slice text);
/* The longest start of `text` that has at most that many units. */
struct slice utf16_prefix(struct slice text, size_t units);

/* Appends a file's text as servers get it: valid UTF-8 with no BOM. False if it is missing, binary
 * or too large. */
bool document_read(struct buf *out, const char *path);
/* One line of such a text, counted from 0. False if there are fewer. */
bool document_line(struct slice text, int64_t number, struct slice *line);
