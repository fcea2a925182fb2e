/* The program's one terminal, on the loop. It is put back as it was found on terminal_close, exit,
 * a crash and suspension. */
#pragma once

#include "base/error.h"
#include "tui/term/input.h"
#include "tui/term/settings.h"

struct terminal_events {
    /* Keys, pastes, the mouse and focus. One read may bring many: defer painting. */
    input_fn input;
    /* Paint again: the size or the colours changed, or the program is back in the foreground. */
    void (*redraw)(void *arg);
    /* The terminal is gone, or SIGHUP, SIGTERM or SIGINT came: shut down. */
    void (*quit)(void *arg);
};

/* Uses /dev/tty where stdin is not a terminal, and fails if stdout is not one. Waits for nothing.
 * `full_screen` is for screen.h; without it, paint with scrollback.h, and the mouse is left alone.
 * `events` must outlive the terminal. */
int terminal_open(const struct tui_settings *settings, bool full_screen,
                  const struct terminal_events *events, void *arg, struct error *err);
/* No event follows. Allowed inside one, and when not open. */
void terminal_close(void);

int terminal_columns(void);
int terminal_rows(void);
/* True unless the terminal has said otherwise. */
bool terminal_focused(void);
void terminal_set_mouse(bool captured);
/* Any text is safe in these two. Both obey the settings. */
void terminal_set_title(const char *title);
/* The bell, and a desktop notice unless the terminal is known to have the focus. */
void terminal_notify(const char *message);
/* The same whatever the settings say. `message` may be NULL. */
void terminal_alert(bool bell, const char *message);

/* Stops the program as Ctrl+Z does in a shell. */
void terminal_suspend(void);
/* Hands the terminal to `command path`, such as $EDITOR or a pager. The shell reads `command`; the
 * path stays one word. The loop runs on meanwhile and painting does nothing. `done` comes from the
 * loop with the exit status (-1 if there is none), just after `redraw`. */
void terminal_run(const char *command, const char *path, void (*done)(void *arg, int status),
                  void *arg);
/* Lets the user edit `text` in $VISUAL or $EDITOR. `done` is lent the result, or else why there is
 * none. */
void terminal_edit(struct slice text,
                   void (*done)(void *arg, const char *text, const char *failure), void *arg);

/* The rest is for term/. */

/* Sends bytes as they are; nothing while the terminal is closed or handed over. */
void terminal_write(struct slice bytes);
/* Whether it is open and not handed over. */
bool terminal_is_ours(void);
/* Puts the terminal back for another program, and gives the descriptor to read it by. */
int terminal_hand_over(void);
void terminal_take_back(void);
