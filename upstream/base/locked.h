/* Closing any descriptor of a file drops every POSIX lock that the process has on it, and SQLite
 * relies on those. So what opens files on behalf of a user or a model opens them here. */
#pragma once

/* Names the store by its real path; its companions end in "-wal", "-shm"
 * and ".claims". Only the first call counts. */
void locked_declare(const char *path);
/* As openat, but fails with EBUSY for those files. `path` is the whole path of `name`. */
int guarded_openat(int folder, const char *name, const char *path, int flags);
int guarded_open(const char *path, int flags);
