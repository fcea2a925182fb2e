/* Who is at work in a session: one turn at a time, with the prompts that wait for it.
 *
 * A prompt to a busy session is queued, and taken up between two steps or, with `afterTurn`, when
 * the turn has ended. What is still queued after an abort or a crash is not run by itself: it joins
 * the conversation ahead of the next prompt. */
#pragma once

#include "base/loop.h"
#include "session/turn.h"

enum prompt_wait {
    WAIT_ACCEPTED, /* until it is stored, as a message or in the queue */
    WAIT_ANSWER,
};

struct prompt_result {
    struct error *refusal; /* NULL if it was accepted; the callee may take it over */
    const json *answer;    /* the last {info, parts}, with WAIT_ANSWER */
    bool unfinished;       /* a limit or a refusal of leave ended the turn */
};

typedef void (*prompt_fn)(void *arg, const struct prompt_result *result);

/* Takes `prompt` (see turn_start). `done` comes once, perhaps before this returns. */
void runner_prompt(const json *session, json *prompt, struct turn *parent, enum prompt_wait wait,
                   prompt_fn done, void *arg);
int runner_withdraw(const json *session, const char *queue_id, struct error *err);
/* Stops the session's turn. `idle` is optional, and comes once that turn has ended, or at once if
 * none runs. A prompt that came meanwhile has then begun the next. */
void runner_abort(const char *session_id, loop_fn idle, void *arg);
/* Stops every turn, running the loop until they have ended. */
void runners_stop(void);

/* Keeps turns away while something else changes the session; ERROR_BUSY if one runs, here or in
 * another process. Prompts that come meanwhile start at runner_release. */
int runner_hold(const json *session, struct error *err);
void runner_release(const char *session_id);
bool runner_is_busy(const char *session_id);

/* The statuses of a directory's busy sessions, by id. */
NEVER_NULL json *runner_statuses(const char *directory);
/* Stores what a running step has produced so far, for someone who is about to read the session. */
void runner_flush(const char *session_id);
/* Says that the session's parts or notes were changed from outside a turn. */
int runner_invalidate(const char *session_id, struct error *err);
