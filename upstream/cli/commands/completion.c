/* The scripts hold no names. They pass the line to the program, which answers from its tables. */
#include "base/console.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"

/* "%" stands for the program's name. With no candidates, each falls back to files. */
static const struct {
    const char *shell, *text;
} scripts[] = {
    {"bash", "_%() {\n"
             "    local word rest\n"
             "    COMPREPLY=()\n"
             "    while read -r word rest; do\n"
             "        COMPREPLY+=(\"$word\")\n"
             "    done < <(% completion --line -- \"${COMP_WORDS[@]:1:COMP_CWORD}\")\n"
             "}\n"
             "complete -o default -F _% %\n"},
    {"zsh", "#compdef %\n"
            "_%() {\n"
            "    local -a found=(${(f)\"$(% completion --line -- \"${(@)words[2,CURRENT]}\")\"})\n"
            "    found=(\"${(@)found/$'\\t'/:}\")\n"
            "    _describe % found || _files\n"
            "}\n"
            "if [[ $funcstack[1] == _% ]]; then _%; else compdef _% %; fi\n"},
    {"fish", "function __%_complete\n"
             "    set -l words (commandline -opc)\n"
             "    set -e words[1]\n"
             "    set -l last (commandline -ct)\n"
             "    % completion --line -- $words \"$last\"; or __fish_complete_path \"$last\"\n"
             "end\n"
             "complete -c % -f -a '(__%_complete)'\n"},
};

static const struct flag flags[] = {
    {"line", 0, NULL, "List what the last word could become", FLAG_HIDDEN},
    {0},
};

static bool offer(const char *dashes, const char *name, const char *help, const char *typed)
{
    char *word = xasprintf("%s%s", dashes, name);
    bool fits = str_starts(word, typed);

    if (fits)
        console_printf("%s\t%s\n", word, help ? help : "");
    free(word);
    return fits;
}

static int complete_line(const struct strv *words)
{
    const char *typed = words->len ? words->at[words->len - 1] : "";
    char **before = xcalloc(words->len + 1, sizeof(*before));
    struct invocation call;
    bool found = false;

    for (size_t i = 0; i + 1 < words->len; i++)
        before[i] = words->at[i];
    cli_find(&call, before);
    VEC_EACH (row, call.below.rows)
        if (!call.rest.len && !((*row)->options & COMMAND_HIDDEN))
            found |= offer("", (*row)->name, (*row)->summary, typed);
    for (const struct flag **table = call.tables.at; *typed == '-' && *table; table++)
        for (const struct flag *flag = *table; flag->name; flag++)
            if (!(flag->options & FLAG_HIDDEN))
                found |= offer("--", flag->name, flag->help, typed);
    cli_release(&call);
    free(before);
    return !found;
}

static int run(const struct args *args)
{
    const char *login = env_get("SHELL");
    const char *shell = args->words.len ? args->words.at[0] : path_name(login ? login : "bash");

    if (json_bool(args->flags, "line", false))
        return complete_line(&args->words);
    for (size_t i = 0; i < ARRAY_LEN(scripts); i++) {
        struct slice rest = slice_of(scripts[i].text), piece;

        if (!str_is(shell, scripts[i].shell))
            continue;
        while (slice_split(&rest, '%', &piece))
            console_printf("%.*s%s", SLICE_ARGS(piece), rest.len ? identity()->name : "");
        return 0;
    }
    return console_error("there are completions for bash, zsh and fish, not for %s", shell);
}

const struct command command_completion = {
    .name = "completion",
    .usage = "[bash|zsh|fish]",
    .summary = "Print a shell's completion script",
    .flags = flags,
    .run = run,
    .max_words = -1,
};
