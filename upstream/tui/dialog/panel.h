/* Commands that the agent answers with a picker, a panel or a notice (api/ui.h). */
#pragma once

#include "tui/app.h"

void panel_run(const char *name, const char *arguments);
/* Draws a panel's sections. */
void panel_draw(struct lines *out, const json *panel, int width);
