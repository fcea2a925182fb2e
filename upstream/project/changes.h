/* How the files in a project's directory differ from a commit, untracked ones included. It runs
 * git, so it is for workers. Outside git there are no changes. */
#pragma once

#include "base/buf.h"
#include "project/project.h"

struct change {
    char *file;         /* from the project's root */
    const char *status; /* "added", "deleted" or "modified" */
    size_t additions, deletions;
    struct buf patch; /* in git's format; a binary or very large file has only a header */
    char *old_file;   /* of a renamed file, where renames were looked for */
    bool untracked;
    uint64_t stamp; /* tells versions apart where the patch cannot, being binary or masked */
    bool masked;    /* the patch has lost a secret, and must not be applied */
};

struct changes {
    VEC(struct change) list; /* by file */
};

/* The caller releases *out whatever the result. `context` is the lines around each hunk. */
int changes_uncommitted(struct changes *out, const struct project *project, int context,
                        struct error *err);
/* Since the branch left the default one; none while the default one is checked out. */
int changes_on_branch(struct changes *out, const struct project *project, int context,
                      struct error *err);
/* In the whole repository, with renames. Both are object ids; a NULL `head` is the work tree. */
int changes_between(struct changes *out, const struct project *project, const char *base,
                    const char *head, struct error *err);
/* Adds those of `rest`, a patch in git's format. */
void changes_of_patch(struct changes *out, struct slice rest);
void changes_release(struct changes *changes);

/* The one that origin's HEAD names, else main or master if there is one; or NULL. */
char *project_default_branch(const struct project *project);
