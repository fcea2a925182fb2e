/* Prompts sent earlier, kept in a file that several instances may share. It is read only when the
 * user first steps back; trouble with it costs the history and nothing else. */
#pragma once

#include "tui/edit/editor.h"

struct recall;

NEVER_NULL struct recall *recall_new(const char *path);
void recall_free(struct recall *recall);
/* Stores the editor's draft, without its attachments; call it before emptying the editor. */
void recall_add(struct recall *recall, const struct editor *editor);
/* Puts the next older or newer prompt in the editor; past the newest, the draft that was there
 * comes back. False if there is none that way. */
bool recall_older(struct recall *recall, struct editor *editor);
bool recall_newer(struct recall *recall, struct editor *editor);
