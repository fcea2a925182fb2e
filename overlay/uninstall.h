#pragma once

#include "base/args.h"

extern const struct flag uninstall_flags[];

int uninstall_command(const struct args *args);
