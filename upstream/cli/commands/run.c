#include "base/console.h"
#include "base/text.h"
#include "cli/message.h"
#include "cli/resume.h"
#include "cli/unattended.h"
#include "server/server.h"
#include "tui/tui.h"

static const struct flag flags[] = {
    MODEL_FLAGS,
    RESUME_FLAGS,
    {"fork", 0, NULL, "Continue in a copy of that session"},
    {"file", 'f', "PATH", "Attach a file or folder", FLAG_REPEATS | FLAG_LIST},
    {"command", 0, "NAME", "Run a command, with the message as its arguments"},
    {"title", 0, "TEXT", "The session's title"},
    {"format", 0, "FORMAT", "default, or json for one event a line"},
    {"thinking", 0, NULL, "Show the model's reasoning"},
    {"auto", 0, NULL, "Allow whatever would ask; denials still hold"},
    {"yolo", 0, NULL, NULL, FLAG_HIDDEN},
    {"dangerously-skip-permissions", 0, NULL, NULL, FLAG_HIDDEN},
    {"max-cost", 0, "USD", "End the turn once it has cost this much"},
    {"interactive", 'i', NULL, "Stay in the inline interface after the answer"},
    {"no-stdin", 0, NULL, "Do not read standard input"},
    {"dir", 0, "PATH", "Work in that folder"},
    {"attach", 0, "URL", "Use a running server"},
    LOGIN_FLAGS,
    {"port", 0, "N", "Serve the API on that port meanwhile"},
    {"demo", 0, NULL, "Play a scripted model in a scratch project"},
    {0},
};

struct run {
    const struct args *args;
    struct api_client *client;
    char *text;
    json *prompt, *session;
    bool is_new;
};

static void connect_to(struct run *run, const char *directory)
{
    struct api_client *client =
        resume_connect(run->args->flags, json_str(run->args->flags, "attach"), directory);

    api_client_free(run->client);
    run->client = client;
}

static int check_flags(const json *given, struct error *err)
{
    const char *format = json_str_or(given, "format", "default");

    if (!str_is(format, "default") && !str_is(format, "json"))
        return error_set(err, "--format must be default or json, not \"%s\"", format);
    if (str_is(format, "json") && json_get(given, "interactive"))
        return error_set(err, "--interactive cannot be combined with --format json");
    if (json_get(given, "port") && json_get(given, "attach"))
        return error_set(err, "--port starts a server, and cannot be combined with --attach");
    return 0;
}

static int add_cap(json *prompt, const char *text, struct error *err)
{
    char *end;
    double cap = text ? strtod(text + (*text == '$'), &end) : 0;

    if (text && (*end || !(cap > 0 && cap < 1e9)))
        return error_set(err, "--max-cost needs an amount in US dollars, such as 0.50, not \"%s\"",
                         text);
    if (text)
        json_set_num(prompt, "maxCost", cap);
    return 0;
}

static int enter_demo(struct run *run, struct error *err)
{
    json *demo = api_wait(run->client, err, json_object(), "POST /demo");

    if (!demo)
        return -1;
    if (str_blank(run->text))
        str_set(&run->text, json_str(demo, "prompt"));
    console_note("Demo: a scripted model works in %s\n> %s", json_str(demo, "directory"),
                 run->text);
    json_set(run->prompt, "model", json_copy(json_get(demo, "model")));
    connect_to(run, json_str(demo, "directory"));
    json_free(demo);
    return 0;
}

static int add_message(struct run *run, struct error *err)
{
    const json *given = run->args->flags;
    json *parts = message_files(run->args, json_get(given, "attach") != NULL, err);

    if (!parts)
        return -1;
    json_set(run->prompt, "parts", parts);
    if (json_get(given, "command")) {
        json_set_str(run->prompt, "command", json_str(given, "command"));
        json_set_str(run->prompt, "arguments", run->text);
        json_set_str(run->prompt, "model", json_str(given, "model"));
    } else if (str_blank(run->text)) {
        return error_set(err, "there is no message; give one as arguments or on standard input");
    } else {
        json_append(parts, json_build("{type:'text', text:s}", run->text));
    }
    return 0;
}

