/* What kind of terminal this is, from terminfo and the environment. */
#pragma once

#include "tui/text/theme.h"

struct traits {
    enum color_depth depth;
    bool can_move;      /* its cursor, that is; a dumb terminal cannot */
    bool is_console;    /* it would print the sequences for titles, queries and extended keys */
    bool is_bare_xterm; /* listed with 8 colours, which xterm and containers claim by default */
    char *enter_screen, *leave_screen;
    int32_t background; /* a guess as 0xRRGGBB, or -1 */
};

/* A terminal that terminfo does not know is taken for a current xterm. */
void traits_find(struct traits *out);
void traits_release(struct traits *traits);
