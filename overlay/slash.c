#include "overlay.h"
#include "prompt_ui.h"
#include "pruning.h"
#include "update_views.h"

const struct ui_command overlay_ui_commands[] = {
    {"system", "[NAME]", "Choose this session's System prompt", ui_system},
    {"tone", "[NAME]", "Choose this session's Tone", ui_tone},
    {"template", "[NAME]", "Apply a saved System and Tone", ui_template},
    {"prompts", NULL, "Show where prompts and their defaults live", ui_prompts},
    {"pruning", "[on|off|size N]", "Set how much old output the model is sent", ui_pruning},
    {"update", "[VERSION]", "Check for a new release and install it", update_panel},
    {"new", "[-s SYSTEM] [-o TONE] [-t TEMPLATE]", NULL, ui_new},
    {0},
};
