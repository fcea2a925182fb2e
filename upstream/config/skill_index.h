/* skills.urls: each address has an index.json of {skills: [{name, files, version?}]}, and the files
 * at NAME/FILE. They are copied to the cache root, where skills_load finds them. */
#pragma once

#include "base/loop.h"
#include "config/config.h"

/* Asks each address once in the life of the process. `done` comes when the copies are current or
 * after ten seconds; with nothing to wait for, before this returns. */
void skill_index_update(const struct config *config, loop_fn done, void *arg);
/* Ends the wait that was begun with `arg`, from the loop. */
void skill_index_hurry(const void *arg);
/* Where the skills of an address are kept. */
NEVER_NULL char *skill_index_folder(const char *url);
/* The first thing that went wrong with an address, or NULL. */
const char *skill_index_problem(const char *url);
