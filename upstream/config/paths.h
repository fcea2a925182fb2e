/* The paths and patterns that a config names. */
#pragma once

#include "base/strv.h"
#include "project/project.h"

/* Whether a project may have a file read unasked: one of its own, but no .env and none of git's. */
bool paths_is_free(const struct project *project, const char *base, const char *path);
/* An entry up to the folder that holds its first wildcard, resolved. */
NEVER_NULL char *paths_fixed_part(const char *base, const char *entry);
/* Adds a plain path as it is, or the sorted files that a pattern matches. Wildcards pass over
 * secret files, and `**` over ignored ones. */
void paths_match(struct strv *out, const struct project *project, const char *base,
                 const char *entry, struct strv *warnings);
