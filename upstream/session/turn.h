/* A turn: one user message, and the steps that the model takes until it has answered.
 *
 * Whatever happens, a turn that started calls `done` once, from the loop, and leaves every step
 * closed and every call with a result. */
#pragma once

#include "session/assemble.h"

struct fallback;
struct step;
struct turn;
struct undo;

struct turn_events {
    /* The user's message is stored. */
    void (*admitted)(void *arg);
    /* Whether a newer message waits, for which the turn should make way between two steps. */
    bool (*preempted)(void *arg);
    void (*status)(void *arg, json *status);
    /* The turn is freed on return. */
    void (*done)(void *arg, struct turn *turn);
};

struct turn {
    struct context *context;
    struct turn *parent; /* of a subagent's turn; it outlives this one */
    json *prompt;
    json *user;           /* the info of the message being answered; NULL until it is stored */
    json *answer;         /* the latest {info, parts} */
    json *error;          /* what ended it, if anything did */
    struct error refusal; /* why the prompt was not admitted */
    struct step *step;
    struct undo *undo;
    struct fallback *fallback; /* while it waits for its provider */
    char *first_part_id;       /* of the user's message */

    int64_t steps;
    double cost; /* its subagents' included */
    uint64_t last_call;
    int repeats;         /* of that call, running */
    int moves;           /* to another repository of a workspace */
    int cuts;            /* replies in a row that hit the output limit */
    int compactions;     /* since a request last had room and went through */
    int reminders;       /* to give structured output */
    atomic_bool aborted; /* workers read it too */
    bool made_way, unfinished;
    bool stale;      /* the stored history was changed from outside */
    bool crowded;    /* the latest request was at the window's limit */
    bool overflowed; /* the provider found it too long */
    bool summary_failed, small_model_failed, tried_fallback;
    const struct turn_events *events;
    void *arg;
};

/* Takes `prompt`, the body of a prompt request. Besides OpenCode's members it may hold `maxCost`,
 * `mentions` (attach each @path in its text), `transient` (the session does not keep its agent and
 * model), `shell` (a command to run in place of asking the model) and a `compaction` part. */
NEVER_NULL struct turn *turn_start(const char *session_id, json *prompt, struct turn *parent,
                                   const struct turn_events *events, void *arg);
void turn_abort(struct turn *turn);

/* OpenCode's {name, data{message}}. */
NEVER_NULL json *turn_error(const char *name, const char *message);
/* For admit.c: goes on from a stored user message, or ends a turn. */
void turn_proceed(struct turn *turn, const json *message);
void turn_finish(struct turn *turn);
