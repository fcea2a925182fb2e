/* What opens on top of the conversation and takes the keys. Layers stack, and only the top one is
 * drawn. One needs nothing but a kind: the same code serves the full screen and the inline view. */
#pragma once

#include "tui/app.h"
#include "tui/term/input.h"

struct canvas {
    int width, height; /* the most that may be used */
    struct lines rows;
    int caret_row, caret_column; /* a negative row hides the cursor */
};

enum placement {
    PLACE_DIALOG, /* a box in the middle */
    PLACE_DOCK,   /* instead of the composer */
    PLACE_SCREEN,
};

struct layer_kind {
    enum placement placement;
    void (*draw)(void *self, struct canvas *canvas);
    /* The mouse's place counts from the canvas. Esc and Ctrl+C close the layer if it returns false.
     * It may close itself. */
    bool (*input)(void *self, const struct input *input);
    void (*free)(void *self);
    void (*event)(void *self, const char *type, const json *properties); /* optional */
    bool urgent; /* the agent waits for it */
};

struct layer {
    const struct layer_kind *kind;
    void *self;
    int64_t opened_ms;
};

void layer_open(const struct layer_kind *kind, void *self);
/* Calls off the requests that `self` owns, and frees it. One that is not open is left alone. */
void layer_close(void *self);
/* NULL if none is open. Lent until one opens or closes. */
const struct layer *layer_top(void);
/* The topmost one that fills the screen, or NULL. It shows behind a dialog. */
const struct layer *layer_screen(void);

/* False if no layer is open. */
bool layer_pass_input(const struct input *input);
void layer_pass_event(const char *type, const json *properties);
void layer_close_all(void);

/* Appends the row that heads a layer. */
void canvas_title(struct canvas *canvas, const char *title);
