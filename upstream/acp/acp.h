/* The Agent Client Protocol, version 1, on stdin and stdout. */
#pragma once

#include "base/error.h"

/* Serves until *stop is set or the input ends, and then stops the running turns. `directory` may
 * be NULL; each session names its own. Not from a callback. */
int acp_serve(const char *directory, const bool *stop, struct error *err);
