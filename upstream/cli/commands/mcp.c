#include <inttypes.h>

#include "api/client.h"
#include "base/args.h"
#include "base/browser.h"
#include "base/console.h"
#include "base/identity.h"
#include "base/net.h"
#include "base/text.h"
#include "cli/resume.h"

typedef int (*action_fn)(struct api_client *client, const struct args *args, struct error *err);

static int with_client(const struct args *args, action_fn action)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    int status = action(client, args, &err);

    api_client_free(client);
    return status < 0 ? console_fail(&err) : status;
}

/* Takes an answer that says nothing more than that it came. */
static int succeeded(json *answer)
{
    int rc = answer ? 0 : -1;

    json_free(answer);
    return rc;
}

static int list_servers(struct api_client *client, const struct args *args, struct error *err)
{
    json *report = api_wait(client, err, NULL, "GET /mcp?details=true");

    if (!report)
        return -1;
    json *rows = json_array();

    resume_show_warnings(client);
    JSON_EACH (row, report)
        json_append(rows, json_build("[s, s, s, s]", json_key(row), json_str(row, "status"),
                                     json_str_or(row, "address", ""), json_str(row, "summary")));
    if (json_get(args->flags, "json"))
        console_json(report);
    else if (json_first(rows))
        console_table(rows);
    else
        console_note("No MCP servers. `%s mcp add` adds one.", identity()->name);
    json_free(rows);
    json_free(report);
    return 0;
}

static int add_pairs(json *config, const char *key, const json *pairs, struct error *err)
{
    JSON_EACH (pair, pairs) {
        const char *text = json_str(pair, NULL);
        size_t len = strcspn(text, "=:");

        if (!len || !text[len])
            return error_set(err, "--env and --header need KEY=VALUE");
        char *name = xstrndup(text, len);

        json_set(json_ensure(config, key), name, json_slice(slice_trim(slice_of(text + len + 1))));
        free(name);
    }
    return 0;
}

static json *new_server(const struct args *args, struct error *err)
{
    const char *url = json_str(args->flags, "url");
    json *config =
        url ? json_build("{type:'remote', url:s}", url) : json_build("{type:'local', command:[]}");

    for (size_t i = 1; !url && i < args->words.len; i++)
        json_append(json_get(config, "command"), json_string(args->words.at[i]));
    if (url ? args->words.len > 1 : args->words.len < 2)
        error_fill(err, ERROR_INVALID, "give either --url, or a command after --");
    else if (json_get(args->flags, url ? "env" : "header"))
        error_fill(err, ERROR_INVALID, "--env is for a command, and --header for a --url");
    else if (url && !url_same_origin(url, url) && !strchr(url, '{'))
        error_fill(err, ERROR_INVALID, "--url must be an http or https address");
    else if (add_pairs(config, url ? "headers" : "environment",
                       json_get(args->flags, url ? "header" : "env"), err) == 0)
        return config;
    json_free(config);
    return NULL;
}

static int add_server(struct api_client *client, const struct args *args, struct error *err)
{
    const char *name = args->words.at[0], *scope = json_get(args->flags, "project") ? "" : "global";
    json *config = new_server(args, err);
    json *before = !config  ? NULL
                   : *scope ? api_wait(client, err, NULL, "GET /global/config")
                            : api_wait(client, err, NULL, "GET /config");
    bool exists = json_get(json_get(before, "mcp"), name);

    if (succeeded(before) < 0 || exists) {
        json_free(config);
        return exists ? error_set(err,
                                  "there is an MCP server \"%s\" already; change it in the config",
                                  name)
                      : -1;
    }
    json *patch = json_build("{mcp:{}}");

    json_set(json_get(patch, "mcp"), name, config);
    if (succeeded(*scope ? api_wait(client, err, patch, "PATCH /global/config")
                         : api_wait(client, err, patch, "PATCH /config")) < 0)
        return -1;
    console_say("Added %s to the %s config. `%s mcp debug %s` tries it.", name,
                *scope ? scope : "project's", identity()->name, name);
    return 0;
}

/* The server that the command line names, else the only one of which `fact` is true. */
static char *choose(struct api_client *client, const struct args *args, const char *fact,
                    struct error *err)
{
    if (args->words.len)
        return xstrdup(args->words.at[0]);
    json *report = api_wait(client, err, NULL, "GET /mcp?details=true&wait=false");
    struct strv names = {0};

    JSON_EACH (row, report)
        if (json_bool(row, fact, false))
            strv_add(&names, json_key(row));
    char *chosen = strv_join(&names, ", ");

    if (report && names.len != 1)
        error_fill(err, ERROR_INVALID, "%s%s",
                   names.len ? "name one of these servers: " : "no MCP server has a login", chosen);
    if (names.len != 1)
        str_set(&chosen, NULL);
    strv_release(&names);
    json_free(report);
    return chosen;
}

static json *await_login(struct api_client *client, const char *name, const char *url, bool pastes,
                         struct error *err)
{
    console_say("Log in to %s at:\n\n%s\n", name, url);
    if (!pastes) {
        if (browser_open(url, NULL) < 0)
            console_note("If the browser is on another machine, run this again with --paste.");
        return api_wait(client, err, NULL, "GET /mcp/%s/auth", name);
    }
    char *code = console_ask("The address that the browser ended at:", false);
    json *result =
        api_wait(client, err, json_build("{code:s}", code), "POST /mcp/%s/auth/callback", name);

