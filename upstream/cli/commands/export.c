#include "api/client.h"
#include "base/args.h"
#include "base/console.h"

static char *newest_session(struct api_client *client, struct error *err)
{
    json *sessions = api_wait(client, err, NULL, "GET /session?roots=true&scope=project&limit=1");
    char *id = xstrdup(json_str(json_first(sessions), "id"));

    if (sessions && !id)
        error_fill(err, ERROR_NOT_FOUND, "this project has no session to export");
    json_free(sessions);
    return id;
}

static int run_export(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    char *id = args->words.len ? xstrdup(args->words.at[0]) : newest_session(client, &err);
    json *exported = NULL;

    if (id)
        exported = api_wait(client, &err, NULL, "GET /session/%s/export?format=%s&sanitize=%s", id,
                            json_str_or(args->flags, "format", "json"),
                            json_bool(args->flags, "sanitize", false) ? "true" : "false");
    free(id);
    api_client_free(client);
    if (!exported)
        return console_fail(&err);
    if (json_kind(exported) == JSON_STRING)
        console_write(slice_of(json_str(exported, NULL)));
    else
        console_json(exported);
    json_free(exported);
    return 0;
}

static const struct flag flags[] = {
    {"format", 0, "FORMAT", "Print json, which import reads, or markdown"},
    {"sanitize", 0, NULL, "Leave out all text, paths and tool data"},
    {0},
};

const struct command command_export = {
    .name = "export",
    .usage = "[ID]",
    .summary = "Print a session, by default the newest",
    .flags = flags,
    .run = run_export,
    .max_words = 1,
};
