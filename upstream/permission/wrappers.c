/* Programs that run other programs. */
#include "base/text.h"
#include "permission/program.h"

enum {
    TRANSPARENT = 1,
    TAKES_ASSIGNMENTS = 2,
    ADDS_ARGUMENTS = 4,
    JOINS_WORDS = 8, /* into shell text */
};

struct wrapper {
    const char *names;
    const char *letters_with_value, *options_with_value;
    size_t operands; /* before the command */
    unsigned flags;
};

static const struct wrapper wrappers[] = {
    {"command builtin busybox noglob", "", "", 0, TRANSPARENT},
    {"env", "uCPa", "--unset --chdir --argv0", 0, TRANSPARENT | TAKES_ASSIGNMENTS},
    {"timeout gtimeout", "sk", "--signal --kill-after", 1, TRANSPARENT},
    {"nice", "n", "--adjustment", 0, TRANSPARENT},
    {"stdbuf", "ioe", "--input --output --error", 0, TRANSPARENT},
    {"xargs", "adEIJLnPsRS",
     "--arg-file --delimiter --max-args --max-procs --max-chars --process-slot-var", 0,
     TRANSPARENT | ADDS_ARGUMENTS},
    {"exec", "a", "", 0, 0},
    {"nohup setsid coproc unbuffer caffeinate chronic", "", "", 0, 0},
    {"time", "fo", "--format --output", 0, 0},
    {"ionice", "cn", "--class --classdata", 0, 0},
    {"taskset chrt", "", "", 1, 0},
    {"flock", "wE", "--timeout --wait --conflict-exit-code", 1, 0},
    {"strace ltrace", "eopsuE", "--output", 0, 0},
    {"sudo doas", "CDghpRrTtUu", "--user --group --chdir --prompt --host", 0, TAKES_ASSIGNMENTS},
    {"eval", "", "", 0, TRANSPARENT | JOINS_WORDS},
    {"watch", "n", "--interval", 0, JOINS_WORDS},
};

static void add_program(struct wrapped *out, struct program outer, size_t from, size_t to,
                        bool open_ended)
{
    if (from < to)
        *VEC_PUSH(out->programs) =
            (struct program){outer.words + from, to - from, open_ended || outer.open_ended};
}

static char *join_words(const char *first, struct program program, size_t from)
{
    struct buf script = {0};

    buf_add_str(&script, first);
    for (size_t i = from; i < program.count; i++)
        buf_printf(&script, "%s%s", script.len ? " " : "", program.words[i].text);
    return buf_detach(&script);
}

static bool takes_next_word(const struct wrapper *wrapper, const char *option)
{
    if (str_starts(option, "--"))
        return word_listed(option, wrapper->options_with_value);
    const char *letter = strpbrk(option + 1, wrapper->letters_with_value);
    return letter && !letter[1];
}

/* The text of env's -S, which holds the command; or NULL. */
static const char *split_string(const char *option)
{
    if (str_starts(option, "--split-string"))
        return option + strcspn(option, "=") + (strchr(option, '=') != NULL);
    option += 1 + strspn(option + 1, "iv0");
    return *option == 'S' ? option + 1 : NULL;
}

static void unwrap_listed(struct wrapped *out, struct program program,
                          const struct wrapper *wrapper)
{
    const char *name = program_name(program), *word;
    size_t at = 1;

    for (; str_starts(word = program_word(program, at), "-"); at++) {
        if (str_is(name, "env") && split_string(word)) {
            out->script = join_words(split_string(word), program, at + 1);
            return;
        }
        out->moves |= str_starts(word, "-C") || str_starts(word, "-D") || str_starts(word, "--chd");
        at += takes_next_word(wrapper, word);
    }
    out->transparent = wrapper->flags & TRANSPARENT;
    if (str_is(name, "command") && word_listed(program_word(program, 1), "-v -V"))
        return;
    at += wrapper->operands;
    for (; wrapper->flags & TAKES_ASSIGNMENTS && str_holds(program_word(program, at), "="); at++)
        out->transparent &= assignment_is_harmless(program.words[at].text);
    /* A variable among its own arguments could split into a command. */
    for (size_t i = 1; i < MIN_OF(at, program.count); i++)
        out->transparent &= !program.words[i].expands;
    out->transparent &= at < program.count || !program.open_ended;
    if (str_is(program_word(program, at), "-c"))
        out->script = join_words(NULL, program, at + 1);
    else if (wrapper->flags & JOINS_WORDS)
        out->script = join_words(NULL, program, at);
    else
        add_program(out, program, at, program.count, wrapper->flags & ADDS_ARGUMENTS);
}

static void unwrap_shell(struct wrapped *out, struct program program)
{
    bool has_text = false, from_stdin = false, plain = true;
    size_t at = 1;

    for (const char *word; (word = program_word(program, at)) && strspn(word, "-+"); at++) {
        bool is_short = word[1] != '-';

        has_text |= is_short && strchr(word, 'c');
        from_stdin |= is_short && strchr(word, 's');
        plain &= !word[1 + strspn(word + 1, "ceuxo")];
        at += is_short ? strpbrk(word, "oO") != NULL : word_listed(word, "--rcfile --init-file");
    }
    if (has_text)
        out->script = xstrdup(program_word(program, at));
    out->reads_stdin = !has_text && (from_stdin || at >= program.count) &&
                       !word_listed(program_word(program, 1), "--version --help");
    out->transparent = out->script && plain && !program.open_ended;
}

static void unwrap_find(struct wrapped *out, struct program program)
{
    for (size_t at = 1; at < program.count; at++) {
        const char *action = program.words[at].text;
        size_t from = at + 1;

        if (!word_listed(action, "-exec -execdir -ok -okdir"))
            continue;
        while (++at < program.count && !str_is(program.words[at].text, ";") &&
               !(str_is(program.words[at].text, "+") && str_is(program.words[at - 1].text, "{}")))
            ;
        out->moves |= str_ends(action, "dir");
        add_program(out, program, from, at, true);
    }
}

/* The index of the word after the first that is in `markers`, or the count. */
static size_t index_after(struct program program, const char *markers)
{
    for (size_t at = 1; at < program.count; at++)
        if (word_listed(program.words[at].text, markers))
            return at + 1;
    return program.count;
}

void program_unwrap(struct wrapped *out, struct program program)
{
    const char *name = program_name(program);

    for (size_t i = 0; i < ARRAY_LEN(wrappers); i++)
        if (word_listed(name, wrappers[i].names))
            unwrap_listed(out, program, &wrappers[i]);
    if (word_listed(name, "sh bash zsh dash ksh ash"))
        unwrap_shell(out, program);
    else if (str_is(name, "find"))
        unwrap_find(out, program);
    else if (word_listed(name, "fd fdfind"))
        add_program(out, program, index_after(program, "-x -X --exec --exec-batch"), program.count,
                    true);
    else if (word_listed(name, "su script"))
        out->script = xstrdup(program_word(program, index_after(program, "-c -qc --command")));
    else if (str_is(name, "trap") && program_next_operand(program, 0) + 1 < program.count)
        out->script = xstrdup(program_word(program, program_next_operand(program, 0)));
}

void wrapped_release(struct wrapped *wrapped)
{
    free(wrapped->programs.at);
    free(wrapped->script);
}
