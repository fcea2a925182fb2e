/* The issues in flight. slot.h says how one moves. */
#pragma once

#include "base/json.h"

/* Loads the stored slots and sets them going. */
void slots_resume(void);
bool slots_have_room(const json *project);
/* Takes those of a list of todo issues that have no slot, oldest first, while there is room. */
void slots_fill(const json *project, const json *issues);
/* How many of the project's have not ended. */
int64_t slots_count(const char *project_id);

NEVER_NULL json *slots_list(void);
/* Says that one of its sessions has cost more. */
void slots_recount(const char *id);
/* Names the stored slots that could not be read. */
void slots_add_warnings(json *warnings);
int slots_retry(const char *id, struct error *err);
int slots_drop(const char *id, struct error *err);
