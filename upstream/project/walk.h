/* Visits everything below a folder that is not ignored, on several threads. It blocks, so it is for
 * workers. Symlinks are reported but never followed; .git, FIFOs, sockets and devices are left out.
 * A folder that is asked for by name is walked even if it is ignored. */
#pragma once

#include <stdatomic.h>
#include <sys/stat.h>

#include "project/project.h"

enum { WALK_MAX_THREADS = 8, WALK_CACHE_LINE_BYTES = 128 };

enum walk_kind { WALK_FILE, WALK_FOLDER, WALK_LINK };

/* Lent for one visit. */
struct walk_entry {
    const char *path;     /* absolute */
    const char *relative; /* its end, from the walk's folder */
    const char *name;     /* its last part */
    struct walk_member *member;
    enum walk_kind kind;
    unsigned thread; /* below WALK_MAX_THREADS; visits with one number never overlap */
};

enum walk_end { WALK_COMPLETE, WALK_TOO_MANY, WALK_TOO_SLOW, WALK_CANCELLED };

struct walk {
    /* Set by the caller; the rest starts as zeroes. */
    const struct project *project; /* gives the limits */
    const char *folder;            /* resolved */
    const atomic_bool *cancelled;  /* optional */
    /* For a folder, returns whether to enter it. The order is only roughly that of the paths.
     * It cannot use the descriptors that the process had before, and so not the log. */
    bool (*visit)(void *arg, const struct walk_entry *entry);
    void *arg;
    /* Optional: is told of each ignored entry, as `visit` is of the others. */
    void (*visit_ignored)(void *arg, const struct walk_entry *entry);

    /* The outcome. Anything but WALK_COMPLETE, or an unreadable entry, makes it partial. */
    _Atomic enum walk_end end;
    atomic_size_t entries, ignored, unreadable;
    int64_t started_ms;
};

/* Fails only if the folder itself cannot be read. */
int walk_run(struct walk *walk, struct error *err);
/* Opens the file being visited, for reading, or fails with errno set. The walk closes it. */
int walk_open(const struct walk_entry *entry);
/* As lstat, for the entry being visited. */
int walk_stat(const struct walk_entry *entry, struct stat *info);
/* Whether time is up or the walk was cancelled; for a visit that takes long. */
bool walk_is_over(struct walk *walk);
/* Why the walk stopped short, such as "stopped after 10 seconds"; NULL if it did not. */
char *walk_stop_reason(const struct walk *walk);
