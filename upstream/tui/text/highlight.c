#include "tui/text/highlight.h"

#include <ctype.h>

#include "base/path.h"
#include "base/text.h"
#include "tui/text/languages.h"
#include "tui/text/wrap.h"

enum { WORD_MAX_BYTES = 24 };

struct token {
    size_t len;
    enum role role;
};

static bool is_listed(const char *list, struct slice word, bool any_case)
{
    char spaced[WORD_MAX_BYTES + 3] = " ";

    if (!list || !word.len || word.len > WORD_MAX_BYTES)
        return false;
    for (size_t i = 0; i < word.len; i++)
        spaced[i + 1] = (char)(any_case ? tolower((unsigned char)word.data[i]) : word.data[i]);
    spaced[word.len + 1] = ' ';
    return strstr(list, spaced) != NULL;
}

struct highlighter highlighter_for(const char *name)
{
    const char *file = path_name(name ? name : ""), *dot = strrchr(file, '.');

    for (const struct language *language = languages; language->names; language++)
        if (is_listed(language->names, slice_of(file), true) ||
            (dot && is_listed(language->names, slice_of(dot + 1), true)))
            return (struct highlighter){language};
    return (struct highlighter){0};
}

static bool opens(struct slice rest, const char *opener)
{
    return opener && *opener == *rest.data && slice_starts(rest, opener);
}

/* The offset past `closer`, or 0 if it does not come. */
static size_t find_close(struct slice rest, size_t from, const char *closer, bool escapes)
{
    for (size_t at = from; at < rest.len; at++)
        if (escapes && rest.data[at] == '\\')
            at++;
        else if (opens(slice_part(rest, at, rest.len), closer))
            return at + strlen(closer);
    return 0;
}

static struct token read_open(struct highlighter *highlighter, struct slice rest, size_t from)
{
    enum role role = highlighter->open_role;
    size_t len = find_close(rest, from, highlighter->closer, role == ROLE_STRING);

    if (len)
        highlighter->closer = NULL;
    return (struct token){len ? len : rest.len, role};
}

