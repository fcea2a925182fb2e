/* What a shell command line would do, as far as its text shows. */
#pragma once

#include "permission/policy.h"

/* All paths are resolved. */
struct command_context {
    const char *line;
    const char *directory; /* where it starts */
    const char *root;      /* of the project */
    /* The caller leaves these empty. */
    struct strv temporaries; /* variables that the line sets by mktemp */
    size_t lookups;
};

struct command_effects {
    VEC(struct claim) commands; /* at least one */
    /* Resolved paths. */
    struct strv read;    /* existing files whose content is shown or copied */
    struct strv written; /* by a redirect or tee */
    struct strv reached; /* those, and all else that file commands and cd name */
    /* Targets of a redirect, as written, that are known only when it runs. */
    struct strv unknown;
    bool read_only;
};

void command_examine(struct command_effects *out, const struct command_context *context);
void command_effects_release(struct command_effects *effects);
