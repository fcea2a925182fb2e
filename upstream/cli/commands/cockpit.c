/* Finds the server that runs the cockpit's engine, or starts one that outlives us. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/cockpit.h"
#include "api/login.h"
#include "api/remote.h"
#include "base/args.h"
#include "base/browser.h"
#include "base/console.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/installed.h"
#include "base/path.h"
#include "base/spawn.h"
#include "base/text.h"
#include "tui/cockpit/dashboard.h"

enum { POLL_MS = 10, PATIENCE_MS = 30000, LOG_MAX_BYTES = 1 << 20 };

static const char listening[] = "server listening on ";

/* It takes the generated password, so that every later login of this user can connect. */
static pid_t spawn_server(const char *port, const char *log_path, struct error *err)
{
    static const char *const env[] = {"OPENCODE_SERVER_PASSWORD", NULL};
    char *program = installed_path(err);
    const char *argv[] = {program, "serve", "--hostname", "127.0.0.1", "--port", port, NULL};
    int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    pid_t pid = -1;

    if (program && log < 0)
        error_fill_errno(err, "cannot write %s", log_path);
    else if (program)
        pid = spawn(&(struct process_spec){argv, path_home(), env}, (int[]){-1, log, log}, err);
    spawn_close(&log);
    free(program);
    return pid;
}

/* Gives the address that the new server announces in its log. */
static char *await_server(pid_t pid, const char *log_path, struct error *err)
{
    struct buf log = {0};
    char *url = NULL;
    bool ended = false;

    for (int waited = 0; !url && !ended && waited < PATIENCE_MS; waited += POLL_MS) {
        usleep(POLL_MS * 1000);
        ended = waitpid(pid, NULL, WNOHANG) == pid;
        buf_release(&log);
        file_read(&log, log_path, LOG_MAX_BYTES, NULL);
        const char *found = strstr(buf_str(&log), listening);

        if (found && strchr(found += strlen(listening), '\n'))
            url = xstrndup(found, strcspn(found, "\n"));
    }
    if (!url)
        error_fill(err, ERROR_FAILED, "the cockpit's server did not start: %.*s",
                   SLICE_ARGS(slice_trim(buf_slice(&log))));
    buf_release(&log);
    return url;
}

/* Asks a server for the state, which also starts its engine. A server with the generated password
 * would refuse the chosen one, so that is dropped, for the windows that we open too. */
static json *read_state(const char *url, struct error *err)
{
    char *claimed = login_claimed_url(url);

    if (claimed)
        unsetenv("OPENCODE_SERVER_PASSWORD");
    struct api_client *client = api_client_remote(url, NULL, NULL, NULL);
    json *state = api_wait(client, err, NULL, "GET /cockpit");

    api_client_free(client);
    free(claimed);
    return state;
}

static char *start_server(const struct args *args, const char *log_path, struct error *err)
{
    pid_t pid = spawn_server(json_str_or(args->flags, "port", "0"), log_path, err);
    char *url = pid > 0 ? await_server(pid, log_path, err) : NULL;
    json *state = url ? read_state(url, err) : NULL;

    if (!state && url) {
        kill(pid, SIGTERM);
        str_set(&url, NULL);
    }
    json_free(state);
    return url;
}

/* The lock keeps two commands from both starting a server. */
static char *reach_engine(const struct args *args, struct error *err)
{
    char *log_path = root_path(ROOT_STATE, "cockpit.log"), *url = NULL;
    int lock = file_lock(log_path, err);
    json *owner = lock < 0 ? NULL : api_cockpit_owner();
    json *state = owner ? read_state(json_str_or(owner, "url", ""), err) : NULL;

    if (state)
        url = xstrdup(json_str(owner, "url"));
    else if (lock >= 0 && !owner)
        url = start_server(args, log_path, err);
    spawn_close(&lock);
    json_free(state);
    json_free(owner);
    free(log_path);
    return url;
}

static int dashboard(const struct args *args)
{
    struct error err = {0};

    if (!isatty(STDOUT_FILENO))
        return console_error("the dashboard needs a terminal; see `%s cockpit --help`",
                             identity()->name);
    char *url = reach_engine(args, &err);
    int rc = url ? dashboard_run(args->flags, url, &err) : -1;

    free(url);
    if (rc < 0)
        return console_fail(&err);
    console_note("The engine runs on; `%s cockpit stop` ends it.", identity()->name);
    return 0;
}

