/* Files built into the binary by embed_files() in CMakeLists.txt. */
#pragma once

#include "base/alloc.h"

/* Tables of these are sorted by name and end in a row of zeroes. */
struct embedded_file {
    const char *name; /* the path below the embedded folder */
    const char *data; /* followed by a NUL */
    size_t len;
};

const struct embedded_file *embedded_find(const struct embedded_file *table, const char *name);
/* A text file with the program's name for each {{name}}. */
NEVER_NULL char *embedded_named(const struct embedded_file *file);
