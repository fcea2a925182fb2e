#include "discovery.h"

#include "base/path.h"
#include "base/text.h"

enum { WALK_MAX_ENTRIES = 500000, WALK_MAX_MS = 10000 };

void discovery_choose_project(struct project_choice *choice)
{
    if (str_is(choice->directory, "/")) {
        free(choice->directory);
        choice->directory = path_real(path_home());
    }
    if (str_is(choice->root, "/")) {
        str_set(&choice->root, choice->directory);
        choice->is_git = false;
    }
    if (!env_is_off(env_get("OPENCODE_DISABLE_FFF"))) {
        choice->walk_max_entries = WALK_MAX_ENTRIES;
        choice->walk_max_ms = WALK_MAX_MS;
    }
}
