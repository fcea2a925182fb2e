/* The terminal interface. It knows the agent only through api/client.h.
 *
 *   state/    what the agent has said, kept current by its events
 *   view/     that state as rows, full screen or inline
 *   compose/  the message being written, and sending it
 *   dialog/   what opens on top: pickers, sheets, requests for leave
 *   slash/    slash commands and key actions, as tables
 *   term/, text/, edit/   the terminal, styled text, and the editor
 */
#pragma once

#include "base/args.h"

// clang-format off
#define INTERFACE_FLAGS \
    {"fork", 0, NULL, "Continue in a copy of that session"}, \
    {"prompt", 0, "TEXT", "Send this as the first message"}, \
    {"auto", 0, NULL, "Allow whatever would ask; denials still hold"}, \
    {"mini", 0, NULL, "Stay inline, in the terminal's own scrollback"}, \
    {"no-replay", 0, NULL, "With --mini, do not print earlier messages"}, \
    {"replay-limit", 0, "N", "With --mini, print the last N messages"}
// clang-format on

/* Runs until the user leaves, and gives the exit status. `url` is a server's, or NULL for an agent
 * in this process; `directory` may be NULL. */
int tui_run(const struct args *args, const char *url, const char *directory);
