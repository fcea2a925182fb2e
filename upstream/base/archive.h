/* Zip and tar.gz files, read as streams in constant memory. Blocking; safe on any thread. An
 * entry's name is outside text: compare it, but never make a path of it unchecked. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

struct archive;

struct archive_entry {
    const char *name; /* lent until the next entry; without a leading "./" */
    bool is_file;     /* not a folder, a link or a device */
    uint64_t size;    /* archive_read never gives more than this */
};

struct archive *archive_open(const char *path, struct error *err);
void archive_close(struct archive *archive);
/* Moves on to the next entry. Returns 1, 0 at the end, or -1. */
int archive_next(struct archive *archive, struct archive_entry *out, struct error *err);
/* Reads on in the entry. Returns the length, 0 at its end, or -1. */
ssize_t archive_read(struct archive *archive, char *into, size_t room, struct error *err);

struct archive_member {
    char *name;
    struct buf bytes;
};

/* Writes a zip file. After a failure, a file that was at `path` is as it was. */
int archive_write_zip(const char *path, const struct archive_member *members, size_t count,
                      struct error *err);
