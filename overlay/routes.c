#include "overlay.h"
#include "prompt_routes.h"
#include "pruning.h"

const struct api_route overlay_routes[] = {
    {"GET", "/opencodez/prompts", route_list_prompts, "List the prompt library", ROUTE_GLOBAL},
    {"GET", "/opencodez/prompts/{kind}/{id}", route_read_prompt, "Read one prompt", ROUTE_GLOBAL},
    {"POST", "/opencodez/prompts/check", route_check_selection,
     "Check a System and Tone, or a template, and give the metadata for it", ROUTE_GLOBAL},
    {"POST", "/opencodez/draft/prompts", route_draft_selection,
     "The System and Tone that a new session would get"},
    {"GET", "/opencodez/session/{sessionID}/prompts", route_session_selection,
     "The System and Tone of a session's next request"},
    {"PATCH", "/opencodez/session/{sessionID}/prompts", route_select,
     "Choose a session's System and Tone, or apply a template"},
    {"GET", "/opencodez/draft/pruning", route_get_pruning,
     "The pruning that a new session would get"},
    {"GET", "/opencodez/session/{sessionID}/pruning", route_get_pruning, "A session's pruning"},
    {"PATCH", "/opencodez/session/{sessionID}/pruning", route_set_pruning,
     "Change a session's pruning"},
    {0},
};
