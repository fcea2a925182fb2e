/* For input.c alone: reads one key or escape sequence. */
#pragma once

#include "tui/term/input.h"

enum sequence {
    SEQUENCE_PARTIAL, /* more bytes must come */
    SEQUENCE_EVENT,
    SEQUENCE_IGNORED,
    SEQUENCE_PASTE_START,
};

/* `bytes` is not empty. If `last`, no more will come, and the result is never partial. */
enum sequence sequence_read(struct input *out, size_t *len, struct slice bytes, bool last);
