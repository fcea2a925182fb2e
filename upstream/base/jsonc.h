/* JSON as people write it: with a BOM, comments and trailing commas. */
#pragma once

#include "base/json.h"

/* The error, of kind ERROR_INVALID, names line and column. */
json *jsonc_parse(struct slice text, struct error *err);

/* Appends `text` with spaces for comments and trailing commas, so that offsets and lines stay. */
void jsonc_strip(struct buf *out, struct slice text);

/* The rest take text that parses, and a path of object keys. */

/* The line of the deepest key of `path` that the text has, or 1. */
size_t jsonc_line(struct slice text, const struct strv *path);
/* Sets the value at a path, adding objects as needed, or removes it if `value` is NULL. All other
 * bytes stay as they are. */
void jsonc_set(struct buf *text, const struct strv *path, const json *value);
