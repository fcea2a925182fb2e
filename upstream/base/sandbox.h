/* Confining a child's writes, and optionally its network. Linux only. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

struct sandbox {
    struct strv writable; /* folders and files; those that do not exist are passed over */
    bool offline;
};

/* Calls `fn` on a thread that is confined, as is every process that it starts. Fails without
 * calling it where the system cannot do that. */
int sandbox_run(const struct sandbox *sandbox, void (*fn)(void *arg), void *arg, struct error *err);
