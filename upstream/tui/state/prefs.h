/* What the interface remembers between runs, in the state root. Trouble with the file costs these
 * choices and nothing else. */
#pragma once

#include "base/json.h"

/* Lent until the next change. */
const json *prefs(void);
/* Takes `value`. Other keys stay as they are in the file, which other instances share. */
void prefs_set(const char *key, json *value);
/* For a list of strings. */
bool prefs_lists(const char *key, const char *value);
void prefs_toggle(const char *key, const char *value);
void prefs_release(void);
