/* Throwaway git work trees on this machine, for the command line. No route offers these, and they
 * block. `directory` lies in the repository; NULL is the working directory. */
#pragma once

#include "base/json.h"

/* Checks `ref` out in our data folder, on no branch. Gives {path, commit, directory}, where the
 * last is the place in it that matches `directory`. */
json *api_worktree_create(const char *directory, const char *ref, struct error *err);
/* {files, additions, deletions} since it was made, committed or not. */
json *api_worktree_diff_size(const json *worktree, struct error *err);
/* Whatever it holds. Any work tree that api_worktree_create did not make is refused. */
int api_worktree_remove(const char *directory, const json *worktree, struct error *err);
