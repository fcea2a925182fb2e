/* Every simple command becomes a claim, and so does whatever it is told to run: a rule that allows
 * a wrapper says nothing about what is inside. */
#include "permission/command.h"

#include "base/text.h"
#include "permission/fence.h"
#include "permission/paths.h"

enum { MAX_WRAPPING = 8, MAX_COMMANDS = 2000 };

struct walk {
    struct command_effects *out;
    struct command_context context;
    int depth;
    size_t commands;
};

static void examine_script(struct walk *walk, const char *text, struct place *place);

static void add_words(struct buf *out, const struct shell_word *words, size_t count, bool raw)
{
    for (size_t i = 0; i < count; i++) {
        if (out->len)
            buf_add_char(out, ' ');
        buf_add_str(out, raw ? words[i].raw : words[i].text);
    }
}

static char *written_words(const struct shell_word *words, size_t count)
{
    struct buf out = {0};

    add_words(&out, words, count, true);
    return buf_detach(&out);
}

static void add_spelling(struct claim *claim, const char *name, const struct shell_word *arguments,
                         size_t count)
{
    struct buf text = {0};

    buf_add_str(&text, name);
    add_words(&text, arguments, count, false);
    if (!str_is(buf_str(&text), claim->pattern))
        strv_add_once(&claim->spellings, buf_str(&text));
    buf_release(&text);
}

static void add_spellings(struct claim *claim, struct program program)
{
    struct program git = program_git_command(program);

    strv_take(&claim->spellings, written_words(program.words, program.count));
    add_spelling(claim, program.words[0].text, program.words + 1, program.count - 1);
    add_spelling(claim, program_name(program), program.words + 1, program.count - 1);
    if (git.count)
        add_spelling(claim, "git", git.words, git.count);
}

static void raise_concern(struct claim *claim, enum concern concern, const char *reason)
{
    if (reason && concern > claim->concern) {
        claim->concern = concern;
        claim->reason = reason;
    }
}

static void add_unknown(struct walk *walk, const char *text, const char *reason)
{
    *VEC_PUSH(walk->out->commands) =
        (struct claim){xstrdup(text), .concern = CONCERN_UNKNOWN, .reason = reason, .writes = true};
}

static char *always_pattern(struct program program, size_t assignments)
{
    size_t len = program_prefix_length(program);
    char *prefix = written_words(program.words - assignments, assignments + len);
    char *pattern = len && !strpbrk(prefix, "*?") ? xasprintf("%s *", prefix) : NULL;

    free(prefix);
    return pattern;
}

static bool is_uncertain(const struct shell_word *word)
{
    return word->expands || word->globs;
}

/* Whether the words that say what runs are known only later. */
static bool is_hidden(struct program program, const struct wrapped *wrapped)
{
    struct program git = program_git_command(program);

    for (size_t i = 1; wrapped->script && i < program.count; i++)
        if (program.words[i].expands)
            return true;
    return is_uncertain(program.words) || (git.count && is_uncertain(git.words));
}

static const char hidden_reason[] = "runs a command that is known only later";

static void judge_program(struct claim *claim, struct program program, size_t assignments,
                          const struct wrapped *wrapped, const struct shell_command *command)
{
    const struct shell_word *all = program.words - assignments;
    bool in_system = !strchr(program.words[0].text, '/') ||
                     str_starts(program.words[0].text, "/bin/") ||
                     str_starts(program.words[0].text, "/usr/bin/");

    claim->trips = fence_trips(program);
    if (is_hidden(program, wrapped) || (wrapped->reads_stdin && !command->input)) {
        raise_concern(claim, CONCERN_HIDDEN, hidden_reason);
        claim->trips |= FENCE_GIT;
    }
    if (wrapped->reads_stdin && !command->input && command->piped)
        raise_concern(claim, CONCERN_SENSITIVE, "runs whatever is piped into it");
    raise_concern(claim, CONCERN_SENSITIVE, program_sensitivity(program));

    claim->writes =
        claim->concern || !((wrapped->transparent && in_system) || program_is_read_only(program));
    for (size_t i = 0; i < assignments; i++)
        claim->writes |= !assignment_is_harmless(all[i].text);
    if (!claim->concern)
        claim->always = always_pattern(program, assignments);
}

static bool examine_program(struct walk *walk, struct program program, size_t assignments,
                            const struct shell_command *command, struct place *place);

static bool examine_wrapped(struct walk *walk, struct program outer, const struct wrapped *wrapped,
                            const struct shell_command *command, struct place *place)
{
    const char *script = wrapped->reads_stdin ? command->input : wrapped->script;
    bool same_shell = word_listed(program_name(outer), "eval command builtin"), sure = true;
    struct place elsewhere = {0};

    if (!same_shell && !wrapped->moves)
        place_copy(&elsewhere, place);
    walk->depth++;
    VEC_EACH (inner, wrapped->programs)
        sure &= examine_program(walk, *inner, 0, command, same_shell ? place : &elsewhere);
    if (script)
        examine_script(walk, script, same_shell ? place : &elsewhere);
    walk->depth--;
    strv_release(&elsewhere.folders);
    return sure;
}

