/* Paints inline: committed rows become the terminal's own history, and a live region below them is
 * repainted in place. What the terminal showed earlier is never erased. */
#pragma once

#include "tui/text/line.h"

/* Queues a row to be printed once, above the live region, by the next scrollback_paint. */
void scrollback_commit(const struct line *line);
/* Writes the queued rows and what changed in the live region. Live rows are cut at the terminal's
 * width; of more than fit its height, the last are shown. The cursor goes to a row and column of
 * `live`, or is hidden if the row is negative. Closing the terminal erases them. */
void scrollback_paint(const struct lines *live, int cursor_row, int cursor_column);

/* The rest is for term/ and tests. */

/* As scrollback_paint for a terminal of that size, appending to `out`. */
void scrollback_render(struct buf *out, const struct lines *live, int cursor_row, int cursor_column,
                       int rows, int columns);
/* Appends what erases the live region, before another program gets the terminal. */
void scrollback_leave(struct buf *out);
void scrollback_release(void);
