#include "api/database.h"
#include "base/args.h"
#include "base/console.h"
#include "base/text.h"

static void print_row(const json *row, bool as_heading)
{
    struct buf line = {0};

    JSON_EACH (cell, row) {
        const char *text = as_heading ? json_key(cell) : json_str(cell, NULL);

        if (!text && json_kind(cell) != JSON_NULL)
            json_write(&line, cell);
        for (; text && *text; text++) {
            const char *escape = *text == '\t' ? "\\t" : *text == '\n' ? "\\n" : NULL;

            buf_add_slice(&line, escape ? slice_of(escape) : (struct slice){text, 1});
        }
        buf_add_char(&line, json_next(cell) ? '\t' : '\n');
    }
    console_write(buf_slice(&line));
    buf_release(&line);
}

static int query(const struct args *args)
{
    const char *format = json_str_or(args->flags, "format", "tsv");
    const char *sql = args->words.len ? args->words.at[0]
                                      : "SELECT name, sql FROM sqlite_master WHERE type = 'table'";
    struct error err = {0};

    if (!str_is(format, "tsv") && !str_is(format, "json"))
        return console_error("the format must be tsv or json, not \"%s\"", format);
    json *rows = api_database_query(sql, &err);

    if (!rows)
        return console_fail(&err);
    if (str_is(format, "json")) {
        console_json(rows);
    } else {
        print_row(json_first(rows), true);
        JSON_EACH (row, rows)
            print_row(row, false);
    }
    json_free(rows);
    return 0;
}

static int show_path(const struct args *args)
{
    char *path = api_database_path();

    (void)args;
    console_printf("%s\n", path);
    free(path);
    return 0;
}

static const struct flag flags[] = {
    {"format", 0, "FORMAT", "tsv (the default) or json"},
    {0},
};

static const struct command subcommands[] = {
    {.name = "path", .summary = "Print where the database is", .run = show_path},
    {0},
};

const struct command command_db = {
    .name = "db",
    .usage = "[SQL]",
    .summary = "Read the session database; with no SQL, list its tables",
    .flags = flags,
    .run = query,
    .subcommands = subcommands,
    .max_words = 1,
};
