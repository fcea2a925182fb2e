/* What `edit`, `write` and `apply_patch` share: permission, the read-first rule, and saving.
 *
 * A tool names its files in `prepare` and gives a plan, which works out their new content in
 * memory. The plan runs on a worker just before saving, and once before that if the user is to be
 * shown a diff; a file that differs between the two runs is left alone. After saving come the
 * formatters, then the report, then the language servers' errors. */
#pragma once

#include <sys/types.h>

#include "project/diff.h"
#include "tool/textfile.h"
#include "tool/tool.h"

struct target {
    char *path;       /* resolved */
    const char *name; /* for messages */
    struct sighting sighting;
    enum action readable; /* the rules' verdict on reading it */
    bool is_link;         /* a symlink that is itself to be removed */

    /* As found on disk before each run of the plan. */
    bool existed;
    struct buf before;
    uint64_t hash;

    /* Start as found, and are changed by the plan. */
    bool exists;
    struct buf after;
    mode_t mode;
    bool known;            /* the model knows all of `after`, whatever it has read */
    struct target *origin; /* the file that it was moved from */
    bool moved;            /* it is another's origin */
};

struct change {
    VEC(struct target *) targets;
    int (*plan)(struct call *call, struct change *change, struct error *err);
    /* After saving, on the worker: sets the call's metadata and returns its output. */
    char *(*report)(struct call *call, struct change *change);
    void *data; /* the tool's own */
    bool previewed;

    struct buf out;
    struct error err;
    struct strv written; /* the files that language servers are asked about */
    struct lsp_query *query;
};

/* Makes the call's state. */
NEVER_NULL struct change *change_start(struct call *call);
/* The target for a path argument; the same file gives the same target. Unless `follow`, a symlink
 * stands for itself. */
NEVER_NULL struct target *change_target(struct call *call, const char *path, bool follow);
/* Ends `prepare`: adds the need to edit the targets. */
int change_ask(struct call *call, struct error *err);
/* For the tool's row. */
void change_run(struct call *call);
void change_cancel(struct call *call);
void change_release(struct call *call);

/* Whether the file is as the model last saw it. */
bool target_is_current(const struct target *target);
/* Fails unless the model has read the file as it is now. */
int target_check_read(const struct target *target, struct error *err);
/* Sets the whole content, if the file is new or what the model read of it is still in context. */
int target_overwrite(struct target *target, struct slice content, struct error *err);
/* Changes the content by the splices that `find` gives for its view. */
int target_splice(struct target *target,
                  int (*find)(struct splices *splices, struct slice view, void *arg,
                              struct error *err),
                  void *arg, struct error *err);
/* For storing: a patch of over 4 MB is its header alone. The caller frees it. */
struct diff target_diff(const struct target *target);
/* The same for approval, which keeps its hunks whatever their size. */
struct diff target_preview(const struct target *target);
/* Appends the changed lines with their numbers, at most `max_lines` of them. */
void target_show_changes(struct buf *out, const struct target *target, size_t max_lines);
