/* The colours in force. There is one theme for the whole program; after changing it, paint again.
 */
#pragma once

#include "base/error.h"
#include "base/strv.h"
#include "tui/text/style.h"

enum color_depth { COLORS_NONE, COLORS_16, COLORS_256, COLORS_TRUE };

/* Adds the names of the built-in themes and of the files in the theme folders, sorted. */
void theme_list(struct strv *out);
/* After a failure the theme is as it was. */
int theme_select(const char *name, struct error *err);
NEVER_NULL const char *theme_name(void);

/* The rest is for term/. */

/* A folder of NAME.json files in OpenCode's format. Later folders win. */
void theme_add_folder(const char *path);
void theme_set_depth(enum color_depth depth);
/* The terminal's background as 0xRRGGBB, which chooses between a theme's dark and light sides.
 * Until it is known, a theme without a backdrop uses the terminal's 16 colours, which suit either.
 */
void theme_set_background(uint32_t rgb);
/* Lets a theme that has a background of its own put it behind everything. */
void theme_allow_backdrop(bool allowed);
/* Whether a space in this style looks like an erased cell. */
bool theme_is_blank(struct style style);
/* Goes up whenever a style's look changes. */
unsigned theme_generation(void);
/* Appends the escape sequence that gives `style` whatever came before. */
void theme_write_style(struct buf *out, struct style style);
