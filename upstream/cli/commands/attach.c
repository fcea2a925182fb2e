#include "cli/resume.h"
#include "tui/tui.h"

static const struct flag flags[] = {
    MODEL_FLAGS,     RESUME_FLAGS,
    INTERFACE_FLAGS, {"dir", 0, "PATH", "Work in that folder of the server"},
    LOGIN_FLAGS,     {0},
};

static int attach(const struct args *args)
{
    return tui_run(args, args->words.at[0], json_str(args->flags, "dir"));
}

const struct command command_attach = {
    .name = "attach",
    .usage = "URL",
    .summary = "Open the terminal interface on a running server",
    .flags = flags,
    .run = attach,
    .min_words = 1,
    .max_words = 1,
    .options = COMMAND_SESSION_FLAGS,
};
