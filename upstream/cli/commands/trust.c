#include <unistd.h>

#include "api/client.h"
#include "base/args.h"
#include "base/console.h"
#include "base/path.h"
#include "base/text.h"

/* As JSON, so that a line break in a name or a value cannot pass for a line of ours. */
static void print_quoted(const char *before, const json *value, const char *after)
{
    char *text = json_text(value);

    console_printf("%s%s%s", before, text, after);
    free(text);
}

static void print_held(const json *standing)
{
    const char *root = json_str_or(standing, "root", "/"), *file = NULL;

    JSON_EACH (item, json_get(standing, "held")) {
        if (!json_is(item, "file", file)) {
            file = json_str_or(item, "file", "");
            char *name = text_one_line(path_shorten(root, file), 500);
            console_printf("%s\n", name);
            free(name);
        }
        print_quoted("  ", json_get(item, "key"), " ");
        console_printf("%s:\n", json_str_or(item, "reason", ""));
        print_quoted("      ", json_get(item, "value"), "\n");
    }
    console_flush(NULL);
}

static int finish(json *answer, struct error *err, const char *message)
{
    if (!answer)
        return console_fail(err);
    console_say("%s", message);
    json_free(answer);
    return 0;
}

static int decide(struct api_client *client, const json *standing, bool agreed)
{
    struct error err = {0};

    if (!json_first(json_get(standing, "held"))) {
        console_say("Nothing in this project's config needs trust.");
        return 0;
    }
    print_held(standing);
    if (json_bool(standing, "trusted", false) && !agreed) {
        console_say("These settings are trusted.");
        return 0;
    }
    if (!agreed && !isatty(STDIN_FILENO))
        return console_error("these settings are not trusted; to allow them, add --yes");
    if (!agreed && !console_confirm("Trust these settings?")) {
        console_say("They stay skipped.");
        return 1;
    }
    json *consent = json_build("{digest:s}", json_str(standing, "digest"));
    return finish(
        api_wait(client, &err, consent, "POST /trust"), &err,
        "Trusted. If these settings change, they are skipped until you trust them again.");
}

static int review(struct api_client *client, bool agreed)
{
    struct error err = {0};
    json *standing = api_wait(client, &err, NULL, "GET /trust");
    int status = standing ? decide(client, standing, agreed) : console_fail(&err);

    json_free(standing);
    return status;
}

static int list(struct api_client *client)
{
    struct error err = {0};
    json *records = api_wait(client, &err, NULL, "GET /global/trust");

    if (!records)
        return console_fail(&err);
    JSON_EACH (record, records)
        console_printf("%s\n", json_str_or(record, "root", ""));
    json_free(records);
    return 0;
}

static int run(const struct args *args)
{
    if (json_count(args->flags) > 1)
        return console_error("--yes, --lsp, --revoke and --list cannot be combined");
    struct api_client *client = api_client_local(args->words.len ? args->words.at[0] : NULL);
    struct error err = {0};
    int status;

    if (json_get(args->flags, "list"))
        status = list(client);
    else if (json_get(args->flags, "lsp"))
        status = finish(api_wait(client, &err, NULL, "POST /trust/lsp"), &err,
                        "Language servers may now run in this project, and run its code.");
    else if (json_get(args->flags, "revoke"))
        status = finish(api_wait(client, &err, NULL, "DELETE /trust"), &err,
                        "The project is no longer trusted.");
    else
        status = review(client, json_bool(args->flags, "yes", false));
    api_client_free(client);
    return status;
}

static const struct flag flags[] = {
    {"yes", 'y', NULL, "Trust the settings without being asked"},
    {"lsp", 0, NULL, "Let installed language servers run here; they can run the project's code"},
    {"revoke", 0, NULL, "Stop trusting the project"},
    {"list", 0, NULL, "List the projects that have been trusted"},
    {0},
};

const struct command command_trust = {
    .name = "trust",
    .usage = "[FOLDER]",
    .summary = "Review and allow a project's settings that run programs or loosen rules",
    .flags = flags,
    .run = run,
    .max_words = 1,
};
