/* Keeping a tool's output within the "tool_output" limits. */
#pragma once

#include "tool/tool.h"

/* Sets metadata.truncated. If the call's output is over the limits, it keeps the head and the tail,
 * says how much is left out and how to get it, and saves the whole at metadata.outputPath. */
void output_limit(struct call *call);
/* Removes the saved outputs of a session. */
void output_forget(const char *session_id);
