/* Outlines of files and folders on disk, under a call's `read` rules. For workers. */
#pragma once

#include "project/outline.h"
#include "tool/tool.h"

struct source {
    struct buf bytes;
    struct outline outline;
};

/* Scans the first `max_bytes` of a regular file, which must not be a symlink. The caller has
 * applied the rules, and releases *out whatever the result. */
int source_load(struct source *out, const char *path, size_t max_bytes, struct error *err);
/* The same for an open file. With LANGUAGE_NONE it only reads the bytes. */
int source_read(struct source *out, int fd, enum language language, size_t max_bytes,
                struct error *err);
void source_release(struct source *source);

/* Appends the map of each source file below a folder, within about `max_bytes`. Sets *partial if
 * anything is left out. Appends nothing if there are no such files. */
int map_folder(struct buf *out, const struct call *call, const char *folder, size_t max_bytes,
               bool *partial, struct error *err);
