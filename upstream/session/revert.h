/* Undo and redo, by whole turns or from a part. A session's `revert` names the first message, or
 * part, that is set aside; those stay stored until the next prompt. Files are restored one turn at
 * a time, and one that has changed since is left alone. */
#pragma once

#include "session/instance.h"

/* Takes the result, or an error to release. It comes once, perhaps before the call has returned. */
typedef void (*revert_fn)(void *arg, json *result, struct error *err);

/* Moves the revert point to the turn that holds `message_id`, backwards or forwards; NULL redoes
 * everything. With `part_id` it goes to that part, if text or a call precedes it in the message.
 * The caller holds the session's runner. The result is the session's info with `restored` (paths)
 * and `left` (lines that say what was not restored, and why). */
void revert_move(struct instance *instance, const json *session, const char *message_id,
                 const char *part_id, revert_fn done, void *arg);
/* The FileDiffs of the turn that holds `message_id`, or with NULL of the session. */
void revert_diffs(struct instance *instance, const json *session, const char *message_id,
                  revert_fn done, void *arg);
/* Deletes the messages that are set aside, and clears `revert`. */
int revert_commit(const json *session, struct error *err);
