/* The review screen. desk.c talks to the agent, draw.c shows the state, and keys.c changes it. */
#pragma once

#include "tui/dialog/layer.h"
#include "tui/edit/editor.h"
#include "tui/review/filepage.h"

struct desk_file {
    const json *info; /* without a status if only its outdated comments are left */
    int comments;
    bool viewed;
};

struct desk {
    char *directory, *target;
    json *review;   /* NULL until it has arrived */
    json *departed; /* the infos of files that have left the diff */
    VEC(struct desk_file) files;
    int file, list_top;
    bool in_list, loading;

    char *patch; /* of that file; NULL while it is on its way */
    struct filepage page;
    bool stale; /* the page must be laid out again */
    int cursor, top;
    int seek; /* once the patch is there, go to its first (1) or last (-1) comment */

    struct editor *editor; /* while a comment is being written */
    json *draft;           /* where that comment goes */
    bool saving;
    int body_row, body_rows, list_column; /* as last drawn */
};

void desk_open(const char *target);
/* Asks git again. */
void desk_reload(struct desk *desk);
void desk_select(struct desk *desk, int file, int seek);
/* NULL if there are no files. */
const json *desk_file(const struct desk *desk);
/* NULL until the file has been laid out. */
const struct stop *desk_stop(const struct desk *desk);
bool desk_is_running(const struct desk *desk);
/* Adds to `fields`, and gives them back, what names the review in a request. */
NEVER_NULL json *desk_body(const struct desk *desk, json *fields);
/* A fetch_fn for any answer that holds a State. */
void desk_take_state(void *self, struct api_result *result);

void desk_draw(void *self, struct canvas *canvas);
/* Brings the page up to date, keeping the cursor on its line or comment. */
void desk_lay_out(struct desk *desk, int width);
bool desk_input(void *self, const struct input *input);
/* Moves to the next (1) or previous (-1) comment of the file; false if there is none. */
bool desk_seek_comment(struct desk *desk, int from, int direction);
