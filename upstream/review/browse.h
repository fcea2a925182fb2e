/* Reading a repository at any commit, in the shapes of docs/api.md. All of it runs git, so it is
 * for workers. A `ref` is the user's text and is never taken for an option; NULL is the work tree.
 */
#pragma once

#include "base/json.h"
#include "project/project.h"

/* Fails unless the project is a git repository. */
int browse_check(const struct project *project, struct error *err);
/* The id of the commit that `ref` names. */
char *browse_commit_id(const struct project *project, const char *ref, struct error *err);
/* `revisions` has an id or a "^excluded" one on each line. */
json *browse_commits(const struct project *project, const char *revisions, int64_t skip,
                     int64_t limit, struct error *err);
json *browse_branches(const struct project *project, struct error *err);
json *browse_tree(const struct project *project, const char *ref, struct error *err);
json *browse_file(const struct project *project, const char *ref, const char *path,
                  struct error *err);
/* Where a name is defined and used, judged by the look of each line. */
json *browse_symbol(const struct project *project, const char *ref, const char *name,
                    struct error *err);
/* Whether a path from the root leads to one of our credential files. */
bool browse_is_secret(const struct project *project, const char *path);
