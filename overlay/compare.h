/* `prompt compare`: one task under several templates, each run in a throwaway work tree. */
#pragma once

#include "base/args.h"

extern const struct flag compare_flags[];

int compare_command(const struct args *args);
