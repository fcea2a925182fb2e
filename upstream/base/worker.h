/* Blocking work, off the loop. Threads start on demand and never hold up an exit. */
#pragma once

#include "base/loop.h"

/* Calls `work` on a worker thread and then `done` on the loop. `work` may touch only what `arg`
 * owns or what nothing changes meanwhile. A job cannot be withdrawn: give it an atomic flag. */
void worker_submit(loop_fn work, loop_fn done, void *arg);
