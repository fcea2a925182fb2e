/* For the editor's own files. */
#pragma once

#include "tui/edit/draft.h"
#include "tui/edit/editor.h"

#define NO_ANCHOR SIZE_MAX

/* What the last key did, since like steps join. */
enum step { STEP_OTHER, STEP_TYPE, STEP_ERASE, STEP_KILL, STEP_YANK, STEP_VERTICAL };

typedef VEC(struct draft) draft_stack;

struct editor {
    unsigned options;
    struct draft draft;
    size_t anchor; /* the other end of the selection */
    draft_stack undone, done, kills;
    enum step last_step;
    size_t yank_from, yank_age;
    int goal_column; /* kept while moving up and down */

    VEC(size_t) rows; /* where each starts; empty when out of date */
    int width;        /* 0 before the first layout */
    size_t top_row;
    int left_column; /* of a one-line editor */
};

/* Every change to the text goes through here. */
void editor_change(struct editor *editor, size_t from, size_t to, const struct draft *with,
                   enum step step);
/* Replaces the selection, or inserts at the caret. */
void editor_put(struct editor *editor, const struct draft *with, enum step step);
/* Moves the top of one stack of drafts into the editor, and what was there onto the other. */
void editor_travel(struct editor *editor, draft_stack *from, draft_stack *to);
/* Opens the paste at or before the caret, else the first. */
bool editor_expand_paste(struct editor *editor);
/* Takes `draft`, dropping the oldest past `most` or a limit in bytes. */
void stack_push(draft_stack *stack, struct draft *draft, size_t most);

/* The place in the row above (-1) or below (1) the caret; false if there is no such row. */
bool editor_row_away(struct editor *editor, int direction, size_t *place);
