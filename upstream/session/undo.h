/* Recording what a turn changes in the project's files, so that revert.h can take it back.
 *
 * A subagent's changes belong to the turn that the user started. The note on the first part of that
 * turn's user message gets `undo`: {before, after, skipped[]} with snapshot ids, or {failed}. A
 * turn that wrote nothing has none, and one cut off by a crash has no `after`.
 *
 * In a workspace it names the repository's `directory`. A turn that moves to another finishes the
 * record and starts the next, under `undo1`, `undo2` and so on. */
#pragma once

#include "base/loop.h"
#include "session/turn.h"

/* Calls `ready` once the state before `call` can be restored; perhaps before this returns. */
void undo_before_write(struct turn *turn, const struct call *call, loop_fn ready, void *arg);
/* Records what the turn changed and then calls `done`; perhaps before this returns. */
void undo_finish(struct turn *turn, loop_fn done, void *arg);
