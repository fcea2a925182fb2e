/* A job takes one call of a step from the model's text to a stored result. This header is shared by
 * calls.c, which says when each job may move on, and the job's three parts. */
#pragma once

#include "session/calls.h"

enum phase {
    PHASE_NEW,
    PHASE_PREPARED,
    PHASE_ASKING,
    PHASE_ALLOWED,
    PHASE_SAVING, /* waiting for the snapshot */
    PHASE_READY,
    PHASE_RUNNING,
    PHASE_DONE,
};

struct job {
    struct call call;
    struct calls *calls;
    struct draft *draft;
    json *input;
    uint64_t key;
    enum phase phase;
    size_t needs_met;
    struct ask *ask;
    void (*granted)(struct call *call); /* set once it has asked while running */
    struct condenser *condenser;
    int64_t started_ms;
};

struct calls {
    struct step *step;
    struct job *jobs;
    size_t count;
    size_t next; /* the first that has not started */
    size_t running;
    bool exclusive; /* the one running must run alone */
    bool pumping, finished;
    void (*over)(struct step *step);
};

/* Moves every job on as far as it may go. */
void calls_pump(struct calls *calls);

/* job.c: what a tool is told while it runs, and its result. */
void job_init(struct job *job, struct calls *calls, struct draft *draft);
NEVER_NULL json *job_note(const struct job *job);
/* Changes its part without storing it. */
void job_set_running(struct job *job);

/* job_input.c: which tool is meant, and with what. */
const struct tool *job_find_tool(const struct job *job, const char *name);
/* A call through the finder becomes one of the tool it names; the model is sent its own again. */
void job_unwrap(struct job *job);
/* Leaves an object in job->input whatever happens. */
int job_read_input(struct job *job, struct error *err);
/* A call that cannot run keeps its error in `output` until the repeat guard has had its say. */
void job_prepare(struct job *job);
/* As in OpenCode, the part becomes a call of "invalid"; the model is sent its own call again. */
void job_reject_unknown(struct job *job, const char *name);

/* job_leave.c: the rules and the user's permission. */
/* Leaves a prepared job allowed, asking or done. */
void job_authorize(struct job *job);
/* For the needs that a call finds while it runs. */
void job_on_ask(struct call *call, void (*granted)(struct call *call));
