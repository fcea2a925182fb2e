/* Bounded discovery: a project is never wider than what the user chose, and every walk ends. */
#pragma once

#include "extension.h"

void discovery_choose_project(struct project_choice *choice);
