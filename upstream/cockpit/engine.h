/* The cockpit's engine: one for each data folder, in whichever server holds its lock. */
#pragma once

#include "base/json.h"

/* Says that this process serves at `url`, and takes the engine if the config has use for one. */
void engine_offer(const char *url);
/* Takes the engine if need be and brings it in line with the config. ERROR_BUSY if it cannot. */
int engine_enter(struct error *err);
/* For good, leaving every slot to be taken up by the next engine. */
void engine_stop(void);
bool engine_is_running(void);
/* {pid, url} of the server that holds the engine, or NULL. */
json *engine_owner(void);

/* The state, as docs/api.md gives it; and one project of it. */
NEVER_NULL json *engine_state(void);
NEVER_NULL json *engine_project(const json *project);
/* Has the state announced, once for all changes in this turn of the loop. */
void engine_changed(void);

int engine_set_running(const char *project_id, bool on, struct error *err);
/* Looks for new issues now, if the project's loop is running. */
void engine_poll(const char *project_id);
