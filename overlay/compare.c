/* Each run is a child `run`, so it behaves just as that command does, and a signal can end it while
 * we stay to clean up. */
#include "compare.h"

#include <event2/event.h>
#include <signal.h>

#include "api/client.h"
#include "api/worktree.h"
#include "base/console.h"
#include "base/installed.h"
#include "base/loop.h"
#include "base/process.h"
#include "base/text.h"

enum { CHECK_MS = 10 * 60 * 1000, TAIL_BYTES = 2000 };

const struct flag compare_flags[] = {
    {"task", 0, "TEXT", "What the agent is asked to do"},
    {"check", 0, "COMMAND", "A shell command that succeeds if the task was done"},
    {"runs", 'n', "N", "Runs for each template; by default 1"},
    {"model", 'm', "PROVIDER/MODEL", "The model to use"},
    {"max-cost", 0, "USD", "End a run once it has cost this much"},
    {"auto", 0, NULL, "Allow whatever would ask; denials still hold"},
    {"json", 0, NULL, "Print JSON, with every run"},
    {0},
};

/* A work tree shares these with the user's checkout. */
static const char *const shared_git[] = {
    "branch", "checkout", "switch", "stash",      "tag",          "worktree",
    "config", "remote",   "push",   "update-ref", "symbolic-ref",
};
static const char *const figures[] = {"steps", "tokens", "cost", "files", "additions", "deletions"};
static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

static struct {
    struct process *child;
    struct buf tail; /* of its output */
    int code, signal;
} now;

static void stop_child(void *arg)
{
    (void)arg;
    if (now.child)
        process_stop(now.child);
}

static void on_signal(evutil_socket_t number, short what, void *arg)
{
    (void)what;
    now.signal = number;
    stop_child(arg);
}

static void on_output(void *arg, struct slice bytes)
{
    (void)arg;
    buf_add_slice(&now.tail, bytes);
    if (now.tail.len > TAIL_BYTES)
        buf_splice(&now.tail, 0, now.tail.len - TAIL_BYTES, slice_of(""));
}

static void on_end(void *arg, int code, int signal)
{
    (void)arg;
    now.code = signal ? 128 + signal : code;
    now.child = NULL;
}

/* Gives the exit status, or -1. */
static int execute(const struct process_spec *spec, int limit_ms, struct error *err)
{
    static const struct process_events events = {on_output, on_end};

    buf_release(&now.tail);
    if (now.signal || !(now.child = process_start(spec, &events, NULL, err)))
        return -1;
    struct timer *limit = timer_new(stop_child, NULL);

    if (limit_ms)
        timer_start(limit, limit_ms);
    while (now.child)
        loop_run_once();
    timer_free(limit);
    return now.signal ? -1 : now.code;
}

static json *open_session(struct api_client *client, const char *template, const char *checkout,
                          struct error *err)
{
    static const char rule[] = "{permission:s, pattern:o, action:'deny'}";
    char *text = xasprintf("%s/*", checkout);
    json *rules = json_build("[o]", json_build(rule, "external_directory", json_string(text)));

    for (size_t i = 0; i < 2 * ARRAY_LEN(shared_git); i++) {
        free(text);
        text = xasprintf(i % 2 ? "git -* %s *" : "git %s *", shared_git[i / 2]);
        json_append(rules, json_build(rule, "bash", json_string(text)));
    }
    free(text);
    text = xasprintf("Compare: %s", template);
    json *body = json_build("{title:s, permission:o}", text, rules);

    free(text);
    return api_wait(client, err, body, "POST /session");
}

static int do_task(const json *flags, const json *run, const char *directory, struct error *err)
{
    static const char *const passed_on[] = {"model", "max-cost", "auto", NULL};
    char *program = installed_path(err);
    struct strv argv = {0};

    if (!program)
        return -1;
    strv_take(&argv, program);
    strv_add(&argv, "run");
    strv_take(&argv, xasprintf("--session=%s", json_str(run, "sessionID")));
    strv_take(&argv, xasprintf("--template=%s", json_str(run, "template")));
    JSON_EACH (flag, flags)
        if (str_among(json_key(flag), passed_on))
            strv_take(&argv, xasprintf("--%s%s%s", json_key(flag), json_str(flag, NULL) ? "=" : "",
                                       json_str_or(flag, NULL, "")));
    strv_add(&argv, "--");
    strv_add(&argv, json_str(flags, "task"));
    int code = execute(&(struct process_spec){(const char *const *)argv.at, directory}, 0, err);

    strv_release(&argv);
    return code;
}

/* Subagents count too. */
static void add_usage(json *run, struct api_client *client, const char *id)
{
    static const char *const kinds[] = {"input", "output", "reasoning", "cache.read",
                                        "cache.write"};
    json *usage = api_wait(client, NULL, NULL, "GET /session/%s/usage", id);
    json *children = api_wait(client, NULL, NULL, "GET /session/%s/children", id);

    json_increase(run, "steps", (double)json_count(json_get(usage, "steps")));
    json_increase(run, "cost", json_num(usage, "total.cost", 0));
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        json_increase(run, "tokens", json_num(json_at(usage, "total.tokens"), kinds[i], 0));
    JSON_EACH (child, children)
        add_usage(run, client, json_str(child, "id"));
    json_free(children);
    json_free(usage);
}

/* The diff is measured before the check, which may leave files of its own. */
static int attempt(json *run, const json *flags, const json *tree, const char *checkout,
                   struct error *err)
{
    const char *directory = json_str(tree, "directory");
    const char *check[] = {"/bin/sh", "-c", json_str(flags, "check"), NULL};
    struct api_client *client = api_client_local(directory);
    json *session = open_session(client, json_str(run, "template"), checkout, err), *size = NULL;

