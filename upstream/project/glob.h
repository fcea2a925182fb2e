/* File patterns as people write them: wildmatch's, with {a,b} choices. One without a slash matches
 * a name at any depth, and a leading "!" picks whatever does not match. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* All zeroes picks every file. */
struct glob {
    struct strv choices;
    bool negated;
};

/* The caller releases *out whatever the result. */
int glob_parse(struct glob *out, const char *pattern, struct error *err);
void glob_release(struct glob *glob);
/* `path` starts from the folder being searched. */
bool glob_picks(const struct glob *glob, const char *path);
/* False if nothing below a folder can be picked. */
bool glob_may_pick_below(const struct glob *glob, const char *folder);
/* The length of the folders that a pattern spells out before any wildcard, with their last slash.
 */
size_t glob_folder_len(const char *pattern);
