/* Slash commands and key actions. Each file in slash/ defines one table, named slash_FILE, that
 * ends in a row of zeroes. The agent lists the commands that all front ends share (api/ui.h), and a
 * row here carries one out; a row with a description is a command of this interface alone. */
#pragma once

#include "tui/app.h"
#include "tui/term/key.h"

struct slash {
    const char *name;   /* NULL for what only a key does */
    const char *action; /* its name in the keymap, if it has one */
    void (*run)(const char *arguments);
    bool needs_session;
    const char *description, *usage;
};

extern const struct slash *const all_slash[];

/* Every command, shaped as GET /ui/commands gives them, and with the `key` that runs it. */
NEVER_NULL json *slash_commands(void);
/* Runs a command by its name or an alias. False if there is none. */
bool slash_run(const char *name, const char *arguments);
/* Does a key action by its name, or whichever one a key is bound to. False if there is none. */
bool slash_act(const char *action);
bool slash_press(struct key key);
