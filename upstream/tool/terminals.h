/* The programs that the model keeps running on pseudo-terminals. They end with their session, and
 * with us. */
#pragma once

#include "base/json.h"
#include "base/loop.h"
#include "base/process.h"

struct terminal {
    int64_t id;
    char *session_id, *command, *directory;
    struct process *process; /* NULL once it has ended */
    int pid, code, signal;
    struct buf unread; /* raw; only its end is kept */
    size_t lost_bytes;
    struct buf typed; /* sent since the last line end */
    /* Optional: told of new output and of the end. */
    loop_fn changed;
    void *arg;
    bool closed;
};

struct terminal *terminals_open(const char *session_id, const char *command,
                                const struct process_spec *spec, int columns, int rows,
                                struct error *err);
/* One of that session's, or with a NULL session of any; else NULL. */
struct terminal *terminals_find(const char *session_id, int64_t id);
/* Ends the program, if it still runs, and forgets it. */
void terminals_close(struct terminal *terminal);
void terminals_close_session(const char *session_id);
/* [{id, sessionID, command, directory, running}] */
NEVER_NULL json *terminals_list(const char *session_id);
