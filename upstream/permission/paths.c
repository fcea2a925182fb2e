#include "permission/paths.h"

#include <glob.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_FOLDERS = 8,
    MAX_BRACE_WORDS = 256,
    MAX_BRACE_LISTS = 8,
    MAX_GLOB_LEVELS = 2,
    LINE_BYTES_A_LOOKUP = 1024
};

enum use {
    USE_NAMED,
    USE_READ,
    USE_SEARCHED, /* read, and may be a folder */
    USE_WRITTEN,
    USE_REMOVED,
};

static const struct shell_word home = {"~", "~"};
static const char changers[] = "chgrp chmod chown cp install ln mkdir mv rmdir touch truncate";
static const char searchers[] = "egrep fgrep grep rg";
static const char readers[] =
    "awk base64 bat cat cmp column comm cut diff fold gawk head hexdump "
    "join jq less more nl od paste rev sed sort strings tac tail uniq xxd";

void place_copy(struct place *to, const struct place *from)
{
    struct strv folders = {0};

    for (size_t i = 0; i < from->folders.len; i++)
        strv_add(&folders, from->folders.at[i]);
    strv_release(&to->folders);
    to->folders = folders;
}

void place_merge(struct place *place, const struct place *other)
{
    for (size_t i = 0; place->folders.len && i < other->folders.len; i++)
        strv_add_once(&place->folders, other->folders.at[i]);
    if (!other->folders.len || place->folders.len > MAX_FOLDERS)
        strv_release(&place->folders);
}

