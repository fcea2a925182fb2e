/* A model's effort levels, as options in the spelling of its protocol. */
#pragma once

#include "provider/model.h"

/* Whether its id names a Claude, GPT or Gemini model that reasons. */
bool variants_expected(const struct model *model);
/* From the entry's "reasoning_options", else from the model's id; then the entry's own "variants"
 * are merged in, and disabled ones removed. Needs all of `model` but its variants and key. */
NEVER_NULL json *variants_build(const struct model *model, const json *entry);
