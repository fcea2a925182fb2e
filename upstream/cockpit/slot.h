/* One issue on its way, for the files that move it.
 *
 * A state is a list of steps. The record is saved when the state changes, and after a restart the
 * state runs again from its first step, so every step must be safe to repeat: whatever names what
 * it makes (branch, session, message, comment key) is saved or derived before it is made.
 *
 * The record:
 *   format, id, project, site, path, issue, title, body, url, created, branch, worktree   fixed
 *   state, since, round, roundsBefore, costBefore
 *   base, baseCommit, head, pushed, pull{number, url, head}
 *   sessions{KEY: id}, sessionID, messageID, reminder     of the agent at work
 *   summary, report, passed                               what the agents said
 *   reason, detail, stops, resume, told                   why it needs a person, or is ending
 *   outcome                                               "merged", "returned" or "left"
 *   keepBranch                                            the tracker's may hold unmerged commits
 *   swept                                                 only its work tree is left to clean up */
#pragma once

#include "base/loop.h"
#include "cockpit/errand.h"

struct slot {
    json *record;
    const char *id;
    const struct slot_state *state;
    size_t step;
    struct timer *timer;
    bool in_step;                    /* one is under way */
    void (*wish)(struct slot *slot); /* the user's; it stands in for the next step */
    void (*then)(struct slot *slot, const json *result);
    bool unsaved; /* set it to have the record saved before any further step */
    int failures;
    char *error;
    double shown_cost; /* negative until it has been read from the store again */
};

/* Ends, now or later, in one of slot_next, slot_enter, slot_wait and slot_fail. `project` is lent
 * until it returns. */
typedef void (*slot_step)(struct slot *slot, const json *project);

struct slot_state {
    const char *name;
    const slot_step *steps; /* NULL for an end */
};

/* steps.c; the table ends in a row of zeroes. */
extern const struct slot_state slot_states[];
void slot_give_up(struct slot *slot);
void slot_go_on(struct slot *slot);

void slot_next(struct slot *slot);
void slot_enter(struct slot *slot, const char *state);
/* Runs the same step again after that long. */
void slot_wait(struct slot *slot, double seconds);
/* The same, after a wait that grows. */
void slot_fail(struct slot *slot, const char *why);
/* Enters needs_person. `reason` is posted at the tracker; `detail` may be NULL, and is not. */
void slot_stop(struct slot *slot, const char *reason, const char *detail);

/* Runs an errand, and then `then` or with NULL slot_next. Takes `input`. */
void slot_errand(struct slot *slot, const json *project, errand_plan plan, json *input,
                 void (*then)(struct slot *slot, const json *result));
/* Of all its sessions, in US dollars. */
double slot_cost(const struct slot *slot);
/* One of its project's worktree settings, as it is now. */
double slot_setting(const struct slot *slot, const char *name);
int64_t slot_last_round(const struct slot *slot);

/* checkout.c: the steps that run git. */
void step_check_out(struct slot *slot, const json *project);
void step_check_commits(struct slot *slot, const json *project);
void step_push(struct slot *slot, const json *project);
void step_delete_branch(struct slot *slot, const json *project);
void step_remove_worktree(struct slot *slot, const json *project);
/* Ends a slot for an issue that cannot be worked on, and hands that back as pending. */
void slot_hand_back(struct slot *slot, const char *reason);

/* work.c: the steps that run agents. */
void step_code(struct slot *slot, const json *project);
void step_review(struct slot *slot, const json *project);
/* Has the agent at work put something right; if it has been reminded before, stops for `reason`. */
void slot_remind(struct slot *slot, const char *reminder, const char *reason);
