/* Markdown files that open with YAML between two lines of dashes. */
#pragma once

#include "base/json.h"

/* The fields as an object, empty if there is no frontmatter, and in *body the text after them.
 * Tolerates a BOM, CRLF, and a colon in a value without quotes. Empty fields are left out. The
 * error names the line. */
json *frontmatter_parse(struct slice text, struct slice *body, struct error *err);
/* The line of the deepest key of `path` that the frontmatter has, or 1. */
size_t frontmatter_line(struct slice text, const struct strv *path);
