/* For the two painters: bringing one row of the terminal up to date. */
#pragma once

#include "tui/text/line.h"

/* Around the changes of a frame: the terminal shows them at once, and text that it draws wider than
 * we do stops at the edge. */
#define FRAME_START "\033[?2026h\033[?25l\033[?7l"
#define FRAME_END "\033[?7h\033[?2026l"
#define SHOW_CURSOR "\033[?25h"

/* With the cursor anywhere in the row, appends what turns `shown` into `wanted`, cut at `columns`.
 * A NULL `shown` means that the row may hold anything. Leaves the plain style in force. */
void row_paint(struct buf *out, const struct line *shown, const struct line *wanted, int columns);
/* How many cells of a row row_paint writes rather than erases. */
int row_inked_width(const struct line *line);
