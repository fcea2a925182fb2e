#include "api/client.h"
#include "base/args.h"
#include "base/console.h"
#include "base/text.h"

enum { NAMES_SHOWN = 10 };

static size_t count_state(const json *items, const char *state)
{
    size_t count = 0;

    JSON_EACH (item, items)
        count += json_is(item, "state", state);
    return count;
}

static void print_state(const json *items, const char *state, size_t most)
{
    size_t seen = 0;

    JSON_EACH (item, items) {
        const char *reason = json_str(item, "reason");

        if (json_is(item, "state", state) && seen++ < most)
            console_printf("  %-8s %s%s%s\n", state, json_str(item, "name"), reason ? ": " : "",
                           reason ? reason : "");
    }
    if (most && seen > most)
        console_printf("  and %zu more\n", seen - most);
}

static void print_group(const json *items)
{
    console_printf("\n%s: %zu new, %zu already here\n", json_key(items), count_state(items, "new"),
                   count_state(items, "present"));
    print_state(items, "new", str_is(json_key(items), "sessions") ? 0 : NAMES_SHOWN);
    print_state(items, "skipped", SIZE_MAX);
    print_state(items, "failed", SIZE_MAX);
}

/* Removes the groups that the command line does not name, if it names any. */
static int narrow(json *groups, const struct strv *names, struct error *err)
{
    for (size_t i = 0; i < names->len; i++)
        if (!json_get(groups, names->at[i]))
            return error_set(
                err, "\"%s\" is none of config, agents, commands, skills, keys and sessions",
                names->at[i]);
    for (json *items = json_first(groups), *next; items; items = next) {
        next = json_next(items);
        if (!json_first(items) || (names->len && !strv_has(names, json_key(items))))
            json_free(json_detach(groups, items));
    }
    return 0;
}

static json *confirmed_groups(const json *groups, bool all)
{
    json *wanted = json_array();

    JSON_EACH (items, groups) {
        char *question = xasprintf("Copy %s?", json_key(items));

        if (count_state(items, "new") && (all || console_confirm(question)))
            json_append(wanted, json_string(json_key(items)));
        free(question);
    }
    return wanted;
}

static int copy(struct api_client *client, const json *wanted)
{
    struct error err = {0};
    json *report = api_wait(client, &err, json_build("{groups:c}", wanted), "POST /migrate");
    int status = 0;

    if (!report)
        return console_fail(&err);
    JSON_EACH (name, wanted) {
        const json *items = json_get(json_get(report, "groups"), json_str(name, NULL));

        console_printf("%s: %zu copied\n", json_key(items), count_state(items, "copied"));
        print_state(items, "failed", SIZE_MAX);
        status |= count_state(items, "failed") > 0;
    }
    json_free(report);
    return status;
}

static int offer(struct api_client *client, const json *survey, const struct args *args)
{
    const json *groups = json_get(survey, "groups");
    int status = 0;

    console_printf("%s in %s and %s\n", json_first(groups) ? "Found" : "Nothing to copy",
                   json_str(survey, "from.config"), json_str(survey, "from.data"));
    JSON_EACH (items, groups) {
        print_group(items);
        status |= count_state(items, "failed") > 0;
    }
    if (!json_first(groups) || json_bool(args->flags, "dry-run", false))
        return status;
    console_printf("\n");
    console_flush(NULL);
    json *wanted = confirmed_groups(groups, json_bool(args->flags, "yes", false));
    if (json_first(wanted))
        status |= copy(client, wanted);
    else
        console_printf("Nothing was copied.\n");
    json_free(wanted);
    return status;
}

static int run_migrate(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *survey = api_wait(client, &err, NULL, "GET /migrate");
    int status = survey && narrow(json_get(survey, "groups"), &args->words, &err) == 0
                     ? offer(client, survey, args)
                     : console_fail(&err);

    json_free(survey);
    api_client_free(client);
    return status;
}

static const struct flag flags[] = {
    {"yes", 'y', NULL, "Copy without asking"},
    {"dry-run", 0, NULL, "Only show what would be copied"},
    {0},
};

const struct command command_migrate = {
    .name = "migrate",
    .usage = "[config|agents|commands|skills|keys|sessions]...",
    .summary = "Copy settings, keys and sessions from OpenCode",
    .flags = flags,
    .run = run_migrate,
    .max_words = -1,
};
