#include "tool/bash.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "permission/command.h"
#include "tool/launch.h"
#include "tool/output.h"

enum {
    DEFAULT_TIMEOUT_MS = 2 * 60 * 1000,
    MAX_TIMEOUT_MS = 60 * 60 * 1000,
    PROGRESS_MS = 100,
    MAX_COMMAND_BYTES = 128 * 1024 - 1, /* the most that Linux passes as one argument */
};

struct bash {
    char *directory;
    int64_t timeout_ms;
    struct process *process; /* NULL unless it is running */
    struct output *output;
    struct timer *deadline, *progress;
    bool timed_out;
};

/* Adds a need for a path unless the rules allow it or it is there already: one command can name
 * thousands. */
static void need_path(struct call *call, struct need **need, const char *permission,
                      const char *pattern, const char *always)
{
    if (policy_decide(call->policy, permission, pattern) == ACTION_ALLOW ||
        (*need && strv_has(&(*need)->patterns, pattern)))
        return;
    if (!*need)
        *need = needs_add(&call->needs, permission, NULL, NULL,
                          json_build("{command:s}", json_str(call->input, "command")));
    need_add_claim(*need, &(struct claim){xstrdup(pattern), .always = xstrdup(always)});
}

static void need_outside(struct call *call, const struct strv *paths)
{
    struct need *need = NULL;

    for (size_t i = 0; i < paths->len; i++) {
        const char *path = paths->at[i];

        if (project_holds(call->project, path))
            continue;
        char *folder = folder_exists(path) ? xstrdup(path) : path_parent(path);
        char *pattern = path_join(folder, "*");

        need_path(call, &need, "external_directory", pattern,
                  strpbrk(folder, "*?") ? NULL : pattern);
        free(pattern);
        free(folder);
    }
}

static void need_files(struct call *call, const char *permission, const struct strv *paths)
{
    struct need *need = NULL;

    for (size_t i = 0; i < paths->len; i++)
        need_path(call, &need, permission, call_path_pattern(call, paths->at[i]), NULL);
    if (need)
        json_set_str(need->metadata, "filepath", need->patterns.at[0]);
}

static void need_unknown(struct call *call, const struct strv *targets, const char *command)
{
    if (!targets->len)
        return;
    struct need *need = needs_add(&call->needs, "edit", NULL, NULL,
                                  json_build("{command:s, filepath:s}", command, targets->at[0]));

    for (size_t i = 0; i < targets->len; i++)
        need_add_claim(need, &(struct claim){
                                 xstrdup(targets->at[i]), .concern = CONCERN_UNKNOWN,
                                 .reason = "is written to, and which file that is cannot be told"});
}

void bash_add_needs(struct call *call, const char *command, const char *directory)
{
    const struct project *project = call->project;
    struct command_context context = {command, directory,
                                      project->git_dir ? project->root : project->directory};
    struct command_effects effects = {0};

    command_examine(&effects, &context);
    strv_add(&effects.reached, directory);
    need_outside(call, &effects.reached);
    struct need *need =
        needs_add(&call->needs, "bash", NULL, NULL, json_build("{command:s}", command));

    need->when_read_only = policy_is_read_only(call->policy);
    VEC_EACH (claim, effects.commands)
        need_add_claim(need, claim);
    need_files(call, "read", &effects.read);
    need_files(call, "edit", &effects.written);
    need_unknown(call, &effects.unknown, command);
    call->read_only = effects.read_only;
    command_effects_release(&effects);
}

static int64_t default_timeout_ms(void)
{
    int64_t ms;

    return str_to_int(env_get("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS"), &ms) && ms > 0
               ? ms
               : DEFAULT_TIMEOUT_MS;
}

static int bash_prepare(struct call *call, struct error *err)
{
    const char *command = json_str(call->input, "command");
    const char *workdir = json_str_or(call->input, "workdir", "");
    int64_t timeout_ms = json_int(call->input, "timeout", 0);
    struct bash *bash = call->state = xcalloc(1, sizeof(*bash));
    char *directory = path_resolve(call->project->directory, workdir);

    bash->directory = path_real(directory);
    free(directory);
    bash->timeout_ms = timeout_ms ? MIN_OF(timeout_ms, MAX_TIMEOUT_MS) : default_timeout_ms();
    if (str_blank(command))
        return error_set(err, "The command is empty.");
    if (strlen(command) > MAX_COMMAND_BYTES)
        return error_set(err, "The command is over 128 kB. Put its text in a file first.");
    if (timeout_ms < 0)
        return error_set(err, "timeout must be a positive number of milliseconds.");
    str_set(&call->title, command);
    bash_add_needs(call, command, bash->directory);
    return 0;
}

