/* Language servers' findings, in the model's terms. */
#pragma once

#include "tool/tool.h"

/* Whether the rules let the model see a resolved path's text unasked, in the project or outside. */
bool diagnostics_may_quote(const struct call *call, const char *path);
/* The column, in characters from 1, of a protocol position in a document's text. Sets *line to the
 * text of its line, which is empty if there is none. */
size_t diagnostics_locate(struct slice text, const json *position, struct slice *line);
/* Appends the errors in an answer of lsp_diagnose, each line after an LF, and puts them in the
 * call's metadata. `asked` are the files that the call has leave for; of others it shows fewer. */
void diagnostics_add(struct buf *out, struct call *call, const json *answer,
                     const struct strv *asked);
