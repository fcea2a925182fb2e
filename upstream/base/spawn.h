/* For the files behind process.h: starting and signalling a child. Safe on any thread. */
#pragma once

#include <sys/types.h>

#include "base/process.h"

/* `fds` become the child's 0, 1 and 2; -1 stands for /dev/null. */
pid_t spawn(const struct process_spec *spec, const int fds[3], struct error *err);
/* Gives the child pipes from its descriptor `first` up to 2, and leaves our ends in `ours`. */
pid_t spawn_piped(const struct process_spec *spec, int first, int ours[3], struct error *err);
/* Gives the child a new pseudo-terminal, and leaves our end in *ours. */
pid_t spawn_terminal(const struct process_spec *spec, int columns, int rows, int *ours,
                     struct error *err);
void spawn_resize(int terminal, int columns, int rows);
/* Signals every process in the session that `leader` began. */
void spawn_signal(pid_t leader, int signal);
int spawn_pipe(int ends[2], struct error *err);
/* Closes *fd unless it is -1, and makes it -1. */
void spawn_close(int *fd);
