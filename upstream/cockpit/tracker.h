/* What we do at a tracker, as plans for errand_start. Running one twice does no more than once.
 * An issue is {number, title, body, url, labels[], status?, open}, and a pull request
 * {number, url, open, merged, head}. */
#pragma once

#include "cockpit/errand.h"

/* {status?} -> the open issues, or those with that label */
json *tracker_issues(struct errand *errand, const json *input);
/* {number} -> the issue */
json *tracker_issue(struct errand *errand, const json *input);
/* {title, body} -> the issue, new and pending unless an open one has the same words */
json *tracker_file(struct errand *errand, const json *input);
/* {number, status?, close?, only_from?} -> the issue, with that label in place of our others. It is
 * left alone unless its status is `only_from` or the new one. */
json *tracker_mark(struct errand *errand, const json *input);
/* {number, key, text}: comments on an issue or pull request, unless a comment has that key */
json *tracker_comment(struct errand *errand, const json *input);
/* {} -> {default_branch} */
json *tracker_repository(struct errand *errand, const json *input);
/* {branch, base, title, text, key, since} -> the pull request with that key, opened if need be */
json *tracker_open_pull(struct errand *errand, const json *input);
/* {number} -> the pull request */
json *tracker_pull(struct errand *errand, const json *input);
