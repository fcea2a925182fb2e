/* From argv to one command. */
#include <fcntl.h>
#include <signal.h>

#include "api/route.h"
#include "base/console.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/cli.h"

extern const struct command *const all_command[];

/* What runs when no command is named. */
static const char default_command[] = "tui";

static const struct flag common_flags[] = {
    {"help", 'h', NULL, "Show this help"},
    {"version", 'v', NULL, "Show the version"},
    {"log-level", 0, "LEVEL", "Write a log: DEBUG, INFO, WARN or ERROR"},
    {"print-logs", 0, NULL, "Write the log to stderr"},
    {"pure", 0, NULL, "Accepted for compatibility", FLAG_HIDDEN},
    {0},
};

static void add_commands(struct command_set *set, const struct command *table)
{
    for (; table && table->name; table++)
        *VEC_PUSH(set->rows) = table;
}

/* Several rows can share a name; the first speaks for them, and their subcommands add up. */
static bool descend(struct invocation *call, const char *word)
{
    struct command_set next = {0};
    const struct command *found = NULL;

    VEC_EACH (row, call->below.rows) {
        if (!str_is((*row)->name, word) && !str_is((*row)->alias, word))
            continue;
        found = found ? found : *row;
        add_commands(&next, (*row)->subcommands);
    }
    if (!found)
        return false;
    free(call->below.rows.at);
    call->below = next;
    call->command = found;
    buf_printf(&call->words, " %s", word);
    return true;
}

static void drop_namesakes(struct command_set *set)
{
    for (size_t i = set->rows.len; i--;) {
        bool seen = false;

        for (size_t j = 0; j < i; j++)
            seen |= str_is(set->rows.at[j]->name, set->rows.at[i]->name);
        if (seen)
            VEC_REMOVE(set->rows, i);
    }
}

static const struct flag *common_flag(const char *word)
{
    for (const struct flag *flag = common_flags; flag->name && str_starts(word, "--"); flag++)
        if (slice_is((struct slice){word + 2, strcspn(word + 2, "=")}, flag->name))
            return flag;
    return NULL;
}

static void find_flags(struct invocation *call)
{
    const struct command *command = call->command;

    VEC_EACH (row, call->below.rows)
        if (!call->command && str_is((*row)->name, default_command))
            command = *row;
    if (command && command->flags)
        *VEC_PUSH(call->tables) = command->flags;
    for (const struct extension *const *each = extensions(); *each; each++)
        if (command && command->options & COMMAND_SESSION_FLAGS && (*each)->session_flags)
            *VEC_PUSH(call->tables) = (*each)->session_flags;
    *VEC_PUSH(call->tables) = common_flags;
    *VEC_PUSH(call->tables) = NULL;
    call->to_run = command;
}

void cli_find(struct invocation *call, char **argv)
{
    *call = (struct invocation){0};
    buf_add_str(&call->words, identity()->name);
    for (const struct command *const *row = all_command; *row; row++)
        *VEC_PUSH(call->below.rows) = *row;
    for (const struct extension *const *each = extensions(); *each; each++)
        add_commands(&call->below, (*each)->commands);

    for (const struct flag *flag; *argv; argv++) {
        if ((flag = common_flag(*argv))) {
            strv_add(&call->rest, *argv);
            if (flag->value && argv[1] && !strchr(*argv, '='))
                strv_add(&call->rest, *++argv);
        } else if (!descend(call, *argv)) {
            break;
        }
    }
    for (; *argv; argv++)
        strv_add(&call->rest, *argv);
    drop_namesakes(&call->below);
    find_flags(call);
}

void cli_release(struct invocation *call)
{
    strv_release(&call->rest);
    free(call->tables.at);
    free(call->below.rows.at);
    buf_release(&call->words);
}

