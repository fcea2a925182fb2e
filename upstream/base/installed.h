/* The running program's own file. */
#pragma once

#include "base/error.h"

/* With symlinks followed. Once the file has been replaced, this is the new one's path. */
char *installed_path(struct error *err);
/* The package manager that keeps its files where `path` is, or NULL. */
const char *installed_manager(const char *path);
