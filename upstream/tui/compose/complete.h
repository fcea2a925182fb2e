/* Suggestions for the /command or @name at the caret. */
#pragma once

#include "tui/term/key.h"
#include "tui/text/line.h"

/* After the draft or the caret may have changed. */
void complete_update(void);
/* False if nothing is on offer, or the key is for something else. */
bool complete_key(struct key key);
void complete_draw(struct lines *out, int width, int max_rows);
void complete_release(void);
