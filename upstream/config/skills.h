/* Finding skills: folders with a SKILL.md, in OpenCode's places, Claude's and .agents. */
#pragma once

#include "config/config.h"

struct skill {
    char *name, *description;
    char *location;           /* of its file */
    char *folder;             /* with symlinks resolved; NULL for one that is built in */
    char *content;            /* what follows the frontmatter */
    bool for_model, for_user; /* who may invoke it */
};

struct skills {
    VEC(struct skill) list; /* sorted by name */
    struct strv warnings;
    struct stamps *stamps; /* while they hold, loading again gives the same */
};

/* Takes the contents of `built_in`, which a skill of the same name replaces. */
NEVER_NULL struct skills *skills_load(const struct config *config, const struct project *project,
                                      struct skill *built_in);
/* Its own warnings, and what has gone wrong with skills.urls. */
void skills_add_warnings(struct strv *out, const struct skills *skills,
                         const struct config *config);
const struct skill *skills_find(const struct skills *skills, const char *name);
void skills_free(struct skills *skills);

/* The folders of other agents that may hold a skills/ folder, NULL-terminated; later ones win. */
NEVER_NULL const char *const *skills_foreign_folders(void);
