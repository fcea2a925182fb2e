/* What a turn changes in the project's files, and taking that back. */
#pragma once

#include "base/loop.h"
#include "session/turn.h"

/* Calls `ready` once the state before `call` can be restored; perhaps before this returns. */
void undo_before_write(struct turn *turn, const struct call *call, loop_fn ready, void *arg);
/* Records what the turn changed and then calls `done`; perhaps before this returns. */
void undo_finish(struct turn *turn, loop_fn done, void *arg);
/* Deletes the messages that a session's `revert` has set aside, and clears it. */
int undo_forget_reverted(const json *session, struct error *err);
