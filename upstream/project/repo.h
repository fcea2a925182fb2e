/* What can be learnt of a git repository by reading a few of its files. Safe on any thread. */
#pragma once

#include "base/buf.h"

struct repo {
    char *root;       /* of the work tree */
    char *git_dir;    /* holds HEAD */
    char *common_dir; /* holds config and refs; differs from git_dir in a linked work tree */
};

/* Whether a resolved folder is the root of a work tree. *out is all zeroes if not. */
bool repo_at(struct repo *out, const char *folder);
/* As repo_at, for the nearest work tree at or above the folder. */
bool repo_find(struct repo *out, const char *folder);
void repo_release(struct repo *repo);

/* The first line of a small file in a git folder, trimmed; NULL if it is missing or empty. */
char *repo_line(const char *folder, const char *name);

/* Calls `fn` for each setting of the system's, the user's and the repository's config, in that
 * order and following includes. Keys are "section.subsection.name", in lower case but for the
 * subsection. With `local_only`, just the repository's. */
void repo_config_each(const struct repo *repo, bool local_only,
                      void (*fn)(void *arg, const char *key, const char *value), void *arg);
/* The repository's own value for a key, or NULL. */
char *repo_config_get(const struct repo *repo, const char *key);
