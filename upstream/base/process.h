/* The one way to start a program. A child gets a session of its own, so it has no controlling
 * terminal and its whole process group can be signalled; it inherits no descriptor but 0, 1, 2. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct sandbox;

struct process_spec {
    const char *const *argv; /* NULL-terminated; argv[0] is looked up in PATH */
    const char *directory;
    const char *const *env; /* changes to ours, NULL-terminated: "NAME=value" sets, "NAME" unsets */
    const struct sandbox *sandbox; /* optional */
};

struct process_events {
    /* stdout and, unless it is piped, stderr, in the order written */
    void (*output)(void *arg, struct slice bytes);
    /* Comes once, soon after the child ends even if its own children still hold the pipe. `code` is
     * -1 when `signal` ended it. The process is freed when this returns. */
    void (*exit)(void *arg, int code, int signal);
    /* Optional: the stderr of a piped process. */
    void (*errors)(void *arg, struct slice bytes);
};

struct process;

/* Runs a program on the loop, with an empty stdin. `events` must outlive it. */
struct process *process_start(const struct process_spec *spec, const struct process_events *events,
                              void *arg, struct error *err);
/* Runs a server on the loop: its stdin takes process_write, and its stderr is kept apart. When we
 * exit it is asked to end, and killed if it has not after a moment. */
struct process *process_start_piped(const struct process_spec *spec,
                                    const struct process_events *events, void *arg,
                                    struct error *err);
/* As process_start_piped, with a new pseudo-terminal as its controlling terminal and for all three
 * streams. */
struct process *process_start_terminal(const struct process_spec *spec, int columns, int rows,
                                       const struct process_events *events, void *arg,
                                       struct error *err);
int process_id(const struct process *process);
void process_resize(struct process *process, int columns, int rows);
/* Signals every process in its session. */
void process_signal(struct process *process, int signal);
/* Queues bytes for a piped process; never blocks. They are lost if it has closed its stdin. */
void process_write(struct process *process, struct slice bytes);
/* Ends its process group: politely, then by force. The exit event follows. */
void process_stop(struct process *process);

struct process_capture {
    struct slice input;
    size_t max_bytes; /* of stdout; more is an error. 0 is no limit */
    int timeout_ms;   /* 0 is none */
    struct buf out, errors;
};

/* Runs a program to its end, blocking; for workers. Returns its exit status, or -1. The caller
 * releases both buffers. */
int process_run(const struct process_spec *spec, struct process_capture *capture,
                struct error *err);
/* From now on no child inherits that variable, and `ps` does not show its value. */
void process_withhold(const char *name);
/* The full path of a program on PATH, or NULL. */
char *process_which(const char *name);
