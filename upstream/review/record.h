/* What people and the agent have said in a review: one JSON file for each repository and target,
 * {format, root, target, comments[], viewed{path: hash}, summary, run}. */
#pragma once

#include "review/review.h"

extern const char *const review_severities[];

/* Changes the record, given a route's body or the like. After a failure nothing is kept. */
typedef int (*record_edit_fn)(json *record, const struct review *review, const json *input,
                              struct error *err);

/* Runs `edit` under a lock, so that no other process's change is lost. */
int record_change(const struct review *review, record_edit_fn edit, const json *input,
                  struct error *err);
/* A State of docs/api.md, with the comments placed in the diff that is shown. */
json *record_state(const struct review *review, struct error *err);
/* The same with the lines of the whole target, for what leaves the review. */
json *record_whole_state(const struct review *review, struct error *err);

/* These are edits. {path, text, line?, endLine?, side?, severity?} */
int record_add_own(json *record, const struct review *review, const json *input, struct error *err);
int record_add_found(json *record, const struct review *review, const json *input,
                     struct error *err);
/* {id, status?, text?, severity?} */
int record_amend(json *record, const struct review *review, const json *input, struct error *err);
/* {id} */
int record_remove(json *record, const struct review *review, const json *input, struct error *err);
/* {path, viewed} */
int record_tick(json *record, const struct review *review, const json *input, struct error *err);
/* {comments[{id, status}]}: marks the agreed ones among them. */
int record_mark_sent(json *record, const struct review *review, const json *input,
                     struct error *err);
/* {run, summary?}. The start of a run drops the agent's outdated comments that got no verdict. */
int record_set_run(json *record, const struct review *review, const json *input, struct error *err);
