/* Tool calls as rows. */
#pragma once

#include "tui/state/chat.h"

/* What a call does, on one line: "Read src/main.c". */
NEVER_NULL char *call_label(const json *part);
/* How it ended, in a few words: "+8 −3", "exit 1". */
void call_outcome(struct line *out, const json *part);
bool call_failed(const json *part);
/* The output without the notes that are meant for the model. */
struct slice call_output(const json *part);

void call_draw(struct lines *out, const struct card *card, enum depth depth, int width);
/* One row for the calls among `count` cards. */
void call_draw_folded(struct lines *out, struct card *const *cards, size_t count, int width);
