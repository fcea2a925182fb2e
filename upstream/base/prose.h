/* Text files that people write for the model: prompts, instructions, commands and skills. */
#pragma once

#include "base/buf.h"
#include "base/strv.h"

/* Whether they start with its byte-order mark. */
bool prose_is_utf16(struct slice bytes);
/* Why the bytes are no UTF-8 text at all, such as "it is UTF-16; save it as UTF-8"; or NULL. */
const char *prose_refusal(struct slice bytes);
/* For a file with bytes that are not UTF-8, adds a warning that names the first such line. */
void prose_warn(struct strv *warnings, const char *path, struct slice bytes);
/* Appends the text trimmed, without a BOM, with LF for CRLF and CR, and as valid UTF-8. */
void prose_tidy(struct buf *out, struct slice bytes);