static struct token open_long(struct highlighter *highlighter, struct slice rest,
                              const char *opener, const char *closer, enum role role)
{
    highlighter->closer = closer;
    highlighter->open_role = role;
    return read_open(highlighter, rest, strlen(opener));
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

static size_t word_len(const struct language *language, struct slice rest, size_t from)
{
    bool dashed = language->syntax & SYNTAX_DASHED_WORDS;

    while (from < rest.len && (is_word_byte(rest.data[from]) || (dashed && rest.data[from] == '-')))
        from++;
    return from;
}

static bool is_key(const struct language *language, struct slice rest, size_t len)
{
    while (len < rest.len && rest.data[len] == ' ')
        len++;
    return language->syntax & SYNTAX_KEYS && len < rest.len &&
           (rest.data[len] == '=' ||
            (rest.data[len] == ':' && !slice_starts(slice_part(rest, len, rest.len), "://")));
}

static struct token read_word(const struct language *language, struct slice rest, char before)
{
    struct slice word = {rest.data, word_len(language, rest, 1)};
    bool any_case = language->syntax & SYNTAX_ANY_CASE;
    enum role role = ROLE_TEXT;

    if (language->syntax & SYNTAX_TAGS)
        role = ROLE_TEXT;
    else if (isdigit((unsigned char)*word.data))
        role = ROLE_NUMBER;
    else if (is_key(language, rest, word.len))
        role = ROLE_FUNCTION;
    else if (before != '.' && is_listed(language->keywords, word, any_case))
        role = ROLE_KEYWORD;
    else if (before != '.' && is_listed(language->types, word, any_case))
        role = ROLE_TYPE;
    else if (word.len < rest.len && rest.data[word.len] == '(')
        role = ROLE_FUNCTION;
    else if (language->syntax & SYNTAX_CAPITAL_TYPES && word.len > 1 &&
             isupper((unsigned char)word.data[0]) && islower((unsigned char)word.data[1]))
        role = ROLE_TYPE;
    return (struct token){word.len, role};
}

static struct token read_string(const struct language *language, struct slice rest)
{
    size_t len = find_close(rest, 1, (char[]){*rest.data, '\0'}, true);

    len = len ? len : rest.len;
    return (struct token){len, is_key(language, rest, len) ? ROLE_FUNCTION : ROLE_STRING};
}

static struct token read_char_literal(struct slice rest)
{
    enum { ESCAPE_MAX_BYTES = 12 };
    struct slice inside = slice_part(rest, 1, ESCAPE_MAX_BYTES);
    size_t most = slice_starts(inside, "\\") ? ESCAPE_MAX_BYTES : grapheme_first(inside).len + 2;
    size_t len = find_close(slice_part(rest, 0, most), 1, "'", true);

    return len ? (struct token){len, ROLE_STRING} : (struct token){1, ROLE_TEXT};
}

/* `before` is the byte that precedes, or a space. */
static struct token read_token(struct highlighter *highlighter, struct slice rest, char before)
{
    const struct language *language = highlighter->language;
    unsigned syntax = language->syntax;
    char first = *rest.data;

    if (highlighter->closer)
        return read_open(highlighter, rest, 0);
    if (is_word_byte(first))
        return read_word(language, rest, before);
    if (opens(rest, language->block_open))
        return open_long(highlighter, rest, language->block_open, language->block_close,
                         ROLE_COMMENT);
    if (opens(rest, language->line_comment) &&
        (!(syntax & SYNTAX_SPACED_COMMENT) || isspace((unsigned char)before)))
        return (struct token){rest.len, ROLE_COMMENT};
    for (size_t i = 0; i < ARRAY_LEN(language->long_quotes); i++)
        if (opens(rest, language->long_quotes[i]))
            return open_long(highlighter, rest, language->long_quotes[i], language->long_quotes[i],
                             ROLE_STRING);
    if (first == '\'' && syntax & SYNTAX_CHAR_LITERALS)
        return read_char_literal(rest);
    if (first && strchr(language->quotes, first) &&
        !(syntax & SYNTAX_DASHED_WORDS && is_word_byte(before)))
        return read_string(language, rest);
    if (first == '#' && syntax & SYNTAX_HASH_DIRECTIVES)
        return (struct token){word_len(language, rest, 1), ROLE_KEYWORD};
    if (first == '$' && syntax & SYNTAX_VARIABLES)
        return (struct token){word_len(language, rest, 1), ROLE_TYPE};
    if (first == '<' && syntax & SYNTAX_TAGS)
        return (struct token){word_len(language, rest, 1 + slice_starts(rest, "</")),
                              ROLE_FUNCTION};
    return (struct token){1, first == '>' && syntax & SYNTAX_TAGS ? ROLE_FUNCTION : ROLE_TEXT};
}

static enum role diff_role(struct slice code)
{
    return slice_starts(code, "+")    ? ROLE_ADDED
           : slice_starts(code, "-")  ? ROLE_REMOVED
           : slice_starts(code, "@@") ? ROLE_MUTED
                                      : ROLE_TEXT;
}

void highlight_line(struct highlighter *highlighter, struct line *out, struct slice code)
{
    const struct language *language = highlighter->language;
    enum role role = language && language->syntax & SYNTAX_DIFF ? diff_role(code) : ROLE_TEXT;
    size_t start = 0;

    for (size_t at = 0; language && language->quotes && at < code.len;) {
        struct token token =
            read_token(highlighter, slice_part(code, at, code.len), at ? code.data[at - 1] : ' ');

        if (token.role != role) {
            line_add(out, STYLE(role), slice_part(code, start, at));
            start = at;
            role = token.role;
        }
        at += token.len;
    }
    line_add(out, STYLE(role), slice_part(code, start, code.len));
}

void highlight_code(struct lines *out, struct slice code, const char *name, int first_number,
                    int width)
{
    struct highlighter highlighter = highlighter_for(name);
    struct line line = {0}, number = {0}, gutter = {0};
    int digits = 1;

    for (size_t last = first_number + slice_count(code, '\n'); last >= 10; last /= 10)
        digits++;
    line_pad(&gutter, STYLE(ROLE_TEXT, ATTR_FRAME), first_number ? digits + 2 : 0);
    for (struct slice text; slice_line(&code, &text); line_clear(&line), line_clear(&number)) {
        if (first_number)
            line_printf(&number, STYLE(ROLE_MUTED, ATTR_FRAME), "%*d  ", digits, first_number++);
        highlight_line(&highlighter, &line, text);
        wrap_line(out, &line, &(struct wrap){width, &number, &gutter, true});
    }
    line_release(&line);
    line_release(&number);
    line_release(&gutter);
}
