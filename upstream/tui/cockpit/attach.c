/* A new window does not inherit our environment, and a password must not go on its command line.
 * So only a server that takes the generated password is opened in one. */
#include <ctype.h>

#include "api/login.h"
#include "base/identity.h"
#include "base/installed.h"
#include "base/process.h"
#include "base/worker.h"
#include "tui/cockpit/board.h"
#include "tui/term/terminal.h"

enum { LAUNCH_MS = 15000, LABEL_BYTES = 30 };

#define ADD_WORDS(list, ...) strv_add_all(list, (const char *const[]){__VA_ARGS__, NULL})

struct launch {
    struct strv argv, env;
    struct error err;
};

static void launch_work(void *arg)
{
    struct launch *job = arg;
    struct process_capture capture = {.timeout_ms = LAUNCH_MS};
    struct process_spec spec = {(const char *const *)job->argv.at, NULL,
                                (const char *const *)job->env.at};

    if (process_run(&spec, &capture, &job->err) > 0)
        error_fill(&job->err, ERROR_FAILED, "%s failed: %.*s", job->argv.at[0],
                   SLICE_ARGS(slice_trim(buf_slice(&capture.errors))));
    buf_release(&capture.out);
    buf_release(&capture.errors);
}

static void launch_done(void *arg)
{
    struct launch *job = arg;

    if (job->err.message && !app.done)
        app_notice(ROLE_ERROR, "%s", job->err.message);
    error_release(&job->err);
    strv_release(&job->argv);
    strv_release(&job->env);
    free(job);
}

void launch(struct strv *argv, struct strv *env)
{
    struct launch *job = xmalloc(sizeof(*job));

    *job = (struct launch){*argv, *env};
    *argv = *env = (struct strv){0};
    worker_submit(launch_work, launch_done, job);
}

/* tmux and wt.exe both give "#" or ";" in an argument a meaning. */
static char *plain_label(const char *label)
{
    char *plain = slice_dup(slice_part(slice_of(label), 0, LABEL_BYTES));

    for (char *at = plain; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return plain;
}

static bool add_window(struct strv *argv, const char *label)
{
    const json *modes = json_get(board.state, "terminal");
    const char *distribution = env_get("WSL_DISTRO_NAME");

    if (env_get("TMUX") && json_is(modes, "tmux_mode", "new_pane"))
        ADD_WORDS(argv, "tmux", "split-window", "-h", "--");
    else if (env_get("TMUX"))
        ADD_WORDS(argv, "tmux", "new-window", "-n", label, "--");
    else if (distribution && env_get("WT_SESSION") && !env_get("SSH_CONNECTION"))
        ADD_WORDS(argv, "wt.exe", "-w", json_is(modes, "windows_mode", "new_window") ? "new" : "0",
                  "new-tab", "--title", label, "wsl.exe", "-d", distribution, "--exec");
    return argv->len > 0;
}

/* The variables by which the new window finds the same password and settings as we do. */
static void add_environment(struct strv *argv)
{
    static const char *const names[] = {"HOME",           "XDG_CONFIG_HOME",
                                        "XDG_DATA_HOME",  "XDG_STATE_HOME",
                                        "XDG_CACHE_HOME", "OPENCODE_SERVER_USERNAME"};

    ADD_WORDS(argv, "env", "-u", "OPENCODE_SERVER_PASSWORD");
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        strv_take(argv, xasprintf("%s=%s", names[i], env_get(names[i]) ? env_get(names[i]) : ""));
}

static bool open_window(const char *program, const char *flag, const char *label)
{
    char *name = plain_label(label);
    struct strv argv = {0};
    bool opens = !login_chosen_password() && add_window(&argv, name);

    add_environment(&argv);
    ADD_WORDS(&argv, program, "attach", app.url, flag);
    for (size_t i = 0; i < argv.len; i++)
        opens &= !strchr(argv.at[i], ';');
    if (opens)
        launch(&argv, &(struct strv){0});
    strv_release(&argv);
    free(name);
    return opens;
}

static void add_quoted(struct buf *out, const char *word)
{
    buf_add_char(out, '\'');
    for (; *word; word++)
        buf_add(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buf_add_str(out, "' ");
}

static void came_back(void *arg, int status)
{
    (void)arg;
    if (status && !app.done)
        app_notice(ROLE_ERROR, "The session's screen ended with status %d", status);
}

static void open_in_place(const char *program, const char *flag)
{
    struct buf command = {0};

    add_quoted(&command, program);
    buf_add_str(&command, "attach ");
    add_quoted(&command, app.url);
    terminal_run(buf_str(&command), flag, came_back, NULL);
    buf_release(&command);
}

void attach_session(const char *session_id, const char *label)
{
    struct error err = {0};
    char *program = installed_path(&err), *flag = xasprintf("--session=%s", session_id);

    if (!program)
        app_notice(ROLE_ERROR, "%s", err.message);
    else if (!open_window(program, flag, label))
        open_in_place(program, flag);
    error_release(&err);
    free(program);
    free(flag);
}
