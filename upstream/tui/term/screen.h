/* Paints the full screen. Describe the whole of each frame; only the cells that differ from the
 * last one are written, and an unchanged frame writes nothing. Rows and columns count from 0. */
#pragma once

#include "tui/text/line.h"

/* Starts a blank frame of the terminal's size, with the cursor hidden. */
void screen_begin(void);
/* Copies `line` into `width` cells, cut or padded with `ground`, which also goes behind text that
 * has none. It covers what was put there before; left to right is fastest. NULL is an empty line,
 * and what lies off the screen is dropped. */
void screen_put(int row, int column, int width, const struct line *line, enum ground ground);
/* A row of the frame being built, or after screen_end of the one shown: for line_mark and copying.
 * NULL if off the screen. */
struct line *screen_row(int row);
/* Shows the real cursor there. */
void screen_cursor(int row, int column);
void screen_end(void);
/* Forgets what the terminal shows, so that the next frame is written whole. */
void screen_invalidate(void);

/* The rest is for term/ and tests. */

void screen_begin_sized(int rows, int columns);
/* As screen_end, appending to `out`. */
void screen_render(struct buf *out);
void screen_release(void);
