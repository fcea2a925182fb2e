/* The format of an issue, and of a reviewer's report on it. Text only. */
#pragma once

#include "base/json.h"

/* Adds the ids of the acceptance criteria, such as "AC-1". */
void issue_criteria(struct strv *out, const char *body);
/* What its BRANCH section names, or NULL. It may be no valid name. */
char *issue_branch(const char *body);
bool issue_branch_is_valid(const char *name);
/* What keeps it from being filed, as a list of sentences. */
NEVER_NULL json *issue_problems(const char *title, const char *body);
/* {title, body, problems[]} if a reply is meant as an issue; else NULL. */
json *issue_draft(const char *reply);

enum review_verdict { REVIEW_UNCLEAR, REVIEW_PASS, REVIEW_CHANGES };

/* A pass needs one for each criterion as well as for the whole. */
enum review_verdict issue_verdict(const char *body, const char *report);

/* Appends outside text in a tag that it cannot close, for a model; or in a code block that it
 * cannot close, for a tracker, where it then mentions nobody and closes no issue. */
void issue_add_tagged(struct buf *out, const char *tag, const char *text);
void issue_add_fenced(struct buf *out, const char *text);
