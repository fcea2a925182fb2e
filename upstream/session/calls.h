/* Running the calls of a step: those that only read side by side, all others alone and in order. */
#pragma once

#include "session/step.h"

/* Sets step->calls. `over` is called once all have a stored result, perhaps before this returns.
 * From the moment the step has an error, no further call starts. */
void calls_start(struct step *step, void (*over)(struct step *step));
/* These three accept NULL. */
void calls_abort(struct calls *calls);
/* Stores the progress of the running calls. */
void calls_flush(struct calls *calls);
void calls_free(struct calls *calls);

/* For the tools that need a session: the step of a call, and its {messageID, callID}. */
NEVER_NULL struct step *call_step(const struct call *call);
NEVER_NULL json *call_reference(const struct call *call);
/* For a call that runs alone: the turn goes on where `there`, which it takes, works. */
void calls_move(struct call *call, struct context *there);
/* Marks its result as fetched again, so that it is not pruned before the turn ends. */
void call_mark_again(struct call *call);
