/* The project that a folder belongs to. Finding it starts no program and walks nothing. */
#pragma once

#include "base/error.h"

struct walk_limits {
    size_t max_entries; /* 0 is no limit */
    int64_t max_ms;
};

/* Constant once opened, so workers may read it. All paths have their symlinks resolved. */
struct project {
    char *directory; /* where commands run and relative paths start */
    char *root;      /* the git root, or what the extensions chose outside git */
    char *git_dir;   /* NULL outside git */
    /* OpenCode's project id; "global" outside git. Where OpenCode would walk the history for the
     * root commit, ours comes from the repository's place. A new remote changes either. */
    char *id;
    struct walk_limits limits;
};

struct project *project_open(const char *directory, struct error *err);
void project_free(struct project *project);
/* Whether a resolved path is the project's own, so that no external_directory rule applies. Our
 * credential files never are, even where the project is the home folder. */
bool project_holds(const struct project *project, const char *path);
/* The branch checked out now, or NULL. */
char *project_branch(const struct project *project);
/* Whether a resolved path is one of our own files that can hold a credential: all of the state
 * root, the files directly in the data root, and the JSON files directly in the config root. */
bool project_file_is_secret(const char *path);
