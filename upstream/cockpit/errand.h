/* Talking to a tracker. An errand is a few requests that belong together; a tracker gets one errand
 * and one request at a time, so "look, then create" never races with itself.
 *
 * A plan is written as if requests blocked. It is run again from its start after each reply, and
 * the requests that it has made before give their recorded replies. The first new one is sent and
 * gives NULL, as do all after it; what the plan returns is then dropped. So a plan must decide only
 * by its input and the replies. */
#pragma once

#include "base/json.h"

struct errand;

typedef json *(*errand_plan)(struct errand *errand, const json *input);
/* Is lent the plan's result, or else an error: ERROR_NOT_FOUND after a 404 or 410. */
typedef void (*errand_fn)(void *arg, const json *result, const struct error *err);

/* `project` is from settings.h and has a tracker. Takes `input`. `done` comes from the loop. */
void errand_start(const json *project, errand_plan plan, json *input, errand_fn done, void *arg);
/* Ends all talk for good; no `done` follows. */
void errands_stop(void);
/* Sets `error` and `retryAt` in `out` if the tracker of that name is in trouble. */
void errands_describe(json *out, const char *tracker);
/* How long that tracker is left alone for now; 0 if it is not. */
int64_t errands_pause_ms(const char *tracker);

/* For plans. Paths are below the repository's. Replies are lent, hold only the members that we use,
 * and are an empty object where there was no body. errand_send takes `body`. */
const json *errand_send(struct errand *errand, const char *method, json *body, const char *path,
                        ...) PRINTF_LIKE(4, 5);
/* Every page of a list. `path` ends in "?" or a query. */
const json *errand_list(struct errand *errand, const char *path, ...) PRINTF_LIKE(2, 3);
bool errand_is_github(const struct errand *errand);
NEVER_NULL const char *errand_repo(const struct errand *errand);