    json_set_str(run, "sessionID", json_str(session, "id"));
    int code = session ? do_task(flags, run, directory, err) : -1;

    if (code >= 0)
        add_usage(run, client, json_str(session, "id"));
    if (code > 0 && !json_num(run, "tokens", 0))
        code = error_set(err, "the model never answered: %.*s",
                         SLICE_ARGS(slice_trim(buf_slice(&now.tail))));
    json_set_bool(run, "finished", code == 0);
    if (code >= 0 && (size = api_worktree_diff_size(tree, err)))
        json_update(run, size);
    code = size ? execute(&(struct process_spec){check, directory}, CHECK_MS, err) : -1;
    json_set_bool(run, "passed", code == 0);
    json_set(run, "checkOutput", json_slice(buf_slice(&now.tail)));
    json_free(size);
    json_free(session);
    api_client_free(client);
    return code < 0 ? -1 : 0;
}

/* All runs start from the commit that the first one did. */
static int add_run(json *report, json *row, const json *flags, struct error *err)
{
    json *tree = api_worktree_create(NULL, json_str_or(report, "commit", "HEAD"), err);

    if (!tree)
        return -1;
    json *run = json_build("{template:s}", json_str(row, "template"));
    int rc = attempt(run, flags, tree, json_str(report, "checkout"), err);

    if (rc == 0) {
        console_note("%s: %s%s", json_str(row, "template"),
                     json_bool(run, "passed", false) ? "passed" : "failed the check",
                     json_bool(run, "finished", false) ? "" : ", after the agent was stopped");
        json_increase(row, "passes", json_bool(run, "passed", false));
        json_append(json_get(row, "runs"), json_copy(run));
    }
    json_set_str(report, "commit", json_str(tree, "commit"));
    if (api_worktree_remove(NULL, tree, err->message ? NULL : err) < 0)
        rc = -1;
    json_free(run);
    json_free(tree);
    return rc;
}

/* Refuses a wrong name before anything is spent. */
static json *plan(const struct args *args, struct error *err)
{
    struct api_client *client = api_client_local(NULL);
    json *paths = api_wait(client, err, NULL, "GET /path");
    json *report = json_build("{checkout:s, templates:[]}", json_str(paths, "worktree"));

    for (size_t i = 0; i < args->words.len && !err->message; i++) {
        json *row = json_build("{template:s}", args->words.at[i]);

        json_free(api_wait(client, err, json_copy(row), "POST /opencodez/prompts/check"));
        json_set_num(row, "passes", 0);
        json_set(row, "runs", json_array());
        json_append(json_get(report, "templates"), row);
    }
    json_free(paths);
    api_client_free(client);
    return report;
}

static json *summarise(json *row)
{
    size_t count = json_count(json_get(row, "runs"));
    json *mean = json_ensure(row, "mean"), *cells = json_build("[s]", json_str(row, "template"));

    JSON_EACH (run, json_get(row, "runs"))
        for (size_t i = 0; i < ARRAY_LEN(figures); i++)
            json_increase(mean, figures[i], json_num(run, figures[i], 0) / (double)count);
    char *text = xasprintf(
        "%.0f/%zu\t%.1f\t%.0f\t$%.4f\t%.1f\t+%.0f -%.0f", json_num(row, "passes", 0), count,
        json_num(mean, "steps", 0), json_num(mean, "tokens", 0), json_num(mean, "cost", 0),
        json_num(mean, "files", 0), json_num(mean, "additions", 0), json_num(mean, "deletions", 0));

    for (struct slice rest = slice_of(count ? text : "0/0"), cell; slice_split(&rest, '\t', &cell);)
        json_append(cells, json_slice(cell));
    free(text);
    return cells;
}

static void print(json *report, bool as_json)
{
    json *rows =
        json_build("[['TEMPLATE', 'PASSES', 'STEPS', 'TOKENS', 'COST', 'FILES', 'LINES']]");

    JSON_EACH (row, json_get(report, "templates"))
        json_append(rows, summarise(row));
    if (as_json) {
        console_json(report);
    } else {
        console_table(rows);
        console_printf("\nMeans for one run, each from commit %.10s.\n",
                       json_str(report, "commit"));
    }
    json_free(rows);
}

int compare_command(const struct args *args)
{
    struct event *signals[ARRAY_LEN(stop_signals)];
    struct error err = {0};
    int64_t runs = 1;

    if (str_blank(json_str(args->flags, "task")) || str_blank(json_str(args->flags, "check")))
        return console_error("prompt compare needs --task and --check");
    if (args_int(args, "runs", 1, &runs, &err) < 0)
        return console_fail(&err);
    json *report = plan(args, &err), *rows = json_get(report, "templates");

    for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
        signals[i] = evsignal_new(loop_base(), stop_signals[i], on_signal, NULL);
        evsignal_add(signals[i], NULL);
    }
    /* In turns, so that what an interruption leaves is still comparable. */
    for (; runs && !err.message && !now.signal; runs--)
        JSON_EACH (row, rows)
            if (add_run(report, row, args->flags, &err) < 0)
                break;
    for (size_t i = 0; i < ARRAY_LEN(signals); i++)
        event_free(signals[i]);
    if (json_first(json_get(json_first(rows), "runs")))
        print(report, json_get(args->flags, "json") != NULL);
    json_free(report);
    buf_release(&now.tail);
    return err.message ? console_fail(&err) : now.signal ? 128 + now.signal : 0;
}
