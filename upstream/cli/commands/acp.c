#include "acp/acp.h"
#include "base/args.h"
#include "base/console.h"
#include "base/text.h"
#include "server/signals.h"

extern const struct command command_providers;

/* An editor logs in by running our own command line, with this flag added, in a terminal. */
static int log_in(const struct args *args)
{
    const struct command *command = command_providers.subcommands;

    while (!str_is(command->name, "login"))
        command++;
    return command->run(args);
}

static int serve(const struct args *args)
{
    struct error err = {0};
    bool stop = false;

    if (json_get(args->flags, "login"))
        return log_in(args);
    if (json_get(args->flags, "port") || json_get(args->flags, "hostname"))
        console_warn("acp opens no port; use `serve` for that");
    signals_watch(&stop);
    int rc = acp_serve(json_str(args->flags, "cwd"), &stop, &err);

    signals_unwatch();
    return rc < 0 ? console_fail(&err) : 0;
}

static const struct flag flags[] = {
    {"cwd", 0, "FOLDER", "The folder whose config applies until a session names its own"},
    {"login", 0, NULL, "Store an API key instead", FLAG_HIDDEN},
    {"port", 0, "N", "Ignored", FLAG_HIDDEN},
    {"hostname", 0, "HOST", "Ignored", FLAG_HIDDEN},
    {0},
};

const struct command command_acp = {
    .name = "acp",
    .summary = "Work for an editor, over the Agent Client Protocol",
    .flags = flags,
    .run = serve,
};