static const char name_characters[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/* How often a name stands where it may be assigned: not behind a $, in an option or in a path. */
static size_t mentions(const char *line, const char *name)
{
    size_t count = 0;

    for (const char *at = line; *at;) {
        size_t len = strspn(at, name_characters);
        bool harmless = at > line && (strchr("$-/.", at[-1]) || (at[-1] == '{' && at[len] == '}'));

        count += !harmless && slice_is((struct slice){at, len}, name);
        at += MAX_OF(len, 1);
    }
    return count;
}

/* The path that a variable holds, or for one from mktemp a path like it; NULL if not known. */
static char *variable_path(const struct command_context *context, const char *name)
{
    const char *temporary = env_get("TMPDIR");

    if (strv_has(&context->temporaries, name) && mentions(context->line, name) == 1 &&
        !mentions(context->line, "TMPDIR"))
        return path_join(temporary ? temporary : "/tmp", "tmp.XXXXXXXXXX");
    if (!word_listed(name, "HOME PWD TMPDIR") || mentions(context->line, name))
        return NULL;
    return xstrdup(str_is(name, "PWD") ? "." : env_get(name));
}

static char *spell_variable(const struct shell_word *word, const struct command_context *context)
{
    bool braced = str_starts(word->text, "${");
    const char *start = word->text + 1 + braced, *rest = start + strspn(start, name_characters);

    if (*word->text != '$' || strpbrk(word->raw, "'\\") || strpbrk(rest, "$`(") ||
        (braced && *rest != '}'))
        return NULL;
    char *name = xstrndup(start, rest - start), *base = variable_path(context, name);
    char *path = base ? xasprintf("%s%s", base, rest + braced) : NULL;

    free(base);
    free(name);
    return path;
}

/* The path that a word stands for, which may be relative and hold wildcards; NULL if not known. */
static char *spell_out(const struct shell_word *word, const struct command_context *context)
{
    const char *text = word->text;

    if (word->expands)
        return spell_variable(word, context);
    if (*word->raw != '~')
        return xstrdup(text);
    return text[1] && text[1] != '/' ? NULL : xasprintf("%s%s", path_home(), text + 1);
}

/* Removing a symlink leaves its target alone, so there the last name is not followed. */
static void add_real(struct strv *out, const char *path, enum use use)
{
    const char *name = path_name(path);

    if (use != USE_REMOVED || !*name || word_listed(name, ". ..")) {
        strv_take(out, path_real(path));
        return;
    }
    char *parent = path_parent(path), *real = path_real(parent);

    strv_take(out, path_join(real, name));
    free(real);
    free(parent);
}

/* A pattern with wildcards at many levels could walk a whole disk, so it stands for itself. */
static void add_matches(struct strv *out, const char *pattern, enum use use)
{
    struct slice rest = slice_of(pattern), name;
    size_t levels = 0, before = out->len;
    glob_t found = {0};

    while (slice_split(&rest, '/', &name))
        levels += strcspn(name.data, "*?[") < name.len;
    if (levels && levels <= MAX_GLOB_LEVELS && glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_real(out, found.gl_pathv[i], use);
    globfree(&found);
    if (out->len == before)
        add_real(out, pattern, use);
}

/* Adds what a word's {a,b} lists stand for, last list first. False if that is too much. */
static bool expand_braces(struct strv *out, const char *word)
{
    const char *open = strrchr(word, '{'), *close = open ? strchr(open, '}') : NULL;
    bool fits = out->len < MAX_BRACE_WORDS && slice_count(slice_of(word), '{') <= MAX_BRACE_LISTS;

    if (!close) {
        strv_add(out, word);
        return fits;
    }
    for (const char *item = open + 1; fits && item <= close;) {
        int len = (int)strcspn(item, ",}");
        char *next = xasprintf("%.*s%.*s%s", (int)(open - word), word, len, item, close + 1);

        fits = expand_braces(out, next);
        free(next);
        item += len + 1;
    }
    return fits;
}

/* Adds every resolved path that a word may name. False if that is not known. */
static bool resolve(struct strv *out, struct command_context *context, const struct place *place,
                    const struct shell_word *word, enum use use)
{
    struct strv paths = {0};

    /* A variable costs a search of the line. */
    context->lookups += word->expands ? 1 + strlen(context->line) / LINE_BYTES_A_LOOKUP : 0;
    char *spelled = context->lookups > MAX_LOOKUPS ? NULL : spell_out(word, context);

    if (!spelled)
        return false;
    bool known = !word->globs || expand_braces(&paths, spelled);

    if (!word->globs)
        strv_add(&paths, spelled);
    free(spelled);
    for (size_t i = 0; known && i < paths.len; i++) {
        bool absolute = *paths.at[i] == '/';

        known = absolute || place->folders.len;
        for (size_t j = 0; j < (absolute ? 1 : place->folders.len); j++) {
            char *path = path_join(absolute ? "" : place->folders.at[j], paths.at[i]);

            (word->globs ? add_matches : add_real)(out, path, use);
            free(path);
        }
    }
    context->lookups += out->len;
    strv_release(&paths);
    return known;
}

static bool is_stream(const struct shell_word *word)
{
    const char *text = word->text;

    if (str_starts(word->raw, "<(") || str_starts(word->raw, ">("))
        return true; /* its commands are judged on their own */
    if (str_starts(text, "/dev/fd/"))
        return !text[strlen("/dev/fd/") + strspn(text + strlen("/dev/fd/"), "0123456789")];
    return str_starts(text, "/dev/") &&
           word_listed(text + strlen("/dev/"), "null stdin stdout stderr tty zero random urandom");
}

static void add_use(struct command_effects *out, struct command_context *context,
                    const struct place *place, const struct shell_word *word, enum use use)
{
    struct strv paths = {0};

    if (is_stream(word))
        return;
    if (!resolve(&paths, context, place, word, use) && use == USE_WRITTEN)
        strv_add(&out->unknown, word->raw);
    for (size_t i = 0; i < paths.len; i++) {
        const char *path = paths.at[i];

        /* A reader's argument that names no file is a pattern or an option's value. */
        if (use == USE_READ || use == USE_SEARCHED) {
            bool is_folder = folder_exists(path);

            if (is_folder ? use == USE_READ : !file_exists(path))
                continue;
            if (!is_folder)
                strv_add(&out->read, path);
        }
        if (use == USE_WRITTEN)
            strv_add(&out->written, path);
        strv_add(&out->reached, path);
    }
    strv_release(&paths);
}

void paths_of_redirect(struct command_effects *out, struct command_context *context,
                       const struct place *place, const struct shell_redirect *redirect)
{
    add_use(out, context, place, &redirect->target, redirect->writes ? USE_WRITTEN : USE_READ);
}

static bool is_precious(const struct command_context *context, const char *path)
{
    return path_within(path, context->root) || path_within(path, path_home()) ||
           str_is(path_name(path), ".git") || path_name(path) == path + 1;
}

/* Whether removing what a word names, with all below it, might take the project, its history or the
 * home folder. */
static bool removes_too_much(struct command_context *context, const struct place *place,
                             const struct shell_word *word)
{
    struct shell_word whole = *word;
    struct strv paths = {0};

    /* Everything in a folder is as much as the folder. */
    if (word->globs && word_listed(path_name(word->text), "* ** .*"))
        whole.text = xasprintf("%.*s.", (int)(path_name(word->text) - word->text), word->text);
    bool too_much = !resolve(&paths, context, place, &whole, USE_REMOVED);

    for (size_t i = 0; i < paths.len; i++)
        too_much |= is_precious(context, paths.at[i]);
    if (whole.text != word->text)
        free(whole.text);
    strv_release(&paths);
    return too_much;
}

static const char too_much_reason[] = "may remove the project, its history or your home folder";

static const char *paths_of_find(struct command_effects *out, struct command_context *context,
                                 const struct place *place, struct program find)
{
    static const char filters[] = "-name -iname -path -ipath -regex -iregex -empty -newer -mtime "
                                  "-mmin -size";
    static const struct shell_word here = {".", "."};
    bool deletes = program_has_word(find, "-delete rm");
    bool sweeps = deletes && !program_has_word(find, filters), too_much = false;
    size_t at = 1;

    for (; at < find.count && !strchr("-(!", *find.words[at].text); at++) {
        if (deletes || program_has_word(find, "-exec -execdir"))
            add_use(out, context, place, &find.words[at], USE_NAMED);
        too_much |= sweeps && removes_too_much(context, place, &find.words[at]);
    }
    too_much |= sweeps && at == 1 && removes_too_much(context, place, &here);
    return too_much ? too_much_reason : NULL;
}

/* How a program uses the operand at `at`; false if it is not known to take files. */
static bool use_of(struct program program, size_t at, bool is_first, enum use *use)
{
    const char *name = program_name(program);

    if (str_is(name, "tee"))
        *use = USE_WRITTEN;
    else if (word_listed(name, readers) || (str_is(name, "cp") && at + 1 < program.count))
        *use = str_is(name, "cp") ? USE_SEARCHED : USE_READ;
    else if (word_listed(name, searchers))
        *use = is_first ? USE_READ : USE_SEARCHED;
    else if (word_listed(name, "rm unlink"))
        *use = USE_REMOVED;
    else if (word_listed(name, changers) || word_listed(name, "cd pushd"))
        *use = USE_NAMED;
    else
        return false;
    return true;
}

const char *paths_of_program(struct command_effects *out, struct command_context *context,
                             const struct place *place, struct program program)
{
    const char *name = program_name(program), *reason = NULL;
    bool recursive = str_is(name, "rm") && program_has_option(program, "rR", "recursive");
    bool options_ended = false, is_first = true;
    enum use use;

    if (str_is(name, "find"))
        return paths_of_find(out, context, place, program);
    if (str_is(name, "cd") && program.count == 1)
        add_use(out, context, place, &home, USE_NAMED);
    for (size_t at = 1; at < program.count && use_of(program, at, is_first, &use); at++) {
        const struct shell_word *word = &program.words[at];

        if (!options_ended && *word->text == '-') {
            options_ended = str_is(word->text, "--");
            continue;
        }
        /* A search pattern is no file, even if one has that name. */
        if (!is_first || !word_listed(name, searchers) ||
            program_has_option(program, "ef", "regexp file"))
            add_use(out, context, place, word, use);
        if (recursive && removes_too_much(context, place, word))
            reason = too_much_reason;
        is_first = false;
    }
    return reason;
}

bool paths_follow(struct place *place, struct command_context *context, struct program program)
{
    const char *name = program_name(program);
    size_t at = program_next_operand(program, 0);
    const struct shell_word *target = at < program.count ? &program.words[at] : &home;
    struct strv folders = {0};

    if (!word_listed(name, "cd pushd popd"))
        return true;
    bool goes_back = at == program.count && (program.count > 1 || !str_is(name, "cd"));
    bool sure = true;

    if (goes_back || !resolve(&folders, context, place, target, USE_NAMED) ||
        folders.len > MAX_FOLDERS)
        strv_release(&folders);
    for (size_t i = 0; i < folders.len; i++)
        sure &= folder_exists(folders.at[i]);
    strv_release(&place->folders);
    place->folders = folders;
    return sure;
}
