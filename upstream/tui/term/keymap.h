/* Which keys do what. Actions have OpenCode's names, such as "session_new"; the table of them and
 * their default keys is in keymap_defaults.c. One key may serve several actions, so ask in the
 * order that suits what is on the screen. */
#pragma once

#include "base/error.h"
#include "tui/term/key.h"

struct key_default {
    const char *action, *keys;
};

/* Ends in a row of zeroes. */
extern const struct key_default key_defaults[];

/* Pass each key through this first. True if it was the leader, and is used up; the key that follows
 * in time gets MOD_LEADER. */
bool keymap_lead(struct key *key);
/* An unknown action has no keys. */
bool key_does(struct key key, const char *action);
/* The first of an action's keys that this terminal can send, such as "ctrl+x n", or "". Lent until
 * the keymap changes. */
NEVER_NULL const char *keymap_hint(const char *action);

/* `keys` is a comma-separated list or "none". An unknown action is ERROR_NOT_FOUND. */
int keymap_bind(const char *action, const char *keys, struct error *err);
void keymap_set_leader_timeout(int timeout_ms);
/* Whether the terminal can send keys such as Shift+Enter; false at first. */
void keymap_set_extended(bool extended);
