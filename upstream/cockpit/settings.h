/* The global config's "cockpit" section, with its defaults filled in and its names resolved. A
 * project here is what the API shows of it, without `running`, and under `own`:
 *
 *   tracker       {name, type, url, api, token_env, write_gap_ms}, if it has a usable one
 *   worktree      every key, and `roles`, the project's over the general ones
 *   sandbox, instructions
 */
#pragma once

#include "base/json.h"

/* Reads the config again if it has changed, and says whether it had. One that cannot be read leaves
 * the last good one in force, with a warning. What the others lend lasts until then. */
bool settings_refresh(void);
/* Whether the config has the section at all. */
bool settings_exist(void);
/* {projects: {ID: project}, trackers: {NAME: tracker}, warnings[], terminal, notification} */
NEVER_NULL const json *settings(void);
const json *settings_project(const char *id, struct error *err);
/* As settings_project, for one that has a tracker. */
const json *settings_tracked_project(const char *id, struct error *err);

/* Both change the config file. `fields` is {path, id?} and other keys of a project; gives the id.
 */
char *settings_add_project(const json *fields, struct error *err);
int settings_remove_project(const char *id, struct error *err);
