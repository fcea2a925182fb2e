#include <unistd.h>

#include "api/client.h"
#include "base/args.h"
#include "base/console.h"
#include "base/identity.h"
#include "base/text.h"
#include "cli/login.h"

enum { NAMES_SHOWN = 11 };

static int list(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *credentials = api_wait(client, &err, NULL, "GET /auth"), *rows;

    (void)args;
    api_client_free(client);
    if (!credentials)
        return console_fail(&err);
    rows = json_array();
    JSON_EACH (entry, json_get(credentials, "stored"))
        json_append(rows, json_build("[s, s, s]", json_str(entry, "id"), json_str(entry, "type"),
                                     json_str(credentials, "path")));
    JSON_EACH (entry, json_get(credentials, "environment"))
        json_append(
            rows, json_build("[s, 'env', s]", json_str(entry, "id"), json_str(entry, "variable")));
    if (json_first(rows))
        console_table(rows);
    else
        console_note("No credentials. `%s auth login` adds one.", identity()->name);
    json_free(rows);
    json_free(credentials);
    return 0;
}

/* The provider given on the command line, else the one that the user picks after seeing `choices`.
 * Reports why there is none. */
static char *choose(const struct args *args, const struct strv *choices)
{
    const char *given = args->words.len ? args->words.at[0] : json_str(args->flags, "provider");

    if (given)
        return xstrdup(given);
    if (!isatty(STDIN_FILENO)) {
        console_error("name the provider; `%s auth --help` shows how", identity()->name);
        return NULL;
    }
    for (size_t i = 0; i < MIN_OF(choices->len, (size_t)NAMES_SHOWN); i++)
        console_say("%3zu  %s", i + 1, choices->at[i]);
    char *answer = console_ask("Provider (a number, or any provider's id):", false);
    int64_t number;

    if (answer && str_to_int(answer, &number) && number >= 1 && (size_t)number <= choices->len)
        str_set(&answer, choices->at[number - 1]);
    if (!str_blank(answer))
        return answer;
    free(answer);
    console_error("no provider was chosen");
    return NULL;
}

/* A key for an unknown id is still stored, since a config or the catalog may come to define it. */
static void warn_if_unknown(const char *id, const struct strv *known)
{
    struct strv near = {0};

    if (!known->len || strv_has(known, id))
        return;
    text_nearest(&near, id, known, 1);
    if (near.len)
        console_warn("no provider \"%s\" is known; did you mean %s?", id, near.at[0]);
    else
        console_warn("\"%s\" is not built in, configured or in the catalog so far", id);
    strv_release(&near);
}

static int login(const struct args *args)
{
    if (args->words.len && str_holds(args->words.at[0], "://"))
        return console_error(
            "logging in to an address is not supported; run `%s auth login PROVIDER`",
            identity()->name);
    struct api_client *client = api_client_local(NULL);
    /* A broken config must not stand in the way, so a failure here only costs the suggestions. */
    json *methods = api_wait(client, NULL, NULL, "GET /provider/auth");
    struct strv known = {0};

    JSON_EACH (provider, methods)
        strv_add(&known, json_key(provider));
    char *id = choose(args, &known);

    if (id)
        warn_if_unknown(id, &known);
    int status =
        id ? log_in(client, id, json_get(methods, id), json_str(args->flags, "method")) : 1;

    free(id);
    strv_release(&known);
    json_free(methods);
    api_client_free(client);
    return status;
}

static int remove_key(struct api_client *client, const struct args *args, const struct strv *stored)
{
    if (!stored->len)
        return console_error("no credentials are stored");
    char *id = choose(args, stored);
    struct error err = {0};
    json *done = NULL;

    if (!id)
        return 1;
    if (strv_has(stored, id))
        done = api_wait(client, &err, NULL, "DELETE /auth/%s", id);
    else
        error_fill(&err, ERROR_NOT_FOUND, "no credential is stored for %s", id);
    if (done)
        console_say("Removed the credential for %s.", id);
    int status = done ? 0 : console_fail(&err);

    json_free(done);
    free(id);
    return status;
}

static int logout(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *credentials = api_wait(client, &err, NULL, "GET /auth");
    struct strv stored = {0};

    JSON_EACH (entry, json_get(credentials, "stored"))
        strv_add(&stored, json_str_or(entry, "id", ""));
    int status = credentials ? remove_key(client, args, &stored) : console_fail(&err);

    strv_release(&stored);
    json_free(credentials);
    api_client_free(client);
    return status;
}

static const struct flag login_flags[] = {
    {"provider", 'p', "ID", "The provider to log in to"},
    {"method", 'm', "NAME", "How to log in: api, or for openai also browser or headless"},
    {0},
};

static const struct command subcommands[] = {
    {"list", "ls", NULL, "Show which providers have credentials", NULL, list},
    {"login", NULL, "[PROVIDER]", "Log in to a plan, or store an API key typed unseen or piped in",
     login_flags, login, .max_words = 1},
    {"logout", NULL, "[PROVIDER]", "Remove a stored credential", NULL, logout, .max_words = 1},
    {0},
};

const struct command command_providers = {
    .name = "providers",
    .alias = "auth",
    .summary = "Manage providers' credentials",
    .subcommands = subcommands,
};
