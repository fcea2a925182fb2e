#include <time.h>

#include "api/client.h"
#include "base/args.h"
#include "base/console.h"
#include "base/text.h"

enum { TITLE_CHARS = 60, SNIPPET_CHARS = 100, DEFAULT_HITS = 50 };

static json *local_time(int64_t ms)
{
    time_t seconds = ms / 1000;
    struct tm fields;
    char text[32] = "";

    if (localtime_r(&seconds, &fields))
        strftime(text, sizeof(text), "%Y-%m-%d %H:%M", &fields);
    return json_string(text);
}

static json *cell(const json *value, const char *path, size_t max_chars)
{
    char *line = text_one_line(json_str_or(value, path, ""), max_chars);
    json *text = json_string(line);

    free(line);
    return text;
}

static int read_list_flags(const struct args *args, bool *as_json, int64_t *limit,
                           struct error *err)
{
    const char *format = json_str_or(args->flags, "format", "table");

    *as_json = str_is(format, "json");
    if (!*as_json && !str_is(format, "table"))
        return error_set(err, "--format must be table or json, not \"%s\"", format);
    return args_int(args, "max-count", 1, limit, err);
}

static json *list_row(const json *info, bool as_json)
{
    if (!as_json)
        return json_build("[s, o, o]", json_str(info, "id"), cell(info, "title", TITLE_CHARS),
                          local_time(json_int(info, "time.updated", 0)));
    return json_build("{id:s, title:s, updated:I, created:I, projectId:s, directory:s}",
                      json_str(info, "id"), json_str(info, "title"),
                      json_int(info, "time.updated", 0), json_int(info, "time.created", 0),
                      json_str(info, "projectID"), json_str(info, "directory"));
}

static int list_sessions(const struct args *args)
{
    struct error err = {0};
    int64_t limit = INT32_MAX;
    bool as_json;

    if (read_list_flags(args, &as_json, &limit, &err) < 0)
        return console_fail(&err);
    struct api_client *client = api_client_local(NULL);
    char *most = xasprintf("%lld", (long long)limit);
    json *sessions =
        api_wait(client, &err, NULL, "GET /session?roots=true&scope=project&limit=%s", most);
    free(most);
    api_client_free(client);
    if (!sessions)
        return console_fail(&err);

    json *rows = json_build(as_json ? "[]" : "[['Session ID', 'Title', 'Updated']]");
    JSON_EACH (info, sessions)
        json_append(rows, list_row(info, as_json));
    if (as_json)
        console_json(rows);
    else if (json_first(sessions))
        console_table(rows);
    else
        console_note("This project has no sessions.");
    json_free(rows);
    json_free(sessions);
    return 0;
}

static int delete_sessions(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    int status = 0;

    for (size_t i = 0; i < args->words.len; i++) {
        struct error err = {0};
        json *done = api_wait(client, &err, NULL, "DELETE /session/%s", args->words.at[i]);

        if (done)
            console_printf("Session %s deleted\n", args->words.at[i]);
        else
            status = console_fail(&err);
        json_free(done);
    }
    api_client_free(client);
    return status;
}

static void print_hits(const json *hits)
{
    json *rows = json_build("[['Session ID', 'When', 'From', 'Text']]");

    JSON_EACH (hit, hits)
        json_append(rows,
                    json_build("[s, o, s, o]", json_str(hit, "sessionID"),
                               local_time(json_int(hit, "time", 0)), json_str_or(hit, "role", ""),
                               cell(hit, "snippet", SNIPPET_CHARS)));
    console_table(rows);
    json_free(rows);
}

static int search_sessions(const struct args *args)
{
    bool as_json, everywhere = json_bool(args->flags, "all", false);
    struct error err = {0};
    int64_t limit = DEFAULT_HITS;

    if (read_list_flags(args, &as_json, &limit, &err) < 0)
        return console_fail(&err);
    struct api_client *client = api_client_local(NULL);
    char *text = strv_join(&args->words, " "), *most = xasprintf("%lld", (long long)limit);
    json *hits = api_wait(client, &err, NULL, "GET /session/search?query=%s&limit=%s&all=%s", text,
                          most, everywhere ? "true" : "false");
    free(text);
    free(most);
    api_client_free(client);
    if (!hits)
        return console_fail(&err);

    if (as_json)
        console_json(hits);
    else if (json_first(hits))
        print_hits(hits);
    else
        console_note(everywhere ? "No message matches."
                                : "No message in this project matches; --all searches the others.");
    json_free(hits);
    return 0;
}

static const struct flag list_flags[] = {
    {"max-count", 'n', "N", "Show only the newest N"},
    {"format", 0, "FORMAT", "Print a table or json"},
    {0},
};

static const struct flag search_flags[] = {
    {"all", 'a', NULL, "Search every project"},
    {"max-count", 'n', "N", "Show only the newest N (50)"},
    {"format", 0, "FORMAT", "Print a table or json"},
    {0},
};

static const struct command subcommands[] = {
    {.name = "list",
     .alias = "ls",
     .summary = "List this project's sessions, newest first",
     .flags = list_flags,
     .run = list_sessions},
    {.name = "search",
     .usage = "TEXT...",
     .summary = "Find the messages that hold all of these words",
     .flags = search_flags,
     .run = search_sessions,
     .min_words = 1,
     .max_words = -1},
    {.name = "delete",
     .usage = "ID...",
     .summary = "Delete sessions and those of their subagents",
     .run = delete_sessions,
     .min_words = 1,
     .max_words = -1},
    {0},
};

const struct command command_session = {
    .name = "session",
    .summary = "List, search and delete sessions",
    .subcommands = subcommands,
};
