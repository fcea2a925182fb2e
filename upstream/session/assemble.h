/* The one function from a session to its next request. A turn sends the result, and the inspector
 * shows it. */
#pragma once

#include "session/context.h"
#include "session/prune.h"

struct assembly {
    struct prompt_plan plan; /* the system prompt's segments */
    struct request request;  /* borrows from the context, whose history must not change meanwhile */
    struct pruning pruning;
    size_t fixed_bytes; /* of the system prompt and the tools */
    size_t bytes;       /* of everything */
    int64_t tokens;     /* estimated from the provider's last count */
    uint64_t prefix;    /* what a signature made in the reply will cover */
    char *system;
    json *options;
};

/* Prunes the context's history as it goes; with `keep`, that is also stored. */
int assemble(struct assembly *out, struct context *context, bool keep, struct error *err);
void assembly_release(struct assembly *assembly);

/* The System and whatever the extensions add to it. `model` may be NULL. */
int assemble_plan(struct prompt_plan *out, const struct turn_context *about,
                  const struct agent *agent, struct error *err);
int64_t estimate_tokens(size_t bytes);
