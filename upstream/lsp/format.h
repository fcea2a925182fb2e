#pragma once

#include "config/config.h"

/* Runs the formatters for a file of the project that was just saved with `content`, and puts what
 * the file then holds there. One that fails is undone, and adds a line to `notes`. Returns the
 * names of those that changed it, or NULL. Blocks. */
char *format_file(struct buf *content, struct buf *notes, const struct config *config,
                  const struct project *project, const char *path);
/* In OpenCode's shape: [{name, extensions, enabled}]. */
NEVER_NULL json *format_status(const struct config *config, const struct project *project);
