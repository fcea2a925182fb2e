/* The sources of a config, read and checked one by one, before trust and merging. */
#pragma once

#include "config/config.h"
#include "config/stamps.h"

#define CONFIG_MAX_BYTES ((size_t)1 << 20)

struct layer {
    char *source;    /* a file's path or a variable's name */
    char *folder;    /* where {file:} starts; NULL if placeholders are plain text here */
    struct buf text; /* for line numbers */
    json *tree;      /* translated, with its placeholders as written */
    bool from_project;
};

/* A symlink in the project that leads out of it, or to a secret file. */
struct outside_link {
    char *path, *target;
};

struct layers {
    /* Set by the caller. Warnings, folders and stamps go to the config. */
    struct config *config;
    const struct project *project;
    bool follow_links; /* what a trusted link leads to counts as the user's own */

    VEC(struct layer) list; /* later ones win */
    VEC(struct outside_link) links;
    struct strv unsupported; /* where plugins or sharing are asked for */
};

int layers_read_global(struct layers *layers, struct error *err);
/* Every source, in OpenCode's order. */
int layers_read_all(struct layers *layers, struct error *err);
void layers_release(struct layers *layers);
/* A config file's text as a tree, unchecked. A blank one is an empty object. */
json *layers_parse(struct slice text, struct error *err);

/* For markdown.c. */

enum finding { FOUND_NOTHING, FOUND_FILE, FOUND_FOLDER };

/* Stamps a path whose parent has been looked at. An outside link is noted, and is nothing unless
 * links are followed, in which case *from_project is cleared. What cannot be examined passes for a
 * file, so that reading it tells why. */
enum finding layers_look(struct layers *layers, const char *path, bool *from_project);
/* Adds the agents or commands in a config folder's subfolder `name`, if that is one for them. */
int layers_add_markdown(struct layers *layers, const char *folder, const char *name,
                        bool from_project, struct error *err);
/* Adds the commands in a folder of Claude's, with those of their fields that apply here. */
int layers_add_claude_commands(struct layers *layers, const char *folder, bool from_project,
                               struct error *err);
