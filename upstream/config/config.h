/* OpenCode's configuration for one project: its files, Markdown agents and variables, checked and
 * merged in order. Loading never writes. */
#pragma once

#include "base/json.h"
#include "project/project.h"

struct config {
    /* In OpenCode's shape, with old and version 2 spellings translated, Markdown agents under
     * "agent", and every "permission" an object. It can hold secrets. */
    json *values;
    /* One line each, to be shown once: unknown keys, skipped files, what awaits trust. */
    struct strv warnings;
    /* The config folders in force, later ones winning. */
    struct strv folders;
};

/* Fails on a file that cannot be read or parsed and on a value of the wrong type. */
struct config *config_load(const struct project *project, struct error *err);
void config_free(struct config *config);
