#include "api/client.h"
#include "base/args.h"
#include "base/console.h"

static int show_config(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *warnings = api_wait(client, &err, NULL, "GET /config/warnings");
    json *config = warnings ? api_wait(client, &err, NULL, "GET /config") : NULL;
    int status = config ? 0 : console_fail(&err);

    (void)args;
    JSON_EACH (warning, warnings)
        console_warn("%s", json_str_or(warning, NULL, ""));
    if (config)
        console_json(config);
    json_free(config);
    json_free(warnings);
    api_client_free(client);
    return status;
}

static int show_paths(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *paths = api_wait(client, &err, NULL, "GET /global/paths");
    int status = paths ? 0 : console_fail(&err);

    (void)args;
    JSON_EACH (path, paths)
        console_printf("%-10s %s\n", json_key(path), json_str_or(path, NULL, ""));
    json_free(paths);
    api_client_free(client);
    return status;
}

static const struct command subcommands[] = {
    {.name = "config",
     .summary = "Print the merged config, with secrets masked",
     .run = show_config},
    {.name = "paths", .summary = "Print where the program keeps its files", .run = show_paths},
    {0},
};

const struct command command_debug = {
    .name = "debug",
    .summary = "Show what the program sees",
    .subcommands = subcommands,
};
