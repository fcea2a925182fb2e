/* Snapshots of a project's files, for undo. They live in our data folder; the user's repository is
 * only read. Every function blocks, so is for workers; any number of threads and processes may call
 * them at once.
 *
 * A turn goes: snapshot_take before its first call that can write; snapshot_extend before each call
 * that names the files it changes; snapshot_take with `since` at its end. Undo restores from the
 * second to the first, and redo the other way. Several turns are restored one at a time, since what
 * the user changed between them belongs to none.
 *
 * A turn may instead start from a snapshot of all zeroes, with snapshot_extend before calls that
 * name their files and snapshot_widen before any other that can write. If it never widens, nothing
 * is walked, and what others change meanwhile is not counted as the turn's. */
#pragma once

#include <stdatomic.h>

#include "base/json.h"
#include "project/project.h"

struct snapshot {
    char id[41];
    /* What the limits left out, for the user: lines such as "data.bin (over 8 MB)". Ignored files
     * are left out without a word. The caller releases the list. */
    struct strv skipped;
};

/* With `since`, the id of the turn's first snapshot, both sides of whatever changed are made safe
 * from git's pruning. `cancelled` may be NULL. After a failure the turn cannot be undone. */
int snapshot_take(struct snapshot *out, const struct project *project, const char *since,
                  const atomic_bool *cancelled, struct error *err);
/* Adds to a snapshot, as they are now, those of the resolved paths that it left out: ignored, large
 * or outside the project. Its id may change. */
int snapshot_extend(struct snapshot *snapshot, const struct project *project,
                    const struct strv *paths, struct error *err);
/* Adds all that a snapshot made by snapshot_extend alone does not hold. Does nothing to any other.
 */
int snapshot_widen(struct snapshot *snapshot, const struct project *project,
                   const atomic_bool *cancelled, struct error *err);

/* The rest fail with ERROR_NOT_FOUND if a snapshot is gone. */

/* Sets the id of `out` to that of a snapshot like `from`, but for the resolved `paths` and their
 * folders, which are as in `to`. */
int snapshot_blend(struct snapshot *out, const struct project *project, const char *from,
                   const char *to, const struct strv *paths, struct error *err);
/* Adds the absolute paths of the files that differ. */
int snapshot_changed(struct strv *out, const struct project *project, const char *from,
                     const char *to, struct error *err);
/* A list of OpenCode's FileDiff. The patch of a binary or very large file has no hunks. */
json *snapshot_diffs(const struct project *project, const char *from, const char *to,
                     struct error *err);

struct restored {
    struct strv files; /* absolute paths */
    struct strv left;  /* lines such as "src/a.c (changed since)" */
};

/* Takes each file that differs between the two, and is still as in `from`, to how it is in `to`.
 * `only`, unless NULL, lists the absolute paths to consider. Adds to *out, whose lists the caller
 * releases. A file that cannot be restored is named there, and is no failure. */
int snapshot_restore(struct restored *out, const struct project *project, const char *from,
                     const char *to, const struct strv *only, struct error *err);
