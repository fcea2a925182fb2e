/* The review agent at work: one turn in a session of its own, with tools that no other session has.
 * Nobody is there to answer it, so what would ask is refused. */
#pragma once

#include "review/record.h"
#include "session/instance.h"
#include "tool/tool.h"

/* As record_change, telling every client. */
int reviewer_change(const struct review *review, record_edit_fn edit, const json *input,
                    struct error *err);
/* As record_state, knowing which runs are alive. */
json *reviewer_state(const struct review *review, struct error *err);

/* `options` is the body of POST /review/run. `done` comes once: at the start or, with `wait`, at
 * the end; perhaps before this returns. */
void reviewer_start(struct instance *instance, struct review *review, const json *options,
                    review_fn done, void *arg);
/* `stopped` comes once it has ended; at once if none runs. */
void reviewer_stop(const struct review *review, void (*stopped)(void *arg), void *arg);

/* The review that a session is running, or NULL. */
struct review *reviewer_subject(const char *session_id);
/* Whether the rules let that session be shown a file of its diff. */
bool reviewer_may_see(const char *session_id, const struct change *change);

extern const struct tool tool_review_comment, tool_review_diff;
