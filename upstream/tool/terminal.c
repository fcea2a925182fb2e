/* The terminal tool. An action that can bring output waits until that has been quiet for a moment.
 */
#include <inttypes.h>
#include <signal.h>

#include "base/path.h"
#include "base/text.h"
#include "permission/program.h"
#include "tool/bash.h"
#include "tool/launch.h"
#include "tool/output.h"
#include "tool/terminals.h"

enum {
    QUIET_MS = 250,
    FIRST_OUTPUT_MS = 1500,
    SETTLE_MS = 5000,
    WAIT_MS = 30000,
    MAX_WAIT_MS = 10 * 60 * 1000,
    COLUMNS = 120,
    ROWS = 40,
    MAX_SIDE = 1000,
    MAX_TYPED_BYTES = 64 << 10,
};

struct use {
    char *directory;
    struct terminal *terminal; /* while it is watched */
    struct timer *quiet, *deadline;
    size_t searched; /* how much of the unread output is known not to hold `until` */
};

static bool is_action(const struct call *call, const char *name)
{
    return json_is(call->input, "action", name);
}

static struct terminal *named_terminal(const struct call *call, struct error *err)
{
    struct terminal *terminal = terminals_find(call->session_id, json_int(call->input, "id", 0));

    if (!terminal)
        error_fill(err, ERROR_NOT_FOUND,
                   "This session has no terminal with that id; the action list shows them.");
    return terminal;
}

static bool names_a_shell(const char *command)
{
    bool found = false;

    while (!found && *(command += strspn(command, " \t\n;&|()'\"`"))) {
        char *word = xstrndup(command, strcspn(command, " \t\n;&|()'\"`"));

        found = word_listed(
            path_name(word),
            "sh bash zsh dash ksh fish csh tcsh ash su $SHELL ${SHELL} tmux screen script");
        command += strlen(word);
        free(word);
    }
    return found;
}

static bool has_control_keys(const char *text)
{
    for (; *text; text++)
        if (((unsigned char)*text < ' ' && *text != '\n') || *text == 0x7F || *text == '!')
            return true;
    return false;
}

/* What is typed at a shell is a command like any other, together with what was typed before it. */
static void need_typing(struct call *call, const struct terminal *terminal, const char *text)
{
    char *line = xasprintf("%s%s", buf_str(&terminal->typed), text);
    bool is_shell = names_a_shell(terminal->command);
    bool is_interrupt = str_is(text, "\x03") || (str_is(text, "\x04") && !terminal->typed.len);

    if (is_shell && !is_interrupt && !has_control_keys(line)) {
        bash_add_needs(call, line, terminal->directory);
    } else if (!is_interrupt) {
        struct need *need =
            needs_add(&call->needs, "bash", NULL, NULL, json_build("{command:s}", line));

        need->when_read_only = policy_is_read_only(call->policy);
        need_add_claim(
            need,
            &(struct claim){xstrdup(is_shell ? line : terminal->command), .writes = true,
                            .concern = is_shell ? CONCERN_UNKNOWN : CONCERN_HIDDEN,
                            .reason = is_shell ? "holds keys that edit the line or recall another"
                                               : "is sent input"});
    }
    free(line);
}

static int prepare(struct call *call, struct error *err)
{
    const char *text = json_str(call->input, "text");
    struct use *use = call->state = xcalloc(1, sizeof(*use));
    struct terminal *terminal = NULL;

    if (!is_action(call, "start") && !is_action(call, "list") &&
        !(terminal = named_terminal(call, err)))
        return -1;
    if ((is_action(call, "start") && str_blank(text)) || (is_action(call, "write") && !text))
        return error_set(err, "\"text\" is missing.");
    if (slice_of(text).len + (terminal ? terminal->typed.len : 0) > MAX_TYPED_BYTES)
        return error_set(err, "The text is over 64 kB. Put it in a file first.");
    call->title = xasprintf("%s %s", json_str(call->input, "action"),
                            terminal ? terminal->command
                            : text   ? text
                                     : "");
    if (is_action(call, "start")) {
        char *directory =
            path_resolve(call->project->directory, json_str_or(call->input, "workdir", ""));

        use->directory = path_real(directory);
        free(directory);
        bash_add_needs(call, text, use->directory);
    } else if (terminal && is_action(call, "write")) {
        need_typing(call, terminal, text);
    }
    /* Whatever the line, a program that is left running can write later. */
    call->read_only = false;
    return 0;
}

