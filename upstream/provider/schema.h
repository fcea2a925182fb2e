/* Tool schemas that others wrote. A provider refuses a whole request over one that it cannot read.
 * What a change leaves unsaid is still checked by whoever runs the tool. */
#pragma once

#include "base/json.h"
#include "provider/quirks.h"

/* Rewrites the forms of older drafts, and gives each list its `items`. */
void schema_modernise(json *schema);
/* The schema as a model takes it, or NULL for NULL. Lent from `schema` if nothing had to change. */
json *schema_for(const struct quirks *quirks, enum protocol protocol, const json *schema);
