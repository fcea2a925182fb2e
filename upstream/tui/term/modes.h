/* For terminal.c alone: raw mode and the modes set by escape sequences, undone even by a crash. */
#pragma once

#include "base/buf.h"

/* Enters raw mode on `fd` and writes `enter`; keeps a copy of `leave`. -1 with errno on failure. */
int modes_enter(int fd, struct slice enter, struct slice leave);
/* Takes raw mode again, after a stop that could not be caught. */
void modes_reassert(void);
/* Does nothing unless they are in force. */
void modes_leave(void);
