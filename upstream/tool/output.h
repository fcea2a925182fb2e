/* Keeping a tool's output within the "tool_output" limits. Loop thread only. */
#pragma once

#include "tool/tool.h"

/* Sets metadata.truncated. If the call's output is over the limits, it keeps the head and the tail,
 * says how much is left out and how to get it, and saves the whole at metadata.outputPath. */
void output_limit(struct call *call);
/* After output_limit: makes sure that metadata.outputPath holds the whole, and lends that path.
 * NULL if it cannot be saved. */
const char *output_save(struct call *call);
/* Resolves a part's metadata.outputPath. NULL unless that is a file in our own folder: an imported
 * part could name any. Safe on any thread. */
char *output_saved_path(const char *path);
/* Gives a session its own link to, or copy of, such a file, and returns where. */
char *output_share(const char *session_id, const char *path, struct error *err);
/* Removes the saved outputs of a session. */
void output_forget(const char *session_id);

/* Does the same, in bounded memory, for what a program prints, and cleans it on the way. */
struct output;

NEVER_NULL struct output *output_new(struct call *call);
/* Input may be cut anywhere. */
void output_add(struct output *output, struct slice bytes);
/* The latest text, for showing while the program runs. */
NEVER_NULL char *output_latest(const struct output *output);
/* Gives the text for the model, sets the call's metadata as output_limit does, and frees. */
NEVER_NULL char *output_finish(struct output *output);

/* Appends whole lines as a terminal would leave them: without escape sequences, and with only the
 * last state of a progress line. Other control characters and invalid bytes become symbols. */
void output_clean(struct buf *out, struct slice lines);
