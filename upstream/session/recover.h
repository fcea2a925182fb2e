/* What a crash leaves in a session. */
#pragma once

#include "session/context.h"

/* Closes the steps that were left open, and marks their unfinished calls as interrupted. */
int steps_recover(struct context *context, struct error *err);
