/* {env:NAME} and {file:PATH}. They are filled in after parsing, so a value stays one string
 * whatever it holds, and what it holds is not searched for more. */
#pragma once

#include "base/json.h"
#include "config/stamps.h"

/* Accepts NULL. */
bool placeholder_in(const char *text);
/* Adds the resolved path of each file that `text` names. */
void placeholder_files(struct strv *out, const char *text, const char *folder);
/* Relative paths start at `folder`. Each file read is stamped. */
char *placeholder_expand(const char *text, const char *folder, struct stamps *stamps,
                         struct error *err);
/* Appends JSONC text stripped, with each {env:NAME} outside quotes replaced by the number or
 * switch that it has to hold. */
int placeholder_fill_bare(struct buf *out, struct slice text, struct error *err);
