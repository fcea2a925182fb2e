/* A step: one assistant message, from the request to the last of its calls' results. */
#pragma once

#include "provider/stream.h"
#include "session/turn.h"

struct calls;

/* A part in the making. */
struct draft {
    json *part;      /* within the step's parts */
    struct buf text; /* what has come of its text or arguments */
    bool closed;
};

struct step {
    struct turn *turn;
    json *info, *parts;
    json *notes;   /* by part id */
    json *closing; /* the note for its last part */
    VEC(struct draft) drafts;
    struct stream *stream;
    struct calls *calls;
    uint64_t prefix;        /* as in the request's assembly */
    struct pruning pruning; /* likewise */
    bool waiting;           /* to try again */
    void (*done)(struct step *step);

    /* The outcome. */
    json *error;               /* in OpenCode's shape */
    enum failure_kind failure; /* FAILURE_API unless the provider said more */
    bool unavailable;          /* as in struct failure */
    enum finish finish;
    struct usage usage;
    double cost;
    bool has_calls, rejected;
    bool scripted; /* no model was asked, and the user's leave is taken as given */
    bool calls_declined;
    bool write_failed; /* the store may lack some of its parts */
};

/* Each of the two ways to start a step stores its message, and calls `done` from the loop when the
 * reply and its calls are over. The caller then closes or discards it. */
NEVER_NULL struct step *step_new(struct turn *turn, const struct model *model,
                                 const char *parent_id, void (*done)(struct step *step));
void step_ask(struct step *step, const struct request *request);
/* Takes `input`. */
void step_call(struct step *step, const char *tool, json *input);
void step_abort(struct step *step);
/* Stores the text that has streamed in so far. */
void step_flush(struct step *step);

/* Finishes the message, adds it to the history and makes it the turn's answer. `reminder`, if
 * given, follows it for the model. Frees the step, and returns -1 if it ended in an error. */
int step_close(struct step *step, const char *reminder);
void step_discard(struct step *step);

/* Keeps the first error. Takes `error`. */
void step_set_error(struct step *step, json *error);
/* A failed write ends the step, and with it the turn. Releases `err`; returns `rc`. */
int step_check(struct step *step, int rc, struct error *err);
/* The note for one of its parts. */
NEVER_NULL json *step_note(struct step *step, const json *part);
/* Stores one of its parts with the note. */
int step_save(struct step *step, const json *part);
/* All the text of the reply. */
NEVER_NULL char *step_text(const struct step *step);