static void report(void *arg)
{
    struct call *call = arg;
    struct use *use = call->state;
    struct terminal *terminal = use->terminal;
    struct buf text = {0};

    timer_stop(use->quiet);
    timer_stop(use->deadline);
    use->terminal = NULL;
    terminal->changed = NULL;
    if (terminal->lost_bytes)
        buf_printf(&text, "[%zu earlier bytes were not kept]\n", terminal->lost_bytes);
    output_clean(&text, buf_slice(&terminal->unread));
    buf_release(&terminal->unread);
    terminal->lost_bytes = 0;
    json_set_num(call->metadata, "id", (double)terminal->id);
    if (terminal->process)
        call->remark = xasprintf("[terminal %" PRId64 " is running]", terminal->id);
    else
        call->remark = xasprintf("[terminal %" PRId64 " ended with %s %d]", terminal->id,
                                 terminal->signal ? "signal" : "exit status",
                                 terminal->signal ? terminal->signal : terminal->code);
    if (!terminal->process)
        terminals_close(terminal);
    call_succeed(call, buf_detach(&text));
}

static bool shows_awaited_text(const struct call *call)
{
    struct use *use = call->state;
    const char *until = json_str(call->input, "text");
    struct slice unread = buf_slice(&use->terminal->unread);
    struct buf clean = {0};

    if (str_blank(until))
        return false;
    /* Colours may split the text, so whole lines are cleaned and searched. */
    size_t from = use->terminal->lost_bytes ? 0 : MIN_OF(use->searched, unread.len);

    output_clean(&clean, slice_part(unread, from, unread.len));
    bool found = strstr(buf_str(&clean), until);
    for (use->searched = unread.len;
         use->searched > from && unread.data[use->searched - 1] != '\n';)
        use->searched--;
    buf_release(&clean);
    return found;
}

static void on_change(void *arg)
{
    struct call *call = arg;
    const struct use *use = call->state;

    if (!use->terminal->process || (is_action(call, "wait") && shows_awaited_text(call)))
        report(call);
    else if (!is_action(call, "wait") && !is_action(call, "close"))
        timer_start(use->quiet, QUIET_MS);
}

static void watch(struct call *call, struct terminal *terminal)
{
    struct use *use = call->state;
    int64_t patience =
        is_action(call, "wait") ? json_int(call->input, "timeout", WAIT_MS) : SETTLE_MS;

    use->terminal = terminal;
    use->quiet = timer_new(report, call);
    use->deadline = timer_new(report, call);
    terminal->changed = on_change;
    terminal->arg = call;
    timer_start(use->deadline, MIN_OF(patience, MAX_WAIT_MS));
    if (is_action(call, "read") || is_action(call, "resize"))
        timer_start(use->quiet, 0);
    else if (is_action(call, "wait") || !terminal->process)
        on_change(call);
    else if (!is_action(call, "close"))
        timer_start(use->quiet, FIRST_OUTPUT_MS);
}

static int side(const struct call *call, const char *name, int otherwise)
{
    return (int)MIN_OF(MAX_OF(json_int(call->input, name, otherwise), 1), MAX_SIDE);
}

static struct terminal *start(struct call *call, struct error *err)
{
    const char *command = json_str(call->input, "text");
    struct launch launch;

    launch_init(&launch, call, command, ((struct use *)call->state)->directory, true);
    struct terminal *terminal =
        terminals_open(call->session_id, command, &launch.spec, side(call, "columns", COLUMNS),
                       side(call, "rows", ROWS), err);
    launch_release(&launch);
    return terminal;
}

