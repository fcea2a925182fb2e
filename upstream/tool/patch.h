/* The patch format of `apply_patch`: parsing it, and applying its hunks to a file's view. */
#pragma once

#include "tool/match.h"

struct patch_hunk {
    VEC(struct slice) anchors; /* from "@@ TEXT": lines to find first, one after another */
    struct hunk body;
    bool at_end;
};

enum patch_kind { PATCH_ADD, PATCH_UPDATE, PATCH_DELETE };

struct patch_file {
    enum patch_kind kind;
    char *path, *move_to;
    struct buf content;           /* of an added file */
    VEC(struct patch_hunk) hunks; /* of an updated one */
};

struct patch {
    VEC(struct patch_file) files;
};

/* Borrows `text`. Release the patch whether or not this fails. */
int patch_parse(struct patch *patch, struct slice text, struct error *err);
void patch_release(struct patch *patch);
/* Adds the splices for an update. With `quotable`, errors show the file's nearest lines. */
int patch_apply(struct splices *splices, const struct patch_file *file, struct slice view,
                bool quotable, struct error *err);
