/* OpenCode's configuration for one project: its files, Markdown agents and variables, checked and
 * merged in order. Loading never writes. */
#pragma once

#include "base/json.h"
#include "project/project.h"

struct stamps;

struct config {
    /* In OpenCode's shape, with old and version 2 spellings translated, Markdown agents under
     * "agent", Markdown commands under "command", and every "permission" an object. It can hold
     * secrets, and holds no key that schema.c does not know.
     *
     * A project's rules that may only tighten stand under "$limits" in a "permission": a second
     * permission object, whose verdict counts wherever it is the stricter. */
    json *values;
    /* One line each, to be shown once: unknown keys, skipped files, what awaits trust. */
    struct strv warnings;
    /* The config folders in force, later ones winning. Ask config_may_read about what they hold. */
    struct strv folders;
    /* The real paths of the project's config files that have a key written in them. */
    struct strv keyed_files;

    /* The project's settings that need trust, as a list of {file, key, value, reason}. */
    json *held;
    json *digests; /* of those settings, by file */
    bool trusted;  /* nothing is being held back */
    /* Language servers may run: by the "lsp" key, or without it by the user's consent. */
    bool lsp_allowed;

    struct strv links; /* the real paths outside the project that its trusted symlinks name */
    json *expansions;  /* a list of {written, value}, one for each string with a placeholder */
    struct stamps *stamps;
};

/* Fails on a file that cannot be read or parsed and on a value of the wrong type. */
struct config *config_load(const struct project *project, struct error *err);
/* Only the JSON files in the config root. */
struct config *config_load_global(struct error *err);
void config_free(struct config *config);

/* Whether loading again could give something else. Costs a stat for each path looked at. */
bool config_is_stale(const struct config *config);
/* False for a path in the project that leads out of it through a symlink that is not trusted. With
 * a NULL config, none is. */
bool config_may_read(const struct config *config, const struct project *project, const char *path);
/* Adds the folders that a project's settings are looked for in: its directory, then each parent up
 * to its root. None with OPENCODE_DISABLE_PROJECT_CONFIG. */
void config_project_chain(struct strv *out, const struct project *project);