/* The `assignments` stand just before the program's words. Moves `place` as paths_follow does. */
static bool examine_program(struct walk *walk, struct program program, size_t assignments,
                            const struct shell_command *command, struct place *place)
{
    struct claim claim = {written_words(program.words - assignments, assignments + program.count)};
    struct wrapped wrapped = {0};

    if (walk->depth < MAX_WRAPPING && ++walk->commands < MAX_COMMANDS)
        program_unwrap(&wrapped, program);
    else
        raise_concern(&claim, CONCERN_UNKNOWN, "is too long or too deeply nested to judge");
    add_spellings(&claim, program);
    raise_concern(&claim, CONCERN_SENSITIVE,
                  paths_of_program(walk->out, &walk->context, place, program));
    judge_program(&claim, program, assignments, &wrapped, command);
    *VEC_PUSH(walk->out->commands) = claim;

    bool sure = examine_wrapped(walk, program, &wrapped, command, place);
    wrapped_release(&wrapped);
    return paths_follow(place, &walk->context, program) && sure;
}

/* A variable of the shell's own changes nothing for the programs that follow; PATH does. */
static bool reaches_programs(const char *assignment)
{
    char *name = xstrndup(assignment, shell_assigned_name(assignment));
    bool reaches =
        !assignment_is_harmless(assignment) &&
        (getenv(name) || word_listed(name, "PATH path HOME CDPATH PS4") ||
         str_starts(name, "BASH") || str_starts(name, "GIT_") || str_ends(name, "PAGER"));

    free(name);
    return reaches;
}

static void examine_assignments(struct walk *walk, const struct shell_command *command)
{
    VEC_EACH (word, command->words) {
        size_t len = shell_assigned_name(word->text);

        if (reaches_programs(word->text))
            *VEC_PUSH(walk->out->commands) = (struct claim){xstrdup(word->raw), .writes = true};
        if (command->certain && !walk->depth && word->expands &&
            (str_is(word->text + len, "=$(mktemp)") || str_is(word->text + len, "=$(mktemp -d)")))
            strv_take(&walk->context.temporaries, xstrndup(word->text, len));
    }
}

static bool examine_command(struct walk *walk, const struct shell_command *command,
                            struct place *place)
{
    size_t skip = command->assignments;

    VEC_EACH (redirect, command->redirects)
        paths_of_redirect(walk->out, &walk->context, place, redirect);
    if (skip == command->words.len) {
        examine_assignments(walk, command);
        return true;
    }
    return examine_program(walk,
                           (struct program){command->words.at + skip, command->words.len - skip},
                           skip, command, place);
}

/* `place` follows where the shell may be whatever has failed so far. A command behind && starts
 * exactly where the one before it ended. */
static void examine_script(struct walk *walk, const char *text, struct place *place)
{
    struct shell_script script = {0};
    bool parsed = shell_parse(&script, text);
    size_t count = MIN_OF(script.commands.len, (size_t)MAX_COMMANDS);
    struct place *ends = xcalloc(count + 1, sizeof(*ends));

    for (size_t i = 0; i < count; i++) {
        const struct shell_command *command = &script.commands.at[i];

        place_copy(&ends[i], command->after ? &ends[command->after - 1] : place);
        if (examine_command(walk, command, &ends[i]) && command->certain)
            place_copy(place, &ends[i]);
        else
            place_merge(place, &ends[i]);
    }
    for (size_t i = 0; i < script.suspects.len; i++)
        *VEC_PUSH(walk->out->commands) =
            (struct claim){xstrdup(script.suspects.at[i]), .concern = CONCERN_HIDDEN,
                           .reason = hidden_reason, .writes = true};
    if (!parsed || count < script.commands.len)
        add_unknown(walk, text, parsed ? "is too long to judge" : "could not be parsed");
    for (size_t i = 0; i < count; i++)
        strv_release(&ends[i].folders);
    free(ends);
    shell_script_release(&script);
}

void command_examine(struct command_effects *out, const struct command_context *context)
{
    struct walk walk = {out, *context};
    struct place place = {0};

    strv_add(&place.folders, context->directory);
    examine_script(&walk, context->line, &place);
    strv_release(&place.folders);
    strv_release(&walk.context.temporaries);
    if (walk.context.lookups > MAX_LOOKUPS)
        add_unknown(&walk, context->line, "names too many files to judge");
    /* A line with no program in it is still subject to the rules. */
    if (!out->commands.len)
        *VEC_PUSH(out->commands) = (struct claim){xstrdup(context->line)};
    out->commands.at[0].writes |= out->written.len || out->unknown.len;
    out->read_only = true;
    VEC_EACH (claim, out->commands)
        out->read_only &= !claim->writes;
}

void command_effects_release(struct command_effects *effects)
{
    VEC_EACH (claim, effects->commands)
        claim_release(claim);
    free(effects->commands.at);
    strv_release(&effects->read);
    strv_release(&effects->written);
    strv_release(&effects->reached);
    strv_release(&effects->unknown);
}
