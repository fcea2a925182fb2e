/* From what the user typed to the two ends of a diff; docs/review.md lists the forms. For workers.
 */
#pragma once

#include "base/json.h"
#include "project/changes.h"

struct target {
    char *name; /* by which its review is kept; resolving it gives the same name */
    char *title;
    char *base, *head; /* object ids; no head is the work tree */
    char *pull;        /* in their place: a pull request's number or URL */
    bool from_nothing; /* `base` is the empty tree */
    json *commits;
};

/* The caller releases *out whatever the result. */
int target_resolve(struct target *out, const struct project *project, const char *text,
                   struct error *err);
int target_changes(struct changes *out, const struct target *target, const struct project *project,
                   struct error *err);
void target_release(struct target *target);
