#include <sys/utsname.h>

#include "api/client.h"
#include "base/console.h"
#include "extension.h"

static int show_with_warnings(const char *path)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *warnings = api_wait(client, &err, NULL, "GET /%s/warnings", path);
    json *value = warnings ? api_wait(client, &err, NULL, "GET /%s", path) : NULL;
    int status = value ? 0 : console_fail(&err);

    JSON_EACH (warning, warnings)
        console_warn("%s", json_str_or(warning, NULL, ""));
    if (value)
        console_json(value);
    json_free(value);
    json_free(warnings);
    api_client_free(client);
    return status;
}

static int show_config(const struct args *args)
{
    (void)args;
    return show_with_warnings("config");
}

static int show_skills(const struct args *args)
{
    (void)args;
    return show_with_warnings("skill");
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

static int show_agent(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *agents = api_wait(client, &err, NULL, "GET /agent"), *found = NULL;
    int status = agents ? 0 : console_fail(&err);

    JSON_EACH (agent, agents)
        found = json_is(agent, "name", args->words.at[0]) ? agent : found;
    if (found)
        console_json(found);
    else if (agents)
        status = console_error("there is no agent \"%s\"; `%s agent list` names them",
                               args->words.at[0], identity()->name);
    json_free(agents);
    api_client_free(client);
    return status;
}

static int show_info(const struct args *args)
{
    const char *terminal = env_get("TERM_PROGRAM") ? env_get("TERM_PROGRAM") : env_get("TERM");
    struct utsname system = {0};

    (void)args;
    uname(&system);
    console_printf("%s version: %s\nos: %s %s %s\nterminal: %s\nextensions:", identity()->name,
                   identity()->version, system.sysname, system.release, system.machine,
                   terminal ? terminal : "unknown");
    for (const struct extension *const *each = extensions(); *each; each++)
        console_printf(" %s", (*each)->name);
    console_printf("%s\n", *extensions() ? "" : " none");
    return 0;
}

static int ask_server(const char *question, const char *path, const char *query)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *answer =
        api_wait(client, &err, NULL, "GET /lsp/%s?path=%s&query=%s", question, path, query);
    int status = answer ? 0 : console_fail(&err);

    if (answer)
        console_json(answer);
    json_free(answer);
    api_client_free(client);
    return status;
}

static int show_diagnostics(const struct args *args)
{
    return ask_server("diagnostics", args->words.at[0], "");
}

static int show_symbols(const struct args *args)
{
    return ask_server("symbols", args->words.at[1], args->words.at[0]);
}

static int show_document_symbols(const struct args *args)
{
    return ask_server("document-symbols", args->words.at[0], "");
}

static const struct command lsp_subcommands[] = {
    {"diagnostics", NULL, "FILE", "Print a file's diagnostics", NULL, show_diagnostics, NULL, 1, 1},
    {"symbols", NULL, "QUERY FILE", "Search the symbols known to a file's server", NULL,
     show_symbols, NULL, 2, 2},
    {"document-symbols", NULL, "FILE", "Print a file's symbols", NULL, show_document_symbols, NULL,
     1, 1},
    {0},
};

static const struct command subcommands[] = {
    {.name = "lsp", .summary = "Ask a language server", .subcommands = lsp_subcommands},
    {.name = "agent",
     .usage = "NAME",
     .summary = "Print an agent with its permission rules",
     .run = show_agent,
     .min_words = 1,
     .max_words = 1},
    {.name = "info", .summary = "Print the version, system and terminal", .run = show_info},
    {.name = "config",
     .summary = "Print the merged config, with secrets masked",
     .run = show_config},
    {.name = "paths", .summary = "Print where the program keeps its files", .run = show_paths},
    {.name = "skill", .summary = "Print the skills, and why any was skipped", .run = show_skills},
    {0},
};

const struct command command_debug = {
    .name = "debug",
    .summary = "Show what the program sees",
    .subcommands = subcommands,
};
