/* What stands below the conversation: the status, the queue, the composer and the footer. */
#pragma once

#include "tui/dialog/layer.h"

struct dock {
    struct canvas canvas;
    int box_row;             /* where the composer, or the layer in its place, starts */
    int text_row, text_rows; /* of the editor, or of what the layer drew */
    int progress_row;        /* of the spinner, if tick_ms is set */
    int tick_ms;             /* after which it will look different by itself; 0 if it will not */
};

enum { DOCK_INDENT = 2 };

/* Set the canvas's width and height first. `layer` is optional. */
void dock_draw(struct dock *dock, const struct layer *layer);
/* Brings a dock up to date when only time has passed. */
void dock_tick(struct dock *dock);
/* "12.4k (6%)" */
void dock_put_context(struct line *line);
/* The share of the model's window that is filled, or 0 if its size is unknown. */
double dock_context_share(void);
