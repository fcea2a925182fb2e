/* What grep and glob have in common. */
#pragma once

#include "project/search.h"
#include "tool/tool.h"

enum { SEARCH_MAX_HITS = 100 };

/* The call's "path" argument, or "." where it is absent or empty. */
NEVER_NULL const char *search_path_argument(const struct call *call);
/* Appends a hit's path as the model should see it. */
void search_add_path(struct buf *out, const struct call *call, const struct hit *hit);
/* Closes the output with why it is empty or partial, and sets the metadata: the number of hits
 * under `count_key`, and "truncated". Releases `result`. */
NEVER_NULL char *search_conclude(struct buf *out, struct call *call, struct search_result *result,
                                 const char *count_key);
