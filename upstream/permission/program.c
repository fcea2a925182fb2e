#include "permission/program.h"

#include "base/path.h"
#include "base/text.h"

bool word_listed(const char *word, const char *list)
{
    struct slice rest = slice_of(list), wanted = slice_of(word), item;

    if (!wanted.len || !list || !strstr(list, word))
        return false;
    while (slice_split(&rest, ' ', &item))
        if (slice_equal(item, wanted))
            return true;
    return false;
}

const char *program_name(struct program program)
{
    return path_name(program.words[0].text);
}

const char *program_word(struct program program, size_t index)
{
    return index < program.count ? program.words[index].text : NULL;
}

size_t program_next_operand(struct program program, size_t index)
{
    while (++index < program.count && program.words[index].text[0] == '-')
        ;
    return MIN_OF(index, program.count);
}

bool program_has_word(struct program program, const char *words)
{
    for (size_t at = 1; at < program.count; at++)
        if (word_listed(program.words[at].text, words))
            return true;
    return false;
}

static bool abbreviates(const char *given, const char *long_names)
{
    struct slice rest = slice_of(long_names), name;
    size_t len = strcspn(given, "=");

    while (len && slice_split(&rest, ' ', &name))
        if (len <= name.len && memcmp(given, name.data, len) == 0)
            return true;
    return false;
}

bool program_has_option(struct program program, const char *letters, const char *long_names)
{
    for (size_t i = 1; i < program.count; i++) {
        const char *word = program.words[i].text;

        if (str_starts(word, "--") ? abbreviates(word + 2, long_names)
                                   : *word == '-' && strpbrk(word + 1, letters))
            return true;
    }
    return false;
}

struct program program_git_command(struct program program)
{
    static const char with_value[] = "-C -c --git-dir --work-tree --namespace --config-env";
    size_t at = 1;

    if (!str_is(program_name(program), "git"))
        return (struct program){0};
    while (str_starts(program_word(program, at), "-"))
        at += 1 + word_listed(program_word(program, at), with_value);
    at = MIN_OF(at, program.count);
    return (struct program){program.words + at, program.count - at, program.open_ended};
}

static size_t naming_words(struct program program)
{
    static const char with_subcommand[] =
        "apt apt-get bash bazel brew bun bundle bunx cargo cmake composer conda dash deno dnf "
        "docker dotnet eval flutter gem git go gradle gradlew helm hg just ksh kubectl make mix "
        "mvn node npm npx perl php pip pip3 pipx pnpm podman poetry python python3 rake ruby "
        "rustup sh source . ssh svn swift systemctl terraform tmux uv uvx yarn zig zsh";
    static const char with_two[] = "aws az gcloud gh glab";
    static const char groups[] = "-m run exec dlx x compose container image network volume config "
                                 "remote stash submodule worktree mod tool pip";
    const char *name = program_name(program);

    if (word_listed(name, with_two))
        return 3;
    if (!word_listed(name, with_subcommand))
        return 1;
    return word_listed(program_word(program, 1), groups) ? 3 : 2;
}

size_t program_prefix_length(struct program program)
{
    size_t len = naming_words(program);

    if (len > program.count)
        return 0;
    for (size_t i = 0; i < len; i++) {
        const struct shell_word *word = &program.words[i];

        if (word->expands || (*word->text == '-' && !(i == 1 && str_is(word->text, "-m"))))
            return 0;
    }
    return len;
}
