#include "project/outline.h"

#include <strings.h>

#include "base/path.h"
#include "base/text.h"
#include "project/statement.h"

enum { MAX_SIGNATURE_BYTES = 140, MAX_SIGNATURE_SCAN = 2000, MAX_NAME_BYTES = 60 };

static const struct {
    enum language language;
    const char *extensions[15];
} languages[] = {
    {LANGUAGE_C, {"c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "cu", "m", "mm", "java", "cs"}},
    {LANGUAGE_GO, {"go"}},
    {LANGUAGE_JS, {"js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"}},
    {LANGUAGE_PYTHON, {"py", "pyi"}},
    {LANGUAGE_RUST, {"rs"}},
};

enum language language_of(const char *path)
{
    const char *extension = path_extension(path);

    for (size_t i = 0; *extension && i < ARRAY_LEN(languages); i++)
        for (const char *const *each = languages[i].extensions; *each; each++)
            if (strcasecmp(extension + 1, *each) == 0)
                return languages[i].language;
    return LANGUAGE_NONE;
}

char *language_glob(void)
{
    struct buf glob = {0};

    for (size_t i = 0; i < ARRAY_LEN(languages); i++)
        for (const char *const *each = languages[i].extensions; *each; each++)
            buf_printf(&glob, "%s%s", glob.len ? "," : "*.{", *each);
    buf_add_char(&glob, '}');
    return buf_detach(&glob);
}

struct outline outline_scan(enum language language, struct slice text)
{
    struct outline outline = {0};
    struct lexer lexer;

    lexer_init(&lexer, language, text);
    if (language == LANGUAGE_PYTHON)
        outline_by_indentation(&outline, &lexer);
    else if (language != LANGUAGE_NONE)
        outline_by_braces(&outline, &lexer);
    return outline;
}

uint32_t outline_open(struct outline *outline, uint32_t parent, const struct token *first,
                      struct slice name)
{
    uint32_t depth = parent ? outline->list.at[parent - 1].depth + 1 : 0;

    *VEC_PUSH(outline->list) = (struct declaration){
        name, first->text, first->comment, first->line, first->last_line, parent, depth};
    return (uint32_t)outline->list.len;
}

bool is_constant_name(struct slice name)
{
    size_t capitals = 0;

    for (size_t i = 0; i < name.len; i++) {
        if (name.data[i] >= 'a' && name.data[i] <= 'z')
            return false;
        capitals += name.data[i] >= 'A' && name.data[i] <= 'Z';
    }
    return capitals > 0;
}

const struct declaration *outline_enclosing(const struct outline *outline, uint32_t line)
{
    const struct declaration *found = NULL;

    VEC_EACH (each, outline->list) {
        if (each->first_line >= line)
            break;
        if (each->last_line >= line)
            found = each;
    }
    return found;
}

/* With each run of white space as one space, and none just inside brackets. */
static void add_squeezed(struct buf *out, struct slice text, size_t max_bytes)
{
    struct buf line = {0};
    char last = '(';
    bool spaced = false;
    size_t i = 0;

    for (; i < MIN_OF(text.len, MAX_SIGNATURE_SCAN) && line.len <= max_bytes; i++) {
        char byte = text.data[i];

        if ((unsigned char)byte <= ' ' || (byte == '\\' && spaced)) {
            spaced = true;
            continue;
        }
        if (spaced && last != '(' && byte != ')')
            buf_add_char(&line, ' ');
        buf_add_char(&line, last = byte);
        spaced = false;
    }
    bool cut = i < text.len || line.len > max_bytes;
    size_t len = line.len > max_bytes ? utf8_boundary(buf_slice(&line), max_bytes) : line.len;

    utf8_repair(out, slice_part(buf_slice(&line), 0, len));
    buf_add_str(out, cut ? "…" : "");
    buf_release(&line);
}

void outline_add_name(struct buf *out, const struct outline *outline,
                      const struct declaration *declaration)
{
    if (declaration->parent) {
        outline_add_name(out, outline, &outline->list.at[declaration->parent - 1]);
        buf_add_char(out, '.');
    }
    add_squeezed(out, declaration->name, MAX_NAME_BYTES);
}

void outline_add_signature(struct buf *out, const struct declaration *declaration)
{
    add_squeezed(out, declaration->signature, MAX_SIGNATURE_BYTES);
    if (declaration->is_named_last) {
        buf_add_str(out, " {…} ");
        add_squeezed(out, declaration->name, MAX_NAME_BYTES);
    }
}

static void add_row(struct buf *out, const struct declaration *declaration)
{
    buf_add_repeat(out, ' ', declaration->depth);
    buf_printf(out, "%u", declaration->first_line);
    if (declaration->last_line > declaration->first_line)
        buf_printf(out, "-%u", declaration->last_line);
    buf_add_char(out, ' ');
    outline_add_signature(out, declaration);
    buf_add_char(out, '\n');
}

/* Marks the declarations that fit, level by level. */
static void choose(bool *chosen, const struct outline *outline, uint32_t from_line,
                   size_t max_bytes)
{
    struct buf rows = {0};

    for (uint32_t depth = 0; depth <= OUTLINE_MAX_NESTING && rows.len < max_bytes; depth++) {
        for (size_t i = 0; i < outline->list.len && rows.len < max_bytes; i++) {
            const struct declaration *each = &outline->list.at[i];

            if (each->depth == depth && each->last_line >= from_line) {
                add_row(&rows, each);
                chosen[i] = true;
            }
        }
    }
    buf_release(&rows);
}

bool outline_add_map(struct buf *out, const struct outline *outline, uint32_t from_line,
                     size_t max_bytes)
{
    bool *chosen = xcalloc(outline->list.len + 1, sizeof(*chosen));
    size_t left_out = 0;
    uint32_t first_gap = 0;

    choose(chosen, outline, from_line, max_bytes);
    for (size_t i = 0; i < outline->list.len; i++) {
        const struct declaration *each = &outline->list.at[i];

        if (chosen[i])
            add_row(out, each);
        else if (each->last_line >= from_line && !left_out++)
            first_gap = each->first_line;
    }
    if (left_out)
        buf_printf(out, "(%zu more, from line %u)\n", left_out, first_gap);
    free(chosen);
    return !left_out;
}
