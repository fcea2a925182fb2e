/* What an extension may know of the built-in System prompts. */
#pragma once

#include "base/strv.h"

void api_prompt_ids(struct strv *out);
/* The text for an id, or NULL. It is lent for the life of the process. */
const char *api_prompt_text(const char *id);
/* Appends an extension's own built-in prompt, whose "@include NAME" lines may name the passages in
 * session/prompts/common/. */
void api_prompt_expand(struct buf *out, struct slice source);