    free(code);
    return result;
}

static int log_in(struct api_client *client, const struct args *args, struct error *err)
{
    char *name = choose(client, args, "oauth", err);
    json *start = name ? api_wait(client, err, NULL, "POST /mcp/%s/auth", name) : NULL;
    json *result = start ? await_login(client, name, json_str(start, "authorizationUrl"),
                                       json_get(args->flags, "paste"), err)
                         : NULL;
    int rc = json_is(result, "status", "connected") ? 0 : -1;

    if (rc == 0)
        console_say("Logged in to %s.", name);
    else if (result)
        error_fill(err, ERROR_FAILED, "cannot log in to %s: %s", name,
                   json_str_or(result, "error", "it does not accept its own token"));
    json_free(result);
    json_free(start);
    free(name);
    return rc;
}

static int list_logins(struct api_client *client, const struct args *args, struct error *err)
{
    json *report = api_wait(client, err, NULL, "GET /mcp?details=true&wait=false"),
         *rows = json_array();

    (void)args;
    JSON_EACH (row, report)
        if (json_bool(row, "oauth", false))
            json_append(rows, json_build("[s, s]", json_key(row),
                                         json_bool(row, "loggedIn", false) ? "logged in"
                                                                           : "not logged in"));
    console_table(rows);
    json_free(rows);
    return succeeded(report);
}

static int log_out(struct api_client *client, const struct args *args, struct error *err)
{
    char *name = choose(client, args, "loggedIn", err);
    int rc = name ? succeeded(api_wait(client, err, NULL, "DELETE /mcp/%s/auth", name)) : -1;

    if (rc == 0)
        console_say("Logged out of %s.", name);
    free(name);
    return rc;
}

static void show_details(const json *row)
{
    console_printf("%s: %s\n%s\nAddress: %s\n", json_key(row), json_str(row, "status"),
                   json_str(row, "summary"), json_str_or(row, "address", ""));
    if (json_get(row, "protocol"))
        console_printf("Server: %s %s, MCP %s\n", json_str_or(row, "info.name", "?"),
                       json_str_or(row, "info.version", "?"), json_str(row, "protocol"));
    if (json_bool(row, "oauth", false))
        console_printf("Login: %s\n", json_bool(row, "loggedIn", false) ? "stored" : "none");
    JSON_EACH (tool, json_get(row, "tools"))
        console_printf("Tool: %s (%" PRId64 " tokens)\n", json_str(tool, "name"),
                       json_int(tool, "tokens", 0));
    JSON_EACH (prompt, json_get(row, "prompts"))
        console_printf("Prompt: %s\n", json_str(prompt, NULL));
}

static int debug_server(struct api_client *client, const struct args *args, struct error *err)
{
    const char *name = args->words.at[0];

    resume_show_warnings(client);
    if (succeeded(api_wait(client, err, NULL, "POST /mcp/%s/connect", name)) < 0)
        return -1;
    json *report = api_wait(client, err, NULL, "GET /mcp?details=true&wait=false");
    const json *row = json_get(report, name);
    int status = !report ? -1 : json_is(row, "status", "connected") ? 0 : 1;

    if (row)
        show_details(row);
    json_free(report);
    return status;
}

static int list(const struct args *args)
{
    return with_client(args, list_servers);
}

static int add(const struct args *args)
{
    return with_client(args, add_server);
}

static int auth(const struct args *args)
{
    return with_client(args, log_in);
}

static int auth_list(const struct args *args)
{
    return with_client(args, list_logins);
}

static int logout(const struct args *args)
{
    return with_client(args, log_out);
}

static int debug(const struct args *args)
{
    return with_client(args, debug_server);
}

static const struct flag list_flags[] = {{"json", 0, NULL, "Print all the details as JSON"}, {0}};

static const struct flag add_flags[] = {
    {"url", 0, "URL", "The address of a remote server"},
    {"header", 0, "KEY=VALUE", "A header for a remote server", FLAG_REPEATS},
    {"env", 0, "KEY=VALUE", "A variable for a local server", FLAG_REPEATS},
    {"project", 0, NULL, "Add it to the project's config, not the global one"},
    {0},
};

static const struct flag auth_flags[] = {
    {"paste", 0, NULL, "For a browser on another machine: ask for the address it ends at"}, {0}};

static const struct command auth_commands[] = {
    {"list", "ls", NULL, "Show which servers have a login", NULL, auth_list}, {0}};

static const struct command subcommands[] = {
    {"list", "ls", NULL, "Connect to each server, and show its state and cost", list_flags, list},
    {"add", NULL, "NAME [-- COMMAND...]", "Add a server to the config", add_flags, add,
     .min_words = 1, .max_words = -1},
    {"auth", NULL, "[NAME]", "Log in to a server", auth_flags, auth, auth_commands, .max_words = 1},
    {"logout", NULL, "[NAME]", "Forget a server's login", NULL, logout, .max_words = 1},
    {"debug", NULL, "NAME", "Connect to one server, and show what it offers", NULL, debug,
     .min_words = 1, .max_words = 1},
    {0},
};

const struct command command_mcp = {
    .name = "mcp",
    .summary = "Manage MCP servers",
    .subcommands = subcommands,
};
