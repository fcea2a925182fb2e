/* A list of the paths in a project's directory, and the best of them for a few typed letters. Both
 * making and asking are for workers; once made it is constant. */
#pragma once

#include "base/strv.h"
#include "project/project.h"

struct finder;

struct finder *finder_new(const struct project *project, struct error *err);
void finder_free(struct finder *finder);
/* Why the list lacks some paths, or NULL if it is complete. */
const char *finder_gap(const struct finder *finder);

enum { FIND_FILES = 1, FIND_FOLDERS = 2 };

/* Adds up to `most` paths that hold the query's letters in order, in either case and spaces aside.
 * A match in the name beats one in the folders, a close one a scattered one, and a short path a
 * long one. Paths start from the directory, and a folder's ends in a slash. */
void finder_query(struct strv *out, const struct finder *finder, const char *query, unsigned kinds,
                  size_t most);
