/* The ignore rules in force in a folder: .gitignore at every level, info/exclude and
 * core.excludesFile as git reads them, and above those .ignore as ripgrep does. A .gitignore counts
 * outside git too, but not inside a repository nested below it.
 *
 * A value is constant and counted, so threads share it; NULL has no rules. Paths are absolute and
 * resolved, without a closing slash. */
#pragma once

#include "base/buf.h"

struct ignore;

/* What a folder holds. A walk knows this from the listing, which saves asking for each file. */
enum { HAS_GIT = 1, HAS_GITIGNORE = 2, HAS_DOT_IGNORE = 4, HAS_ANY = 7 };

/* The HAS_ bit that a name stands for, or 0. */
unsigned ignore_source(const char *name);
/* The rules for the entries of `folder`, given those for its parent's. */
struct ignore *ignore_enter(struct ignore *parent, const char *folder, unsigned sources);
/* The rules for the entries of any folder. They start at its repository's root; outside git at
 * `top` if that is above it. If the folder is itself ignored, *ignored is set and the rules from
 * above it are left out. */
struct ignore *ignore_open(const char *folder, const char *top, bool *ignored);
struct ignore *ignore_hold(struct ignore *ignore);
void ignore_drop(struct ignore *ignore);

/* Judges an entry of the folder that the rules are for. */
bool ignore_matches(const struct ignore *ignore, const char *path, bool is_folder);
