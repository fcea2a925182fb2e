/* A review as text, for people and for models. `state` is from record_state. */
#pragma once

#include "review/review.h"

NEVER_NULL char *report_markdown(const json *state);
/* The prompt that asks for the agreed comments to be dealt with; NULL if there is nothing to send.
 * Paths are given from `directory`, where the agent works. */
char *report_request(const json *state, const char *note, const char *directory);
/* Appends "PATH (status)" and a line end; and the hunks, with a number on each line. */
void report_file_name(struct buf *out, const struct change *change);
void report_hunks(struct buf *out, const struct change *change);
/* Appends a line for each comment that is still in the diff. */
void report_earlier(struct buf *out, const json *state);
