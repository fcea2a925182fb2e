/* The updater's events as the command line and the /update panel show them. */
#pragma once

#include "api/ui.h"
#include "base/args.h"

extern const struct flag update_flags[];

int update_command(const struct args *args);
json *update_panel(const struct ui_scope *scope, const char *arguments, struct error *err);
