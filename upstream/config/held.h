/* Which of a project's settings wait for the user's trust. */
#pragma once

#include "config/layers.h"

struct holding {
    struct config *config; /* gets `held`, `digests` and stamps */
    const struct project *project;
    const json *user; /* the merge of all that does not come from the project */
    /* Whether the project's permission rules are to be listed: see held_rules_loosen. */
    bool rules_loosen;
};

/* Whether a layer has a permission rule that could let through more than `user` does. */
bool held_rules_loosen(const json *user, const json *tree);
/* Lists what a layer has that needs trust, and returns the rest. Permission rules stay in it; the
 * caller makes them limits. */
NEVER_NULL json *held_split(const struct holding *holding, const struct layer *layer);
void held_add_link(const struct holding *holding, const struct outside_link *link);