static int start(const struct args *args)
{
    struct error err = {0};
    char *url = reach_engine(args, &err);

    if (!url)
        return console_fail(&err);
    console_printf("The cockpit runs at %s\n", url);
    free(url);
    return 0;
}

static int web(const struct args *args)
{
    struct error err = {0};
    char *url = reach_engine(args, &err);
    struct api_client *client = url ? api_client_remote(url, NULL, NULL, NULL) : NULL;
    bool opens = !json_get(args->flags, "no-open");

    /* A link works once, so the browser and the user each get their own. */
    for (int i = 0; client && !err.message && i <= opens; i++) {
        json *reply = api_wait(client, &err, json_object(), "POST /global/ticket");
        char *link = xasprintf("%s/?page=cockpit#ticket=%s", url, json_str_or(reply, "ticket", ""));

        if (reply && !i)
            console_printf("%s\n", link);
        else if (reply && browser_open(link, NULL) < 0)
            console_warn("no browser was found; $BROWSER can name one");
        free(link);
        json_free(reply);
    }
    api_client_free(client);
    free(url);
    return err.message ? console_fail(&err) : 0;
}

static void print_status(const json *owner, const json *state)
{
    json *rows = json_array();

    console_printf("The cockpit runs at %s, as process %d.\n", json_str(owner, "url"),
                   (int)json_int(owner, "pid", 0));
    JSON_EACH (project, json_get(state, "projects"))
        json_append(rows, json_build("['project', s, s, s]", json_str(project, "id"),
                                     json_bool(project, "running", false) ? "loop on" : "loop off",
                                     json_str(project, "path")));
    for (int slots = 0; slots < 2; slots++) {
        JSON_EACH (work, json_get(state, slots ? "slots" : "agents")) {
            char *title = text_one_line(json_str_or(work, "title", ""), 60);

            json_append(rows, json_build("[s, s, s, s]", slots ? "slot" : "agent",
                                         json_str_or(work, "project", "-"), json_str(work, "state"),
                                         title));
            free(title);
        }
    }
    console_table(rows);
    json_free(rows);
}

static int status(const struct args *args)
{
    struct error err = {0};
    json *owner = api_cockpit_owner();
    json *state = owner ? read_state(json_str_or(owner, "url", ""), &err) : NULL;

    if (!owner) {
        console_say("The cockpit is not running.");
        return 1;
    }
    if (state && json_get(args->flags, "json")) {
        json_update(state, owner);
        console_json(state);
    } else if (state) {
        print_status(owner, state);
    }
    json_free(state);
    json_free(owner);
    return err.message ? console_fail(&err) : 0;
}

static pid_t engine_pid(void)
{
    json *owner = api_cockpit_owner();
    pid_t pid = (pid_t)json_int(owner, "pid", 0);

    json_free(owner);
    return pid;
}

static int stop(const struct args *args)
{
    pid_t pid = engine_pid();

    (void)args;
    if (pid <= 0) {
        console_say("The cockpit is not running.");
        return 0;
    }
    if (kill(pid, SIGTERM) < 0)
        return console_error("cannot stop process %d: %s", (int)pid, strerror(errno));
    for (int waited = 0; engine_pid() == pid; waited += POLL_MS) {
        if (waited > PATIENCE_MS)
            return console_error("process %d is still stopping; this command again ends it at once",
                                 (int)pid);
        usleep(POLL_MS * 1000);
    }
    console_say("The cockpit has stopped.");
    return 0;
}

// clang-format off
#define PORT_FLAG {"port", 0, "N", "The port, if a server has to be started"}
// clang-format on

static const struct flag start_flags[] = {PORT_FLAG, {0}};
static const struct flag web_flags[] = {
    {"no-open", 0, NULL, "Only print the address"}, PORT_FLAG, {0}};
static const struct flag status_flags[] = {{"json", 0, NULL, "Print JSON"}, {0}};

static const struct command subcommands[] = {
    {.name = "web", .summary = "Open the dashboard in a browser", .flags = web_flags, .run = web},
    {.name = "start",
     .summary = "Start the engine in the background, with no screen",
     .flags = start_flags,
     .run = start},
    {.name = "status",
     .summary = "Say whether the engine runs, and what it is doing",
     .flags = status_flags,
     .run = status},
    {.name = "stop", .summary = "Stop the engine and its agents", .run = stop},
    {0},
};

const struct command command_cockpit = {
    .name = "cockpit",
    .summary = "Watch many projects, and turn issues into pull requests",
    .flags = start_flags,
    .run = dashboard,
    .subcommands = subcommands,
};
