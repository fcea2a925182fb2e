/* Fetching from and pushing to a tracker's repository. Both block.
 *
 * An agent may have written to the user's repository or git config. So git runs in a scratch
 * repository of ours that shares only the objects, without the user's config, and goes to the
 * tracker's own address whatever the remotes say. The token reaches it through a pipe. */
#pragma once

#include "project/project.h"

struct remote {
    const struct project *project;
    const char *url, *token;
};

/* The commit at the branch's tip, now among the user's objects. ERROR_NOT_FOUND if there is none.
 */
char *remote_fetch(const struct remote *remote, const char *branch, struct error *err);
/* Fails with ERROR_BUSY unless the branch is at `expected` (NULL is absent) or already at `commit`.
 * An empty `commit` deletes it. */
int remote_push(const struct remote *remote, const char *commit, const char *branch,
                const char *expected, struct error *err);
