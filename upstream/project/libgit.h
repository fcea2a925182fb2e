/* libgit2, started on first use. */
#pragma once

#include <git2.h>

#include "base/error.h"

/* Call before any other libgit2 function; safe on any thread. The library then reads none of the
 * user's or the system's git configuration. */
void libgit_start(void);
/* Fills `err` with "ACTION: " and this thread's last libgit2 error, and gives -1. */
int libgit_error(struct error *err, const char *action);
