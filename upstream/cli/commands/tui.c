#include "tui/tui.h"
#include "base/console.h"
#include "cli/resume.h"
#include "server/server.h"

static const struct flag flags[] = {
    MODEL_FLAGS,     RESUME_FLAGS,
    INTERFACE_FLAGS, {"demo", 0, NULL, "Play a scripted model in a scratch project"},
    SERVER_FLAGS,    {0},
};

/* No socket is opened unless one is asked for, as editors do that drive the interface. */
static int run_tui(const struct args *args)
{
    bool serves = json_get(args->flags, "port") || json_get(args->flags, "hostname");
    struct error err = {0};
    struct server *server = serves ? server_start(args, &err) : NULL;

    if (serves && !server)
        return console_fail(&err);
    int status = tui_run(args, NULL, args->words.len ? args->words.at[0] : NULL);

    if (server)
        server_stop(server);
    return status;
}

const struct command command_tui = {
    .name = "tui",
    .usage = "[PROJECT]",
    .summary = "Work in the terminal",
    .flags = flags,
    .run = run_tui,
    .max_words = 1,
    .options = COMMAND_HIDDEN | COMMAND_SESSION_FLAGS,
};
