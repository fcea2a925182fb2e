/* Programs known to change nothing. Whatever is in doubt is not one of them. */
#include <ctype.h>

#include "base/text.h"
#include "permission/program.h"

/* No argument makes these write or run anything. */
static const char always[] =
    ": [ basename break cat cd cksum cmp column comm continue cut df diff dirname du echo egrep "
    "exit expand expr false fgrep fmt fold free grep head hexdump id join jq ls md5sum nl nproc od "
    "paste popd printenv ps pushd pwd readlink realpath return rev seq sha1sum sha256sum sha512sum "
    "shasum sleep stat strings tac tail test tr true type uname uptime wc whereis which whoami";

/* These do so only with one of the options listed. */
static const struct {
    const char *names, *letters, *long_names;
} unless_told[] = {
    {"sort", "o", "output compress-program"},
    {"rg", "", "pre hostname-bin"},
    {"fd fdfind", "xX", "exec-batch"},
    {"tree", "oR", ""},
    {"file", "C", "compile"},
    {"base64", "o", "output"},
    {"printf", "v", ""},
    {"set", "ak", ""},
};

static size_t operand_count(struct program program)
{
    size_t count = 0;

    for (size_t at = 1; at < program.count; at++) {
        const struct shell_word *word = &program.words[at];

        count += word->globs ? 2 : *word->text != '-' || !word->text[1];
    }
    return count;
}

/* Whether every word after the first is in `options`, or is an operand and those are allowed. */
static bool has_only(struct program program, const char *options, bool operands)
{
    for (size_t at = 1; at < program.count; at++) {
        const char *word = program.words[at].text;
        char *name = xstrndup(word, strcspn(word, "="));
        bool fine = *word == '-' ? word_listed(name, options) : operands;

        free(name);
        if (!fine)
            return false;
    }
    return true;
}

static bool git_only_reads(struct program git)
{
    static const char viewing[] =
        "blame cat-file check-ignore cherry count-objects describe diff diff-files diff-index "
        "diff-tree for-each-ref grep log ls-files ls-tree merge-base name-rev range-diff rev-list "
        "rev-parse shortlog show show-branch show-ref status version whatchanged";
    static const char listing[] = "-a -r -v -vv -l -n --all --remotes --verbose --list --contains "
                                  "--merged --no-merged --points-at --show-current --sort --format";
    struct program command = program_git_command(git);

    if (!command.count)
        return false;
    for (const struct shell_word *word = git.words + 1; word < command.words; word++)
        if (*word->text == '-' && !word_listed(word->text, "-C -P --no-pager --no-optional-locks"))
            return false;
    const char *name = command.words[0].text, *first = program_word(command, 1);

    if (program_has_option(command, "O", "output open-files-in-pager"))
        return false;
    if (word_listed(name, "branch tag"))
        return has_only(
            command, listing,
            program_has_word(command, "-l --list --contains --merged --no-merged --points-at"));
    if (str_is(name, "config"))
        return word_listed(first, "get list") ||
               (has_only(command, "-l --list --get --get-all --get-regexp --global --local",
                         true) &&
                (operand_count(command) < 2 || str_starts(first, "--get")));
    if (str_is(name, "remote"))
        return has_only(command, "-v --verbose", false) || str_is(first, "get-url");
    if (word_listed(name, "stash worktree"))
        return word_listed(first, "list show");
    if (str_is(name, "reflog"))
        return !program_has_word(command, "expire delete drop write");
    return word_listed(name, viewing);
}

/* Past the next unescaped `delimiter`, or NULL. */
static const char *past(const char *at, char delimiter)
{
    for (; at && *at; at++) {
        if (*at == delimiter)
            return at + 1;
        at += *at == '\\' && at[1];
    }
    return NULL;
}

/* Addresses, printing, deleting and substituting; not the commands and flags w and e. */
static bool sed_script_only_prints(const char *at)
{
    while (at && *at) {
        if (*at == '/') {
            at = past(at + 1, '/');
        } else if (*at == 's' && ispunct((unsigned char)at[1])) {
            at = past(past(at + 2, at[1]), at[1]);
            at = at ? at + strspn(at, "giI") : NULL;
        } else {
            at = strchr("0123456789,$+~!;{} \npdqQnN=", *at) ? at + 1 : NULL;
        }
    }
    return at;
}

static bool sed_only_prints(struct program sed)
{
    size_t first = program_next_operand(sed, 0);

    for (size_t at = 1; at < sed.count; at++)
        if ((at == first || str_is(sed.words[at - 1].text, "-e")) &&
            !sed_script_only_prints(sed.words[at].text))
            return false;
    return has_only(sed, "-n -e -E -r -s -z -nE -En --quiet", true);
}

static bool awk_only_prints(struct program awk)
{
    for (size_t at = 1; at < awk.count; at++) {
        const char *word = awk.words[at].text, *print = strstr(word, "print");

        if (*word == '-'
                ? !str_starts(word, "-F") && !str_starts(word, "-v")
                : strpbrk(word, "|@") || strstr(word, "system") || (print && strchr(print, '>')))
            return false;
    }
    return true;
}

static bool sets_only_its_own_variables(struct program read)
{
    for (size_t at = 1; at < read.count; at++)
        for (const char *letter = read.words[at].text; *letter; letter++)
            if (isupper((unsigned char)*letter) || *letter == '[')
                return false;
    return true;
}

/* Here every argument is known. */
static bool arguments_only_read(struct program program, const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(unless_told); i++)
        if (word_listed(name, unless_told[i].names))
            return !program_has_option(program, unless_told[i].letters, unless_told[i].long_names);
    if (str_is(name, "git") && git_only_reads(program))
        return true;
    if (str_is(name, "find"))
        return !program_has_word(program, "-delete -fls -fprint -fprint0 -fprintf");
    if (str_is(name, "sed"))
        return sed_only_prints(program);
    if (word_listed(name, "awk gawk mawk"))
        return awk_only_prints(program);
    if (word_listed(name, "uniq xxd"))
        return operand_count(program) < 2; /* the second is where they write */
    if (str_is(name, "read"))
        return sets_only_its_own_variables(program);
    if (str_is(name, "date"))
        return has_only(program, "-u -I -R", false) ||
               (program.count == 2 && *program.words[1].text == '+');
    return program.count == 2 && str_is(program.words[1].text, "--version") &&
           word_listed(name, "bash cargo cc clang cmake deno gcc git java make node npm perl php "
                             "pip python python3 ruby rustc tsc");
}

bool program_is_read_only(struct program program)
{
    const char *path = program.words[0].text, *name = program_name(program);
    struct slice folder = {path, name - path};

    if (folder.len && !slice_is(folder, "/bin/") && !slice_is(folder, "/usr/bin/"))
        return false;
    if (word_listed(name, always))
        return true;
    if (str_is(name, "printf") && program.count > 1 && !program.words[1].expands)
        return *program.words[1].text != '-';
    /* A variable or a brace list could turn into any option. */
    for (size_t at = 1; at < program.count; at++) {
        const struct shell_word *word = &program.words[at];

        if (word->expands || (word->globs && strspn(word->text, "-{")))
            return false;
    }
    return !program.open_ended && arguments_only_read(program, name);
}

bool assignment_is_harmless(const char *word)
{
    char *name = xstrndup(word, shell_assigned_name(word));
    bool harmless = str_starts(name, "LC_") || word_listed(name, "CI COLUMNS IFS LANG NO_COLOR TZ");

    free(name);
    return harmless;
}