static void type(struct terminal *terminal, const char *text)
{
    const char *line_end = strrchr(text, '\n');
    char *keys = xstrdup(text);

    /* A line that ends in a backslash goes on, and is judged again with the next. */
    if (str_is(text, "\x03") ||
        (line_end && !(line_end > text ? line_end[-1] == '\\'
                                       : slice_ends(buf_slice(&terminal->typed), "\\")))) {
        buf_release(&terminal->typed);
        buf_add_str(&terminal->typed, line_end ? line_end + 1 : "");
    } else {
        buf_add_str(&terminal->typed, text);
    }
    /* The Enter key sends CR, and programs in raw mode know no other. */
    for (char *at = keys; (at = strchr(at, '\n'));)
        *at = '\r';
    process_write(terminal->process, slice_of(keys));
    free(keys);
}

static int send_signal(const struct call *call, const struct terminal *terminal, struct error *err)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"INT", SIGINT},   {"TERM", SIGTERM}, {"KILL", SIGKILL}, {"HUP", SIGHUP},
                   {"QUIT", SIGQUIT}, {"USR1", SIGUSR1}, {"USR2", SIGUSR2}};
    const char *name = json_str_or(call->input, "text", "INT");

    for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
        if (!str_is(signals[i].name, name + (str_starts(name, "SIG") ? 3 : 0)))
            continue;
        process_signal(terminal->process, signals[i].number);
        return 0;
    }
    return error_set(err, "The signals are INT, TERM, KILL, HUP, QUIT, USR1 and USR2.");
}

static int act(struct call *call, struct terminal *terminal, struct error *err)
{
    if (!terminal->process)
        return 0;
    if (is_action(call, "write"))
        type(terminal, json_str(call->input, "text"));
    else if (is_action(call, "resize"))
        process_resize(terminal->process, side(call, "columns", COLUMNS), side(call, "rows", ROWS));
    else if (is_action(call, "close"))
        process_stop(terminal->process);
    return is_action(call, "signal") ? send_signal(call, terminal, err) : 0;
}

static char *listing(const struct call *call)
{
    json *list = terminals_list(call->session_id);
    struct buf text = {0};

    JSON_EACH (row, list)
        buf_printf(&text, "%" PRId64 " %s: %s\n", json_int(row, "id", 0),
                   json_bool(row, "running", false) ? "running" : "ended",
                   json_str(row, "command"));
    json_free(list);
    if (!text.len)
        buf_add_str(&text, "No terminals.");
    return buf_detach(&text);
}

static void run(struct call *call)
{
    struct error err = {0};

    if (is_action(call, "list")) {
        call_succeed(call, listing(call));
        return;
    }
    struct terminal *terminal =
        is_action(call, "start") ? start(call, &err) : named_terminal(call, &err);

    if (!terminal || act(call, terminal, &err) < 0)
        call_fail_with(call, &err);
    else
        watch(call, terminal);
}

static void cancel(struct call *call)
{
    if (((struct use *)call->state)->terminal)
        report(call);
}

static void release(struct call *call)
{
    struct use *use = call->state;

    timer_free(use->quiet);
    timer_free(use->deadline);
    free(use->directory);
    free(use);
}

static const struct tool_param params[] = {
    {"action", "string", true, NULL,
     (const char *const[]){"start", "read", "write", "wait", "signal", "resize", "close", "list",
                           NULL}},
    {"id", "integer", false, "The terminal, as start gave it"},
    {"text", "string", false,
     "start: the command. write: the keys, with \\n for Enter. wait: output to wait for, else the "
     "exit. signal: INT, TERM, ..."},
    {"workdir", "string"},
    {"timeout", "integer", false, "For wait, in ms; default 30000"},
    {"columns", "integer"},
    {"rows", "integer"},
    {0},
};

const struct tool tool_terminal = {
    .name = "terminal",
    .description = "Keep an interactive program running on a real terminal: a dev server, a REPL, "
                   "a debugger, anything that "
                   "prompts. Each action returns the output that is new.",
    .permission = "bash",
    .flags = TOOL_RARE,
    .params = params,
    .prepare = prepare,
    .run = run,
    .cancel = cancel,
    .release = release,
};
