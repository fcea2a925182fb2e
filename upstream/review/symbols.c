/* Definitions are told from uses by what stands around the name, so it works in any language,
 * roughly. */
#include <ctype.h>

#include "base/text.h"
#include "config/secrets.h"
#include "project/git.h"
#include "review/browse.h"

enum { MAX_PLACES = 500, MAX_NAME_BYTES = 200, MAX_TEXT_CHARS = 200 };

static const char *const declaring[] = {
    "class",    "const",     "def",   "define", "defn", "enum",   "fn",        "fun",    "func",
    "function", "interface", "let",   "macro",  "mod",  "module", "namespace", "object", "proc",
    "record",   "sub",       "trait", "type",   "val",  "var",    NULL};
static const char *const tagging[] = {"struct", "union", NULL};
static const char *const using[] = {"return", "await", "new",   "else",   "throw",  "yield",
                                    "if",     "while", "for",   "in",     "and",    "or",
                                    "not",    "case",  "match", "switch", "import", NULL};

static bool is_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte & 0x80;
}

static bool ends_in(struct slice text, const char *const *words)
{
    for (; *words; words++)
        if (slice_ends(text, *words) &&
            (text.len == strlen(*words) || !is_word(text.data[text.len - strlen(*words) - 1])))
            return true;
    return false;
}

/* Whether `before` could be only a type and its modifiers. */
static bool is_type(struct slice before)
{
    for (size_t i = 0; i < before.len; i++)
        if (!is_word(before.data[i]) && !strchr(" \t*&<>[]:", before.data[i]))
            return false;
    return !ends_in(before, using) && !slice_starts(before, "*");
}

static bool defines(struct slice line, size_t at, size_t len)
{
    struct slice before = slice_trim(slice_part(line, 0, at));
    struct slice after = slice_trim(slice_part(line, at + len, line.len));
    bool indented = isspace((unsigned char)line.data[0]), opens = slice_ends(after, "{");

    if (ends_in(before, tagging))
        return !after.len || slice_starts(after, "{") || slice_starts(after, "<");
    if (ends_in(before, declaring) || (slice_starts(before, "func (") && slice_ends(before, ")")))
        return true;
    if (!is_type(before))
        return false;
    if (slice_starts(after, "("))
        return opens || (!indented && before.len && !slice_ends(after, ";"));
    return !indented && slice_starts(after, "=") && !slice_starts(after, "==");
}

static bool is_definition(struct slice line, struct slice name)
{
    for (const char *at = line.data;
         (at = slice_find(slice_part(line, at - line.data, line.len), name)); at++) {
        size_t start = at - line.data, end = start + name.len;

        if ((!start || !is_word(at[-1])) && (end == line.len || !is_word(line.data[end])))
            return defines(line, start, name.len);
    }
    return false;
}

/* Each hit is "[ID:]PATH\0LINE\0TEXT\n". Definitions get the room first. */
static json *sort_hits(const struct project *project, struct slice rest, size_t prefix,
                       const char *name)
{
    json *definitions = json_array(), *uses = json_array();
    size_t defined = 0, used = 0;

    for (struct slice path, line, text; slice_split(&rest, '\0', &path) &&
                                        slice_split(&rest, '\0', &line) &&
                                        slice_line(&rest, &text);) {
        bool definition = is_definition(text, slice_of(name));
        size_t *count = definition ? &defined : &used;

        path = slice_part(path, prefix, path.len);
        /* One line of a config file does not show whether it holds a credential. */
        if (secrets_is_config_file(path.data) || ++*count > MAX_PLACES ||
            browse_is_secret(project, path.data))
            continue;

        struct buf whole = {0};
        buf_add_slice(&whole, slice_trim(text));
        secrets_mask_file_in(&whole, project->root, path.data);

        char *shown = text_one_line(buf_str(&whole), MAX_TEXT_CHARS);
        json_append(definition ? definitions : uses,
                    json_build("{path:S, line:I, text:s}", path,
                               (int64_t)strtoll(line.data, NULL, 10), shown));
        free(shown);
        buf_release(&whole);
    }
    for (size_t count = json_count(definitions) + json_count(uses); count > MAX_PLACES; count--)
        json_free(json_detach(uses, json_last(uses)));
    return json_build("{definitions:o, uses:o, more:b}", definitions, uses,
                      defined + used > MAX_PLACES);
}

json *browse_symbol(const struct project *project, const char *ref, const char *name,
                    struct error *err)
{
    if (str_blank(name) || strlen(name) > MAX_NAME_BYTES || strchr(name, '\n')) {
        error_fill(err, ERROR_INVALID, "a name has one line of at most %d bytes", MAX_NAME_BYTES);
        return NULL;
    }

    char *id = ref ? browse_commit_id(project, ref, err) : NULL;
    if (ref && !id)
        return NULL;

    struct buf out = {0};
    struct error own = {0};
    json *places = NULL;
    /* git fails without a word where nothing matches. */
    if (git_run(&out, project,
                GIT_ARGS("grep", "-zInwF", "--no-column", "--no-color", "--no-textconv", "-e", name,
                         id ? id : "--untracked", "--"),
                slice_of(""), &own) == 0 ||
        str_ends(own.message, ": "))
        places = sort_hits(project, buf_slice(&out), id ? strlen(id) + 1 : 0, name);
    else
        error_fill(err, own.kind, "%s", own.message);
    error_release(&own);
    buf_release(&out);
    free(id);
    return places;
}
