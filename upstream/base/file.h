/* Whole files and folders. Safe on any thread. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/strv.h"

/* Appends a regular file's bytes. Anything else, or more than `max_bytes`, is refused at once. */
int file_read(struct buf *out, const char *path, size_t max_bytes, struct error *err);
/* Puts `bytes` at `path` in one step, creating folders as needed and following a symlink. After a
 * failure the old file is as it was. */
int file_replace(const char *path, struct slice bytes, mode_t mode, struct error *err);
/* Waits for a lock on "PATH.lock", a file of its own since `path` gets replaced. Closing the
 * result releases it. */
int file_lock(const char *path, struct error *err);
/* Writes everything, or fails with errno set. */
int fd_write_all(int fd, struct slice bytes);

/* These follow symlinks. */
bool file_exists(const char *path);
bool folder_exists(const char *path);
/* Creates a folder and its missing parents. */
int folder_make(const char *path, mode_t mode, struct error *err);
/* Adds the sorted names in a folder. */
int folder_list(struct strv *out, const char *path, struct error *err);
/* Removes a tree without following symlinks. A missing one is fine. */
int folder_remove(const char *path, struct error *err);
