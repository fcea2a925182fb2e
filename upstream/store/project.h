/* What the sessions say about projects. Loop thread only. */
#pragma once

#include "base/json.h"

/* By project id, the directory of its latest session, for the projects that lack the named value.
 */
json *store_projects_without_value(const char *name, struct error *err);
