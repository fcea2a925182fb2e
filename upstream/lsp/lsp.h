/* Questions to a project's language servers, which start on first need. Loop thread only. Paths are
 * resolved, and a file outside the project has no server. */
#pragma once

#include "config/config.h"

/* Is lent the answer, and a line on why it may be incomplete or NULL. It comes once, within a time
 * limit, and never before the call that asks has returned. */
typedef void (*lsp_fn)(void *arg, const json *answer, const char *trouble);

struct lsp_query;

/* The answer is {PATH: [diagnostic]} for those files as they are on disk, and for others whose
 * diagnostics changed meanwhile. Gives NULL, and no answer, if none of them has a server. */
struct lsp_query *lsp_diagnose(const struct config *config, const struct project *project,
                               const struct strv *paths, lsp_fn done, void *arg);
/* Sends a request to the servers for a file, or with a NULL path to all that run for the project.
 * The answer is one list of all their results. Takes `params`. Gives NULL if there are none. */
struct lsp_query *lsp_request(const struct config *config, const struct project *project,
                              const char *path, const char *method, json *params, lsp_fn done,
                              void *arg);
/* Makes the answer come now, with what there is. Not once it has come. */
void lsp_hurry(struct lsp_query *query);
/* Lets a file's servers get ready for questions about it. */
void lsp_warm(const struct config *config, const struct project *project, const char *path);

/* The project's servers that have been started: [{id, root, ready, failure?}]. */
NEVER_NULL json *lsp_status(const struct config *config, const struct project *project);
/* `changed` is told whenever that list changes. */
void lsp_watch(void (*changed)(const struct project *project));
/* Ends the servers of one project directory, or with NULL all, without waiting. */
void lsp_stop(const char *directory);