static int unknown_command(const struct invocation *call, const char *word)
{
    struct strv names = {0}, near = {0};

    VEC_EACH (row, call->below.rows)
        strv_add(&names, (*row)->name);
    text_nearest(&near, word, &names, 1);
    if (near.len)
        console_error("unknown command \"%s\"; did you mean \"%s\"?", word, near.at[0]);
    else
        console_error("unknown command \"%s\"; see `%s --help`", word, buf_str(&call->words));
    strv_release(&near);
    strv_release(&names);
    return 1;
}

/* Explains a command of OpenCode's that we lack, whatever flags follow it. */
static bool refuse_missing(const struct invocation *call)
{
    static const struct {
        const char *name, *alias, *why;
    } missing[] = {
        {"github", NULL,
         "OpenCode's GitHub agent needs its hosted service; call `run` from a workflow instead"},
        {"pr", NULL, "check the pull request out with `gh pr checkout`, then start a session"},
        {"plugin", "plug", "JavaScript plugins are not supported"},
    };
    const char *word = call->rest.len && !call->command ? call->rest.at[0] : NULL;

    for (size_t i = 0; word && i < ARRAY_LEN(missing); i++)
        if ((str_is(word, missing[i].name) || str_is(word, missing[i].alias)) &&
            !folder_exists(word))
            return console_error("%s has no `%s` command: %s", identity()->name, word,
                                 missing[i].why);
    return false;
}

static int start_log(const struct args *args)
{
    bool to_stderr =
        json_get(args->flags, "print-logs") || env_is_on(env_get("OPENCODE_PRINT_LOGS"));
    const char *level = json_str_or(args->flags, "log-level", env_get("OPENCODE_LOG_LEVEL"));

    if ((level || to_stderr) && !log_start(level ? level : "INFO", to_stderr))
        return console_error("the log level must be DEBUG, INFO, WARN or ERROR, not \"%s\"", level);
    return 0;
}

static int run(const struct invocation *call, const struct command *command,
               const struct args *args)
{
    int count = (int)args->words.len;

    /* The default command takes a folder, so any other word was meant as a command. */
    if (count &&
        (!command || !command->run || (!call->command && !folder_exists(args->words.at[0]))))
        return unknown_command(call, args->words.at[0]);
    if (count < command->min_words || (command->max_words >= 0 && count > command->max_words))
        return console_error("too %s arguments; usage: %s %s",
                             count < command->min_words ? "few" : "many", buf_str(&call->words),
                             command->usage ? command->usage : "");
    return start_log(args) ? 1 : command->run(args);
}

static int invoke(const struct invocation *call)
{
    const struct command *command = call->to_run;
    struct error err = {0};
    struct args args;
    int status = 0;

    if (args_parse(&args, call->rest.len ? call->rest.at : (char *[]){NULL}, call->tables.at,
                   &err) < 0)
        status = console_fail(&err);
    else if (json_get(args.flags, "version"))
        console_printf("%s\n",
                       identity()->shown_version ? identity()->shown_version : identity()->version);
    else if (json_get(args.flags, "help") || ((!command || !command->run) && !args.words.len))
        cli_help(buf_str(&call->words), command, &call->below, call->tables.at);
    else
        status = run(call, command, &args);
    args_release(&args);
    return status;
}

/* A file opened later must never land on a standard descriptor that was closed. */
static void fill_standard_descriptors(void)
{
    for (int fd = 0; fd < 3; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            abort();
}

int agent_main(int argc, char **argv, const struct extension *const *list)
{
    struct invocation call;
    struct error err = {0};

    fill_standard_descriptors();
    /* Both then arrive as failed writes, which are reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (const struct extension *const *each = list; each && *each; each++)
        if ((*each)->abi != EXTENSION_ABI)
            return console_error("an extension was built for version %d of extension.h, not %d",
                                 (*each)->abi, EXTENSION_ABI);
    extensions_set(list);

    cli_find(&call, argv + (argc > 0));
    int status = refuse_missing(&call) ? 1 : invoke(&call);
    api_shutdown();
    if (console_flush(&err) < 0) {
        console_fail(&err);
        status = status ? status : 1;
    }
    error_release(&err);
    cli_release(&call);
    return status;
}
