#pragma once

#include "base/alloc.h"

/* Sets *stop on SIGINT, SIGTERM or SIGHUP, unless that one was being ignored, as under nohup. The
 * second signal ends the process at once. */
void signals_watch(bool *stop);
void signals_unwatch(void);
