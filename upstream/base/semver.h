/* Semantic versions, with or without a leading "v". */
#pragma once

#include "base/buf.h"

struct semver {
    int64_t numbers[3];
    struct slice prerelease, build; /* point into the text that was parsed */
};

bool semver_parse(struct semver *out, const char *text);
/* Negative if `a` comes first. As SemVer has it, `build` does not count. */
int semver_compare(const struct semver *a, const struct semver *b);
