/* The repositories below a folder that is not in one. Both searches are small enough for the loop:
 * they enter no repository, hidden folder or link, and stop at a count and a time. */
#pragma once

#include "base/strv.h"
#include "project/project.h"

/* Whether a glance finds more than one. */
bool repos_are_several(const struct project *project);
/* Adds their sorted paths from the project's directory. False if a limit cut the search short. */
bool repos_list(struct strv *out, const struct project *project);
