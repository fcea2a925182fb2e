/* How text looks, by what it means. A theme turns roles into colours when a line is painted, so a
 * change of theme needs no new layout. */
#pragma once

#include "base/alloc.h"

enum role {
    ROLE_TEXT,
    ROLE_MUTED,
    ROLE_BORDER,
    ROLE_PRIMARY,
    ROLE_SECONDARY,
    ROLE_ACCENT,
    ROLE_SUCCESS,
    ROLE_WARNING,
    ROLE_ERROR,
    ROLE_INFO,
    ROLE_HEADING,
    ROLE_LINK,
    ROLE_CODE,
    ROLE_QUOTE,
    ROLE_BULLET,
    ROLE_ADDED,
    ROLE_REMOVED,
    ROLE_COMMENT,
    ROLE_KEYWORD,
    ROLE_FUNCTION,
    ROLE_STRING,
    ROLE_NUMBER,
    ROLE_TYPE,
    ROLE_COUNT,
};

/* What lies behind text. With few colours, or while the terminal's background is unknown, only
 * GROUND_SELECTED and GROUND_MATCH show (as reverse video), so no meaning may rest on the others.
 */
enum ground {
    GROUND_NONE,
    GROUND_PANEL,   /* messages, the sidebar, dialogs */
    GROUND_ELEMENT, /* a step stronger: the composer, buttons */
    GROUND_SELECTED,
    GROUND_MATCH, /* a search hit */
    GROUND_ADDED,
    GROUND_REMOVED,
    GROUND_COUNT,
};

enum {
    ATTR_BOLD = 1,
    ATTR_DIM = 2,
    ATTR_ITALIC = 4,
    ATTR_UNDERLINE = 8,
    ATTR_STRIKE = 16,
    ATTR_REVERSE = 32,
    ATTR_FRAME = 64, /* bars, gutters and padding: left out of copied text */
};

/* All zeroes is plain text. */
struct style {
    uint8_t role, attrs, ground;
};

/* STYLE(ROLE_MUTED), STYLE(ROLE_PRIMARY, ATTR_BOLD), STYLE(ROLE_TEXT, 0, GROUND_PANEL) */
#define STYLE(...) ((struct style){__VA_ARGS__})

static inline bool style_equal(struct style a, struct style b)
{
    return a.role == b.role && a.attrs == b.attrs && a.ground == b.ground;
}