static int open_session(struct run *run, struct error *err)
{
    const json *given = run->args->flags;
    const char *title = str_blank(json_str(given, "title")) ? NULL : json_str(given, "title");
    json *metadata = resume_metadata(run->client, given, err);
    json *found = metadata ? resume_find(run->client, given, err) : NULL;

    run->is_new = json_kind(found) == JSON_NULL || json_get(given, "fork");
    if (json_kind(found) != JSON_NULL) {
        connect_to(run, json_str(found, "directory"));
        run->session = resume_apply(run->client, given, found, metadata, err);
    } else if (found) {
        json *fields =
            json_build("{title:s, metadata:c}", title, json_first(metadata) ? metadata : NULL);

        run->session = api_wait(run->client, err, fields, "POST /session");
    }
    json_free(found);
    json_free(metadata);
    return run->session ? 0 : -1;
}

static int prepare(struct run *run, struct error *err)
{
    const json *given = run->args->flags;

    if (!(run->prompt = resume_choice(given, err)) ||
        add_cap(run->prompt, json_str(given, "max-cost"), err) < 0 ||
        !(run->text = message_text(run->args, err)))
        return -1;
    /* Per prompt, not per session, so that the session can be continued by someone who can answer.
     */
    json_set(run->prompt, "tools", json_build("{question:false}"));
    connect_to(run, json_str(given, "dir"));
    if ((json_get(given, "demo") && enter_demo(run, err) < 0) || add_message(run, err) < 0)
        return -1;
    return open_session(run, err);
}

static bool allows_asks(const json *given)
{
    return json_get(given, "auto") || json_get(given, "yolo") ||
           json_get(given, "dangerously-skip-permissions");
}

static int converse(struct run *run)
{
    const json *given = run->args->flags;
    const char *id = json_str(run->session, "id");
    struct unattended options = {
        .as_json = json_is(given, "format", "json"),
        .shows_thinking = json_get(given, "thinking"),
        .allows_asks = allows_asks(given),
    };
    bool started;

    resume_show_warnings(run->client);
    int status =
        unattended_turn(run->client, id, json_get(given, "command") ? "command" : "message",
                        run->prompt, &options, &started);

    run->prompt = NULL;
    /* An empty session would be the one that --continue finds. */
    if (!started && run->is_new)
        json_free(api_wait(run->client, NULL, NULL, "DELETE /session/%s", id));
    return status;
}

/* The interface's own flags, and `parts` and `maxCost` for it to send. */
static json *interface_flags(const struct args *args, struct error *err)
{
    const char *command = json_str(args->flags, "command");
    char *words = strv_join(&args->words, " ");
    char *prompt = command ? xasprintf("/%s %s", command, words) : xstrdup(words);
    json *given = json_build("{mini:true, prompt:s, auto:o, parts:o}", prompt,
                             allows_asks(args->flags) ? json_boolean(true) : NULL,
                             message_files(args, json_get(args->flags, "attach") != NULL, err));

    free(prompt);
    free(words);
    json_update(given, args->flags);
    if (json_get(given, "parts") && add_cap(given, json_str(given, "max-cost"), err) == 0)
        return given;
    json_free(given);
    return NULL;
}

static int run_interactive(const struct args *args)
{
    struct error err = {0};
    json *given = interface_flags(args, &err);
    int status =
        given ? tui_run(&(struct args){given}, json_str(given, "attach"), json_str(given, "dir"))
              : console_fail(&err);

    json_free(given);
    return status;
}

static int run_once(const struct args *args)
{
    struct run run = {args};
    struct error err = {0};
    int status = prepare(&run, &err) < 0 ? console_fail(&err) : converse(&run);

    api_client_free(run.client);
    json_free(run.session);
    json_free(run.prompt);
    free(run.text);
    return status;
}

static int run_main(const struct args *args)
{
    struct error err = {0};
    struct server *server = NULL;

    if (check_flags(args->flags, &err) < 0 ||
        (json_get(args->flags, "port") && !(server = server_start(args, &err))))
        return console_fail(&err);
    if (server)
        console_note("Listening on %s", server_url(server));
    int status = json_get(args->flags, "interactive") ? run_interactive(args) : run_once(args);

    if (server)
        server_stop(server);
    return status;
}

const struct command command_run = {
    .name = "run",
    .usage = "[MESSAGE...]",
    .summary = "Do one task and print the answer",
    .flags = flags,
    .run = run_main,
    .max_words = -1,
    .options = COMMAND_SESSION_FLAGS,
};
