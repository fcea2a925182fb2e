/* Turns what a terminal sends into events. Does no I/O and reads no clock. */
#pragma once

#include "tui/term/key.h"

#define PASTE_MAX_BYTES ((size_t)16 << 20)

enum input_kind {
    INPUT_KEY,
    INPUT_PASTE,
    INPUT_PASTE_REFUSED, /* it was over PASTE_MAX_BYTES */
    INPUT_MOUSE,
    INPUT_FOCUS,
    INPUT_BACKGROUND,    /* an answer to a query; the terminal module keeps these two to itself */
    INPUT_EXTENDED_KEYS, /* the terminal can tell Shift+Enter from Enter */
};

/* Of the left button; the others are not reported. */
enum mouse_action { MOUSE_PRESS, MOUSE_DRAG, MOUSE_RELEASE, MOUSE_WHEEL_UP, MOUSE_WHEEL_DOWN };

struct input {
    enum input_kind kind;
    struct key key;    /* for the mouse, only its modifiers */
    struct slice text; /* a paste, in valid UTF-8 with LF line ends; lent */
    enum mouse_action mouse;
    int row, column; /* from 0 */
    bool focused;
    uint32_t rgb;
};

typedef void (*input_fn)(void *arg, const struct input *input);

/* All zeroes is ready for use. */
struct input_parser {
    struct buf pending, paste;
    bool in_paste, in_burst, overflowed;
};

/* Takes the bytes of one read, cut anywhere. Text with a line end inside it that arrives at once is
 * a paste even without markers. Returns after how many ms of silence input_flush is due, or 0. */
int input_feed(struct input_parser *parser, struct slice bytes, input_fn on_input, void *arg);
/* Settles what is pending: a lone Esc is that key, and a paste has ended. */
void input_flush(struct input_parser *parser, input_fn on_input, void *arg);
void input_parser_release(struct input_parser *parser);
