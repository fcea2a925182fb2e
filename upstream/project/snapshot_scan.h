/* Finding a project's files and the ids of their contents, for a snapshot. */
#pragma once

#include "base/strv.h"
#include "project/snapshot_store.h"

/* A larger file is not read unless a tool names it. */
enum { SCAN_MAX_FILE_BYTES = 8 << 20 };

struct scan {
    struct vault *vault;
    const atomic_bool *cancelled; /* optional */
    struct listing listing;
    struct strv *skipped;
    size_t skipped_count;
};

/* Fills the listing with what is on disk, and with the ids that git's index and our cache of stamps
 * vouch for. */
int scan_project(struct scan *scan, const struct project *project, struct error *err);
/* Hashes and stores the content of the other items, as far as the limits allow; the rest become
 * ITEM_SKIPPED. */
int scan_contents(struct scan *scan, struct items *items, struct error *err);
/* Writes the cache of stamps. */
void scan_remember(const struct scan *scan);
/* Tells the user of something left out; only the first few are named. */
void scan_note(struct scan *scan, const char *path, const char *reason);
/* Adds the count of those not named. */
void scan_end_notes(struct scan *scan);
