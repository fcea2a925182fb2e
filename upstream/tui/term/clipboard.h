/* The system's clipboard, through whichever program it has. Callbacks come later, from the loop. */
#pragma once

#include "base/buf.h"

/* Also asks the terminal to copy (OSC 52), which works over SSH but is never confirmed. So say
 * "copied" only if `confirmed`, and otherwise that the text was sent to the terminal. */
void clipboard_copy(struct slice text, void (*done)(void *arg, bool confirmed), void *arg);

/* Gives an image ("image/png") if there is one, else text ("text/plain"); `mime` is NULL if
 * nothing could be read. The bytes are lent. */
void clipboard_read(void (*done)(void *arg, const char *mime, struct slice bytes), void *arg);
