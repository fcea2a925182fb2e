/* The overlay's subcommands and session flags. They ask the API, since the library that counts is
 * that of the agent, which may be on another machine. */
#include "api/client.h"
#include "base/console.h"
#include "compare.h"
#include "library.h"
#include "overlay.h"
#include "pack.h"
#include "uninstall.h"
#include "update_views.h"

const struct flag overlay_session_flags[] = {
    {"system", 0, "NAME", "System prompt for this session, or none"},
    {"tone", 0, "NAME", "Tone for this session, or none"},
    {"template", 0, "NAME", "Saved pair of System and Tone"},
    {0},
};

int overlay_read_flags(struct api_client *client, const json *flags, json *section,
                       struct error *err)
{
    json *wish = json_build("{system:s, tone:s, template:s}", json_str(flags, "system"),
                            json_str(flags, "tone"), json_str(flags, "template"));

    if (!json_first(wish)) {
        json_free(wish);
        return 0;
    }
    json *changes = api_wait(client, err, wish, "POST /opencodez/prompts/check");
    if (!changes)
        return -1;
    json_merge(section, changes);
    json_free(changes);
    return 0;
}

static json *table_row(const char *kind, const json *entry)
{
    char *size = xasprintf("%lld", (long long)json_int(entry, "size", 0));
    struct buf note = {0};

    if (json_str(entry, "system"))
        buf_printf(&note, "S: %s ", json_str(entry, "system"));
    if (json_str(entry, "tone"))
        buf_printf(&note, "T: %s ", json_str(entry, "tone"));
    buf_add_str(&note, json_str_or(entry, "error", json_str(entry, "path")));
    json *row = json_build("[s, s, s, s, S]", kind, json_str(entry, "id"),
                           json_str(entry, "origin"), size, slice_trim(buf_slice(&note)));
    buf_release(&note);
    free(size);
    return row;
}

static void print_library(const json *library)
{
    json *rows = json_build("[['KIND', 'NAME', 'ORIGIN', 'BYTES', '']]");

    for (enum prompt_kind kind = 0; kind < PROMPT_KINDS; kind++)
        JSON_EACH (entry, json_get(library, library_key(kind)))
            json_append(rows, table_row(library_key(kind), entry));
    console_table(rows);
    json_free(rows);
    console_printf("\nYour own go in:\n  %s/NAME.md\n  %s/NAME.md\n  %s/NAME.jsonc\n"
                   "Defaults by model: \"" OVERLAY_NAME ".responses\" in %s\n",
                   json_str(library, "paths.system"), json_str(library, "paths.tone"),
                   json_str(library, "paths.template"), json_str(library, "paths.config"));
}

static int list_prompts(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *library = api_wait(client, &err, NULL, "GET /opencodez/prompts");

    api_client_free(client);
    if (!library)
        return console_fail(&err);
    if (json_bool(args->flags, "json", false))
        console_json(library);
    else
        print_library(library);
    json_free(library);
    return 0;
}

static const struct flag list_flags[] = {{"json", 0, NULL, "Print JSON"}, {0}};

static const struct command prompt_commands[] = {
    {.name = "list",
     .alias = "ls",
     .summary = "List System prompts, Tones and templates",
     .flags = list_flags,
     .run = list_prompts},
    {.name = "compare",
     .usage = "TEMPLATE...",
     .summary = "Run one task under each template, and tabulate the results",
     .flags = compare_flags,
     .run = compare_command,
     .min_words = 1,
     .max_words = -1},
    {.name = "export",
     .usage = "FILE.zip [NAME...]",
     .summary = "Pack your prompts, or the named ones, to share",
     .flags = pack_export_flags,
     .run = pack_export,
     .min_words = 1,
     .max_words = -1},
    {.name = "import",
     .usage = "FILE.zip",
     .summary = "Add a pack's prompts to your library",
     .flags = pack_import_flags,
     .run = pack_import,
     .min_words = 1,
     .max_words = 1},
    {0},
};

const struct command overlay_commands[] = {
    {.name = "prompt", .summary = "See what the model is sent", .subcommands = prompt_commands},
    {.name = "update",
     .alias = "upgrade",
     .usage = "[VERSION]",
     .summary = "Install the latest release, or the named one",
     .flags = update_flags,
     .run = update_command,
     .max_words = 1},
    {.name = "uninstall",
     .summary = "Remove this program, and keep your data unless asked",
     .flags = uninstall_flags,
     .run = uninstall_command},
    {0},
};
