/* The keys that a config may hold. Beyond what extension.h says of rows, one named "[]" describes
 * the items of a value that may be a list as well as an object. */
#pragma once

#include "extension.h"

extern const struct config_key schema_config[], schema_agent[], schema_command[];

/* Where a tree was read from. */
struct schema_source {
    const char *name;
    struct slice text;
    size_t (*line_of)(struct slice text, const struct strv *path); /* NULL if it has no lines */
    bool has_placeholders; /* a string that holds one is not judged yet */
};

/* Removes null members and, with a warning, unknown and repeated keys. Fails on a wrong value.
 * schema_config is joined with the extensions' sections. */
int schema_check(json *tree, const struct config_key *keys, const struct schema_source *source,
                 struct strv *warnings, struct error *err);
