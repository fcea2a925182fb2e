/* What the program is called, and so where its files live. Set once, before anything else. */
#pragma once

#include "base/alloc.h"

/* The OpenCode release whose contract we match. */
#define CONTRACT_VERSION "1.19.5"

struct identity {
    const char *name; /* the command, and the last part of each root */
    const char *version;
    const char *env_prefix;    /* of our own variables, with its underscore */
    const char *shown_version; /* optional: what --version prints instead */
};

void identity_set(const struct identity *identity);
NEVER_NULL const struct identity *identity(void);

enum root { ROOT_CONFIG, ROOT_DATA, ROOT_STATE, ROOT_CACHE };

/* A path below one of our XDG roots, or the root itself for NULL. Creates nothing. */
NEVER_NULL char *root_path(enum root root, const char *name);

/* A variable, or NULL if it is unset or empty. */
const char *env_get(const char *name);
/* One of our own: "TRUST" is looked up behind the identity's prefix. */
const char *env_own(const char *suffix);
/* Whether a variable's value is "1" or "true"; and whether it is "0" or "false". */
bool env_is_on(const char *value);
bool env_is_off(const char *value);
