/* The `edit` tool's search and replace, on a file's view. */
#pragma once

#include "tool/textfile.h"

struct replacement {
    const char *old_text, *new_text; /* old_text is not empty */
    bool all;
    bool quotable; /* errors may show the file's lines */
};

/* Adds the splices. Returns the number of places, or -1 if there is none or, unless `all`, more
 * than one. *loose says whether old_text matched only loosely. */
int replace_in_view(struct splices *splices, struct slice view,
                    const struct replacement *replacement, bool *loose, struct error *err);
