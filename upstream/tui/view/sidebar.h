/* What a wide window shows beside the conversation, and an empty one in its place. */
#pragma once

#include "tui/text/line.h"

void sidebar_draw(struct lines *out, int width, int height);
/* What stands below its title. */
void sidebar_draw_facts(struct lines *out, int width);
/* Rows to be centred as one block. */
void home_draw(struct lines *out, int width, int height);
