/* Keeps `app` current: loads the project and the session on the screen, and follows events. */
#pragma once

#include "tui/app.h"

/* Subscribes, and asks for all that the first frame can do without. */
void sync_start(void);
/* After config or credentials have changed. */
void sync_reload_project(void);
/* Puts a session on the screen, or for NULL a new draft. Turns elsewhere run on. */
void sync_show(const json *session);
void sync_show_id(const char *id);
/* Makes the draft this session, which was just created for it. */
void sync_adopt(const json *session);
/* Takes note of a session's info. */
void sync_learn(const json *session);
void sync_load_controls(void);
void sync_load_changes(void);
void sync_load_asks(void);
/* Forgets an open request that has been answered. */
void sync_forget_ask(const char *id);
void sync_release(void);

/* The session on the screen, or NULL. */
const char *sync_id(void);
/* Where it works: in a workspace, the repository that it has chosen. "" until that is known. */
NEVER_NULL const char *sync_folder(void);
bool sync_is_busy(const char *id);
/* Whether `id` is `ancestor` or one of its subagents, at any depth. */
bool sync_descends(const char *id, const char *ancestor);
/* The first open request of a session or its subagents, or NULL. */
const json *sync_ask_of(const char *id);
/* What the routes of api/ui.h take. */
NEVER_NULL json *sync_scope(void);
