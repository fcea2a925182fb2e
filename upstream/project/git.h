/* The one way to run the user's git for what the user did not type. No config can make it start
 * another program or reach the network, and it does not write to .git in passing. So filters are
 * off: a file kept by one, such as Git LFS, counts as changed once its time stamp has.
 *
 * That holds for commands that only read, and for `apply` and `init`. It blocks: for workers. */
#pragma once

#include "base/buf.h"
#include "project/project.h"

/* Runs git at the project's root, or outside git in its directory. `args` is NULL-terminated and
 * starts with the subcommand; paths among them are taken literally. Appends the output to `out`,
 * which may be NULL. If git ran and refused, the error is ERROR_INVALID with git's own words. */
int git_run(struct buf *out, const struct project *project, const char *const *args,
            struct slice input, struct error *err);
/* The output of git_run without input, trimmed; NULL on failure. */
char *git_text(const struct project *project, const char *const *args, struct error *err);

#define GIT_ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
