/* Paths as text. Only path_real and path_cwd ask the file system. */
#pragma once

#include "base/error.h"

NEVER_NULL char *path_join(const char *folder, const char *name);
/* `path` made absolute against `base`, with "~" expanded and ".", ".." and "//" folded away. */
NEVER_NULL char *path_resolve(const char *base, const char *path);
/* An absolute path with every symlink followed, also where its end does not exist yet or is a
 * dangling link: the place that a write to `path` would reach. */
NEVER_NULL char *path_real(const char *path);
NEVER_NULL char *path_parent(const char *path);
NEVER_NULL const char *path_name(const char *path);
/* With its dot, or "". */
NEVER_NULL const char *path_extension(const char *path);
/* The part of `path` below `folder`: "" for the folder itself, NULL if it lies outside. */
const char *path_within(const char *folder, const char *path);
/* `path` from `folder` if it lies inside ("." for the folder itself), else unchanged. */
NEVER_NULL const char *path_shorten(const char *folder, const char *path);
NEVER_NULL const char *path_home(void);
char *path_cwd(struct error *err);
