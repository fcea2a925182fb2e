/* Taking things out of what the model is sent. An extension decides what goes; this module tells it
 * the facts, carries out its decision, and keeps the result acceptable to the provider. The stored
 * parts are never touched. With `keep`, what was done is written to their notes. */
#pragma once

#include "session/context.h"

struct pruning {
    size_t saved_chars;  /* left out of this request */
    size_t resent_bytes; /* sent before, but past the first change and so not cached */
};

/* Ages images, applies the pruning policy and places the cache marks. */
int prune_history(struct context *context, const struct turn_context *about, bool keep,
                  struct pruning *out, struct error *err);

/* Where a signature covers all before its block, drops the reasoning that any change has voided:
 * pruning, a summary, a revert, another System or other tools. *prefix comes in as the digest of
 * the system prompt and tools, and goes out as that of the whole request. */
int prune_void_reasoning(struct context *context, uint64_t *prefix, bool keep, struct error *err);

/* For a provider that refused them: these drop all images, or all reasoning, for good. They return
 * how many items changed, or -1. */
int prune_all_images(struct context *context, struct error *err);
int prune_all_reasoning(struct context *context, struct error *err);

/* Whether a finished call fetches again what was pruned; `files` as in struct call. */
bool prune_was_fetched_before(const struct history *history, uint64_t key, const json *files);
