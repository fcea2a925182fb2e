/* The disk side of an update. The download and the new program wait in hidden files beside the old
 * one, so that a rename is the only step that touches it. */
#pragma once

#include "base/error.h"

/* Its strings are its own. */
struct swap {
    char *program;       /* the installed file, or NULL if that cannot be found */
    char *version, *sum; /* of the release, and of its archive */
    char *archive;       /* where to download to; set by swap_prepare */
    int lock;            /* a descriptor, or 0 */
};

/* Checks that the program is ours to replace, and keeps other updates out until swap_release. */
int swap_prepare(struct swap *swap, struct error *err);
/* Verifies the archive and the program in it, puts that in place and removes the archive. Blocks.
 */
int swap_install(const struct swap *swap, struct error *err);
void swap_release(struct swap *swap);

/* The release version that a program reports. Blocks. */
char *swap_version_of(const char *program, struct error *err);
/* Fails, with the remedy, if a package manager owns the program or its folder cannot be written. */
int swap_check_owner(const char *program, struct error *err);
/* Removes what interrupted updates left beside the program, but for `keep`. */
void swap_sweep(const char *program, const char *keep);
