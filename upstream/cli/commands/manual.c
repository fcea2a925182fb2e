/* The manual page, written from the command tables. */
#include "base/console.h"
#include "cli/cli.h"

/* Prints `markup`, then `text` so that roff obeys nothing in it. */
static void put(const char *markup, const char *text)
{
    console_printf("%s\\&", markup);
    for (; text && *text; text++) {
        if (*text == '\\' || *text == '-')
            console_printf("\\%c", *text == '-' ? '-' : 'e');
        else
            console_printf("%c", *text == '\n' ? ' ' : *text);
    }
}

static void print_flags(const struct flag *flag)
{
    for (; flag->name; flag++) {
        if (flag->options & FLAG_HIDDEN)
            continue;
        console_printf("\n.TP\n\\fB");
        if (flag->letter)
            console_printf("\\-%c, ", flag->letter);
        put("\\-\\-", flag->name);
        put("\\fR \\fI", flag->value);
        put("\\fR\n", flag->help);
    }
}

static void print_commands(const struct command_set *set, const struct strv *above)
{
    VEC_EACH (row, set->rows) {
        struct strv words = {0};
        struct invocation call;

        if ((*row)->options & COMMAND_HIDDEN)
            continue;
        for (size_t i = 0; i < above->len; i++)
            strv_add(&words, above->at[i]);
        strv_add(&words, (*row)->name);
        cli_find(&call, words.at);
        put("\n.SS ", buf_str(&call.words));
        put(" ", (*row)->usage);
        put("\n", (*row)->summary);
        if ((*row)->alias)
            put(". Alias: ", (*row)->alias);
        put(".", NULL);
        /* The last table, before the NULL, is that of all commands. */
        for (size_t i = 0; i + 2 < call.tables.len; i++)
            print_flags(call.tables.at[i]);
        print_commands(&call.below, &words);
        cli_release(&call);
        strv_release(&words);
    }
}

static int run(const struct args *args)
{
    static const char *const roots[][2] = {
        {"~/.config/", "Config and prompts; $XDG_CONFIG_HOME moves it"},
        {"~/.local/share/", "Sessions, logins and logs; $XDG_DATA_HOME moves it"},
        {"~/.local/state/", "What is remembered between runs; $XDG_STATE_HOME moves it"},
        {"~/.cache/", "What can be fetched again; $XDG_CACHE_HOME moves it"},
    };
    const char *name = identity()->name;
    struct invocation call;

    (void)args;
    cli_find(&call, (char *[]){NULL});
    console_printf(
        ".TH %s 1 \"\" \"%s\"\n.SH NAME\n%s \\- a coding agent for terminal and browser\n"
        ".SH SYNOPSIS\n.B %s\n[\\fICOMMAND\\fR] [\\fIFLAGS\\fR]\n.SH OPTIONS\nEvery command takes "
        "these.",
        name, identity()->version, name, name);
    print_flags(call.tables.at[call.tables.len - 2]);
    console_printf("\n.SH COMMANDS");
    print_commands(&call.below, &(struct strv){0});
    console_printf("\n.SH FILES");
    for (size_t i = 0; i < ARRAY_LEN(roots); i++)
        console_printf("\n.TP\n.I %s%s\n%s", roots[i][0], name, roots[i][1]);
    console_printf("\n");
    cli_release(&call);
    return 0;
}

const struct command command_manual = {
    .name = "manual",
    .summary = "Print the manual page, for `man -l -`",
    .run = run,
};
