#include "api/client.h"
#include "base/args.h"
#include "base/console.h"

static const struct flag flags[] = {
    {"days", 0, "N", "Only the last N days"},
    {"project", 0, "ID", "Only that project; \"current\" is this folder's"},
    {"tools", 0, "N", "Show N tools (default 10)"},
    {"models", 0, "[N]", "Show N models (default 10)"},
    {"json", 0, NULL, "Print JSON"},
    {0},
};

/* Takes `text`. */
static json *cell(char *text)
{
    json *value = json_string(text);

    free(text);
    return value;
}

static json *count_cell(const json *value, const char *path)
{
    struct buf text = {0};

    buf_printf(&text, "%.0f", json_num(value, path, 0));
    for (size_t at = text.len; at > 3; at -= 3)
        buf_splice(&text, at - 3, 0, slice_of(","));
    return cell(buf_detach(&text));
}

static json *money_cell(const json *value, const char *path)
{
    double amount = json_num(value, path, 0);

    return cell(xasprintf("%s$%.*f", amount < 0 ? "-" : "", amount > -1 && amount < 1 ? 4 : 2,
                          amount < 0 ? -amount : amount));
}

static json *hit_cell(const json *usage)
{
    return cell(xasprintf("%.0f%%", 100 * json_num(usage, "cacheHit", 0)));
}

/* Takes `rows`; a lone heading is not printed. */
static void print_rows(json *rows, const char *before)
{
    if (json_count(rows) > 1) {
        console_printf("%s", before);
        console_table(rows);
    }
    json_free(rows);
}

static void print_stats(const json *stats, int64_t most_models, int64_t most_tools)
{
    json *models = json_build("[['MODEL', 'STEPS', 'COST', 'INPUT', 'OUTPUT', 'CACHE HITS']]"),
         *tools = json_build("[['TOOL', 'CALLS']]");

    print_rows(json_build("[['Sessions', o], ['Steps', o], ['Cost', o], ['Input tokens', o], "
                          "['Output tokens', o], ['Reasoning tokens', o],"
                          "['Cache read', o], ['Cache write', o], ['Cache hits', o], ['Tokens "
                          "spared by pruning (estimate)', o],"
                          "['Saved by pruning (estimate)', o]]",
                          count_cell(stats, "sessions"), count_cell(stats, "steps"),
                          money_cell(stats, "cost"), count_cell(stats, "tokens.input"),
                          count_cell(stats, "tokens.output"), count_cell(stats, "tokens.reasoning"),
                          count_cell(stats, "tokens.cache.read"),
                          count_cell(stats, "tokens.cache.write"), hit_cell(stats),
                          count_cell(stats, "saved.tokens"), money_cell(stats, "saved.cost")),
               "");
    JSON_EACH (model, json_get(stats, "models"))
        if (most_models-- > 0)
            json_append(models, json_build("[s, o, o, o, o, o]", json_key(model),
                                           count_cell(model, "steps"), money_cell(model, "cost"),
                                           count_cell(model, "tokens.input"),
                                           count_cell(model, "tokens.output"), hit_cell(model)));
    JSON_EACH (tool, json_get(stats, "tools"))
        if (most_tools-- > 0)
            json_append(tools, json_build("[s, o]", json_key(tool), count_cell(tool, NULL)));
    print_rows(models, "\n");
    print_rows(tools, "\n");
}

static int run(const struct args *args)
{
    const char *days = json_str_or(args->flags, "days", "0"),
               *project = json_str(args->flags, "project");
    int64_t models = 10, tools = 10, checked;
    struct error err = {0};

    if (args_int(args, "days", 1, &checked, &err) < 0 ||
        args_int(args, "models", 0, &models, &err) < 0 ||
        args_int(args, "tools", 0, &tools, &err) < 0)
        return console_fail(&err);
    struct api_client *client = api_client_local(NULL);
    json *stats = project
                      ? api_wait(client, &err, NULL, "GET /stats?days=%s&project=%s", days, project)
                      : api_wait(client, &err, NULL, "GET /stats?days=%s", days);

    api_client_free(client);
    if (!stats)
        return console_fail(&err);
    if (json_get(args->flags, "json"))
        console_json(stats);
    else
        print_stats(stats, models, tools);
    json_free(stats);
    return 0;
}

const struct command command_stats = {
    .name = "stats",
    .summary = "Show tokens, cost and what pruning saved",
    .flags = flags,
    .run = run,
};