static void on_progress(void *arg)
{
    struct call *call = arg;
    struct bash *bash = call->state;
    char *latest = output_latest(bash->output);

    json_set_str(call->metadata, "output", latest);
    free(latest);
    call->host->progressed(call);
}

static void on_output(void *arg, struct slice bytes)
{
    struct bash *bash = ((struct call *)arg)->state;

    output_add(bash->output, bytes);
    if (!timer_pending(bash->progress))
        timer_start(bash->progress, PROGRESS_MS);
}

static void on_timeout(void *arg)
{
    struct bash *bash = arg;

    bash->timed_out = true;
    process_stop(bash->process);
}

static char *remark_on_end(const struct call *call, int code, int signal, bool silent)
{
    const struct bash *bash = call->state;

    if (bash->timed_out)
        return xasprintf("<shell_metadata>Stopped: timed out after %" PRId64 " ms. If it needs "
                         "longer, raise timeout; run a server in the background with &."
                         "</shell_metadata>",
                         bash->timeout_ms);
    if (call->cancelled)
        return xstrdup("<shell_metadata>Stopped: aborted by the user.</shell_metadata>");
    if (signal)
        return xasprintf("[killed by signal %d: %s]", signal, strsignal(signal));
    return code ? xasprintf("[exit status %d]", code) : silent ? xstrdup("(no output)") : NULL;
}

static void on_exit_status(void *arg, int code, int signal)
{
    struct call *call = arg;
    struct bash *bash = call->state;
    char *text = output_finish(bash->output);
    bool killed = signal || bash->timed_out || call->cancelled;

    bash->process = NULL;
    timer_stop(bash->deadline);
    timer_stop(bash->progress);
    json_set_str(call->metadata, "output", text);
    json_set(call->metadata, "exit", killed ? json_null() : json_number(code));
    call->remark = remark_on_end(call, code, signal, !*text);
    call_succeed(call, text);
}

static void bash_run(struct call *call)
{
    static const struct process_events events = {on_output, on_exit_status};
    struct bash *bash = call->state;
    struct launch launch;
    struct error err = {0};

    launch_init(&launch, call, json_str(call->input, "command"), bash->directory, false);
    bash->process = process_start(&launch.spec, &events, call, &err);
    launch_release(&launch);
    if (!bash->process) {
        call_fail_with(call, &err);
        return;
    }
    json_set_str(call->metadata, "output", "");
    bash->output = output_new(call);
    bash->progress = timer_new(on_progress, call);
    bash->deadline = timer_new(on_timeout, bash);
    timer_start(bash->deadline, bash->timeout_ms);
}

static void bash_cancel(struct call *call)
{
    struct bash *bash = call->state;

    if (bash->process)
        process_stop(bash->process);
}

static void bash_release(struct call *call)
{
    struct bash *bash = call->state;

    if (!bash)
        return;
    timer_free(bash->deadline);
    timer_free(bash->progress);
    free(bash->directory);
    free(bash);
}

static const struct tool_param bash_params[] = {
    {"command", "string", true},
    {"timeout", "integer", false, "ms, default 120000"},
    {"workdir", "string", false, "Use instead of cd"},
    {0},
};

const struct tool tool_bash = {
    .name = "bash",
    .description =
        "Run a command in a fresh shell, with no terminal or stdin. Long output keeps its "
        "start and end. Start servers with & and redirect to a log. For files, prefer "
        "the read, search and edit tools.",
    .permission = "bash",
    .flags = TOOL_CUTS_OUTPUT | TOOL_CONDENSED,
    .params = bash_params,
    .prepare = bash_prepare,
    .run = bash_run,
    .cancel = bash_cancel,
    .release = bash_release,
};
