#include "permission/fence.h"

#include <strings.h>

#include "base/text.h"

/* A list of what is allowed, since an alias can give any other name to a push. */
static bool stays_on_branch(struct program command)
{
    const char *name = command.words[0].text;

    /* With no path after its "--", a checkout changes branch. */
    return word_listed(name, "add apply clean commit mv reset restore revert rm") ||
           (str_is(name, "checkout") && program_has_word(command, "--") &&
            !str_is(program_word(command, command.count - 1), "--"));
}

static unsigned git_trips(struct program git)
{
    struct program command = program_git_command(git);

    if (!command.count)
        return git.open_ended ? FENCE_GIT : 0;
    if (program_is_read_only(git))
        return 0;
    unsigned trips = FENCE_COMMITS | (stays_on_branch(command) ? 0 : FENCE_GIT);

    for (const struct shell_word *word = git.words + 1; word < command.words; word++)
        if (str_is(word->text, "-C") || str_starts(word->text, "--git-dir") ||
            str_starts(word->text, "--work-tree"))
            trips |= FENCE_PATHS;
    return trips;
}

unsigned fence_trips(struct program program)
{
    const char *name = program_name(program);

    if (str_is(name, "git"))
        return git_trips(program);
    if (str_starts(name, "git-") || word_listed(name, "gh glab hub tea fj"))
        return FENCE_GIT;
    if (str_is(name, "rm") && program_has_option(program, "rR", "recursive") &&
        program_has_option(program, "f", "force"))
        return FENCE_HARM;
    return 0;
}

static const char *judge_command(unsigned fences, const struct claim *claim)
{
    unsigned tripped = fences & claim->trips;

    if ((fences & FENCE_GIT &&
         (claim->concern == CONCERN_HIDDEN || claim->concern == CONCERN_UNKNOWN)) ||
        (fences & FENCE_HARM && claim->concern == CONCERN_SENSITIVE))
        return claim->reason;
    if (tripped & FENCE_COMMITS)
        return "is refused: in this role git may only read";
    if (tripped & FENCE_GIT)
        return "is refused: this role may stage and commit, but not push, merge, rebase, change "
               "branch or config, or use the tracker";
    if (tripped & FENCE_PATHS)
        return "is refused: run git from the work tree itself, without -C";
    return tripped & FENCE_HARM ? "is refused: it removes a tree by force" : NULL;
}

/* Temporary folders, saved output and skills; nothing that a config adds. */
static bool is_free_by_default(const struct rules *rules, const char *pattern)
{
    for (size_t i = rules->list.len; i-- > 0;)
        if (rules->list.at[i].built_in &&
            rule_matches(&rules->list.at[i], "external_directory", pattern))
            return rules->list.at[i].action == ACTION_ALLOW;
    return false;
}

static bool is_gits(const char *path)
{
    for (struct slice rest = slice_of(path), name; slice_split(&rest, '/', &name);)
        if (name.len == 4 && strncasecmp(name.data, ".git", 4) == 0)
            return true;
    return false;
}

const char *fence_judge(const struct policy *policy, const char *permission,
                        const struct claim *claim)
{
    static const char outside[] = "is refused: this role is confined to its own folder";

    if (policy->fences && str_is(permission, "bash"))
        return judge_command(policy->fences, claim);
    if (!(policy->fences & FENCE_PATHS))
        return NULL;
    if (str_is(permission, "external_directory"))
        return is_free_by_default(&policy->rules, claim->pattern) ? NULL : outside;
    if (!str_is(permission, "edit"))
        return NULL;
    if (claim->concern)
        return claim->reason;
    if (is_gits(claim->pattern))
        return "is refused: it is one of git's own files";
    return *claim->pattern == '/' ? outside : NULL;
}
