/* OpenCode's own database, read so that no byte of it, or of the files beside it, changes. */
#pragma once

#include "base/json.h"

struct foreign;

/* All reads see the file as it was at this moment. */
struct foreign *foreign_open(const char *path, struct error *err);
void foreign_close(struct foreign *foreign);

/* The info of each session, oldest first. */
json *foreign_sessions(struct foreign *foreign, struct error *err);
/* [{info, parts}] */
json *foreign_messages(struct foreign *foreign, const char *session_id, struct error *err);
/* [{content, status, priority}]; empty if they cannot be read. */
NEVER_NULL json *foreign_todos(struct foreign *foreign, const char *session_id);
