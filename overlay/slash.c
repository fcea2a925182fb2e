#include "overlay.h"
#include "prompt_ui.h"
#include "pruning.h"

const struct ui_command overlay_ui_commands[] = {
    {"system", "[NAME]", "Choose this session's System prompt", ui_system},
    {"tone", "[NAME]", "Choose this session's Tone", ui_tone},
    {"template", "[NAME]", "Apply a saved System and Tone", ui_template},
    {"prompts", NULL, "Show where prompts and their defaults live", ui_prompts},
    {"pruning", "[on|off|size N]", "Set how much old output the model is sent", ui_pruning},
    {"new", "[-s SYSTEM] [-o TONE] [-t TEMPLATE]", NULL, ui_new},
    {0},
};
