/* Linked work trees of the user's repository. git runs as in git.h, so with no hook and no filter.
 * Every function blocks. */
#pragma once

#include "base/json.h"
#include "project/project.h"

/* The id of the commit that `ref` names. */
char *worktree_commit(const struct project *project, const char *ref, struct error *err);

/* Checks `commit` out at `path`, on `branch` or with NULL on none. Both must be the caller's alone:
 * whatever an interrupted attempt left of them is replaced. */
int worktree_add(const struct project *project, const char *path, const char *branch,
                 const char *commit, struct error *err);
/* Whether it has uncommitted changes or untracked files: 1, 0 or -1. */
int worktree_is_dirty(const char *path, struct error *err);
/* Removes a work tree and its branch, either of which may be gone already. Fails with ERROR_BUSY,
 * changing nothing, if they hold any work that the commits in `pushed` do not. */
int worktree_remove(const struct project *project, const char *path, const char *branch,
                    const struct strv *pushed, struct error *err);

/* A throwaway lies in our data folder and has no branch. Gives {path, commit}. */
json *worktree_add_throwaway(const struct project *project, const char *ref, struct error *err);
/* These two refuse any other path. The first gives {files, additions, deletions} since `commit`,
 * committed or not, and stages all of it. The second removes it whatever it holds. */
json *worktree_measure_throwaway(const char *path, const char *commit, struct error *err);
int worktree_remove_throwaway(const struct project *project, const char *path, struct error *err);
