/* From a stored part to what is sent of it. */
#pragma once

#include "session/history.h"

/* What a call that was interrupted has for a result. */
#define INTERRUPTED_RESULT "Interrupted before it finished. It may or may not have taken effect."

/* Fills a zeroed item from a part and its note. False if the part is not for the model. An item
 * that has no handle in its note gets `spare_handle`. */
bool item_init(struct item *item, const json *part, const json *note, int64_t spare_handle);
void item_release(struct item *item);

/* Puts a placeholder for a result. Reasoning is left out instead. */
void item_prune(struct item *item);
size_t item_placeholder_size(const struct item *item);
/* Brings a pruned result back from the store. */
int item_restore(struct item *item, const char *session_id, struct error *err);
/* Puts a note, which gives the reason, for its images. False if it has none. */
bool item_drop_images(struct item *item, const char *reason);
bool item_is_sent(const struct item *item);

/* Equal for calls of one tool with the same input. */
uint64_t call_key(const char *tool, const json *input);
/* A digest as it stands in a note, and back. */
NEVER_NULL json *digest_json(uint64_t digest);
uint64_t note_digest(const json *note, const char *name);
