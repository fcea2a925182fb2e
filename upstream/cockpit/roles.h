/* Starting sessions for a project, and reading what they said. */
#pragma once

#include "session/runner.h"

/* A session with the model, metadata and limits that the project gives that role (session/role.h).
 * `marks`, which it takes and which may be NULL, joins metadata.role. A NULL role is an ordinary
 * session. */
json *roles_open(const json *project, const char *role, const char *directory, const char *title,
                 json *marks, struct error *err);
/* The prompt for a session from roles_open. `text` is taken literally. */
NEVER_NULL json *roles_prompt(const json *session, const char *text);
/* Sends one, and leaves a failure to the session's events. */
void roles_say(const json *session, const char *text);

/* The text of the session's last message, if that is a reply that ended its turn well; else NULL.
 */
char *roles_answer(const char *session_id);
/* Why its last reply failed, or NULL. */
char *roles_failure(const char *session_id);
