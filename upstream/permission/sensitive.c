/* Commands whose effect leaves the machine or cannot be undone. Removing files depends on where
 * they are, so paths.c judges that. */
#include "base/text.h"
#include "permission/program.h"

enum { LEADING_OPERANDS = 4 }; /* a subcommand may follow the values of a few options */

static const char publishes[] = "publishes something";
static const char changes_remote[] = "changes or destroys something outside this project";
static const char discards[] = "discards work or history for good";
static const char endangers[] = "can damage this machine";

/* The program, then among its first operands one of `first` and after it one of `second`. */
static const struct {
    const char *names, *first, *second, *reason;
} table[] = {
    {"npm pnpm yarn bun deno lerna", "publish unpublish deprecate", NULL, publishes},
    {"cargo", "publish yank", NULL, publishes},
    {"poetry uv flit hatch pdm vsce ovsx dart flutter", "publish", NULL, publishes},
    {"twine", "upload", NULL, publishes},
    {"python python3 uv uvx pipx", "twine", "upload", publishes},
    {"npx bunx", "npm lerna vsce changeset jsr", "publish", publishes},
    {"gem", "push yank", NULL, publishes},
    {"docker podman helm nuget dotnet hg", "push", NULL, publishes},
    {"mvn mvnw gradle gradlew", "deploy publish", NULL, publishes},
    {"gh glab", "release", "create upload edit delete", publishes},
    {"gh glab", "pr mr", "create merge", publishes},
    {"gh glab", "repo gist", "create delete archive", changes_remote},
    {"terraform tofu pulumi cdk", "apply destroy up deploy", NULL, changes_remote},
    {"kubectl", "apply delete replace drain", NULL, changes_remote},
    {"helm", "install upgrade uninstall", NULL, changes_remote},
    {"vercel netlify fly flyctl firebase wrangler", "deploy", NULL, publishes},
    {"docker podman", "system volume", "prune rm", changes_remote},
    {"sudo doas su pkexec", NULL, NULL, "runs as another user"},
    {"mkfs mkswap fdisk sfdisk parted wipefs shutdown reboot poweroff halt", NULL, NULL, endangers},
    {"shred", NULL, NULL, discards},
};

/* The index of an early operand after `from` that is in `words`, or 0. */
static size_t find_operand(struct program program, size_t from, const char *words)
{
    for (int seen = 0; seen < LEADING_OPERANDS; seen++) {
        from = program_next_operand(program, from);
        if (word_listed(program_word(program, from), words))
            return from;
    }
    return 0;
}

static bool writes_to_device(struct program dd)
{
    for (size_t at = 1; at < dd.count; at++)
        if (str_starts(dd.words[at].text, "of=/dev/"))
            return !word_listed(dd.words[at].text, "of=/dev/null of=/dev/stdout");
    return false;
}

static bool git_discards(struct program command)
{
    const char *name = command.words[0].text;

    if (str_is(name, "reset"))
        return program_has_option(command, "", "hard");
    if (str_is(name, "clean"))
        return !program_has_option(command, "n", "dry-run");
    if (word_listed(name, "checkout switch"))
        return program_has_option(command, "f", "force discard-changes") ||
               program_has_word(command, "-- .");
    if (str_is(name, "restore"))
        return !program_has_option(command, "S", "staged") ||
               program_has_option(command, "W", "worktree");
    if (str_is(name, "branch"))
        return program_has_option(command, "D", "") ||
               (program_has_option(command, "d", "delete") &&
                program_has_option(command, "f", "force"));
    if (word_listed(name, "stash reflog"))
        return word_listed(program_word(command, 1), "drop clear expire delete");
    return word_listed(name, "filter-branch filter-repo");
}

static const char *git_sensitivity(struct program command)
{
    const char *name = command.words[0].text;

    if (word_listed(name, "push send-pack send-email") ||
        (word_listed(name, "subtree lfs") && find_operand(command, 0, "push")))
        return "pushes to another repository";
    return git_discards(command) ? discards : NULL;
}

const char *program_sensitivity(struct program program)
{
    const char *name = program_name(program);
    struct program git = program_git_command(program);

    if (git.count)
        return git_sensitivity(git);
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        if (!word_listed(name, table[i].names))
            continue;
        size_t at = table[i].first ? find_operand(program, 0, table[i].first) : 0;

        if (!table[i].first || (at && !program_has_word(program, "--dry-run") &&
                                (!table[i].second || find_operand(program, at, table[i].second))))
            return table[i].reason;
    }
    if (str_starts(name, "mkfs.") || (str_is(name, "dd") && writes_to_device(program)))
        return endangers;
    return str_is(name, "crontab") && program_has_option(program, "r", "") ? discards : NULL;
}
