#include <ctype.h>

#include "permission/shell_scan.h"

enum { MAX_DEPTH = 48 };

/* A word being read. */
struct piece {
    struct buf text;
    bool expands, globs;
};

static void read_unit(struct scanner *scan, struct piece *piece, bool quoted);

void scan_fail(struct scanner *scan)
{
    scan->failed = true;
    scan->at += strlen(scan->at);
}

void scan_descend(struct scanner *scan)
{
    if (++scan->depth > MAX_DEPTH)
        scan_fail(scan);
}

bool scan_take(struct scanner *scan, const char *text)
{
    size_t len = strlen(text);

    if (strncmp(scan->at, text, len) != 0)
        return false;
    scan->at += len;
    return true;
}

static void expect(struct scanner *scan, const char *text)
{
    if (!scan_take(scan, text))
        scan_fail(scan);
}

static size_t name_length(const char *text)
{
    size_t len = 0;

    while (text[len] == '_' || isalnum((unsigned char)text[len]))
        len++;
    return len;
}

size_t shell_assigned_name(const char *word)
{
    size_t len = isdigit((unsigned char)*word) ? 0 : name_length(word);
    const char *rest = word + len;

    if (*rest == '[' && strchr(rest, ']'))
        rest = strchr(rest, ']') + 1;
    return rest[*rest == '+'] == '=' ? len : 0;
}

static void read_single_quoted(struct scanner *scan, struct piece *piece)
{
    size_t len = strcspn(scan->at, "'");

    buf_add(&piece->text, scan->at, len);
    scan->at += len;
    expect(scan, "'");
}

/* $'...': an escape other than the usual few makes the value unknown. */
static void read_escaped_string(struct scanner *scan, struct piece *piece)
{
    static const char letters[] = "ntr\\'\"", meanings[] = "\n\t\r\\'\"";

    while (*scan->at && *scan->at != '\'') {
        char byte = *scan->at++;

        if (byte == '\\' && *scan->at) {
            const char *known = strchr(letters, *scan->at);

            piece->expands |= !known;
            byte = known ? meanings[known - letters] : *scan->at;
            scan->at++;
        }
        buf_add_char(&piece->text, byte);
    }
    expect(scan, "'");
}

static void read_double_quoted(struct scanner *scan, struct piece *piece)
{
    while (*scan->at && *scan->at != '"')
        read_unit(scan, piece, true);
    expect(scan, "\"");
}

static void read_backticks(struct scanner *scan, bool quoted)
{
    struct buf inner = {0};

    for (; *scan->at && *scan->at != '`'; scan->at++) {
        if (*scan->at == '\\' && scan->at[1] && strchr(quoted ? "$`\\\"" : "$`\\", scan->at[1]))
            scan->at++;
        buf_add_char(&inner, *scan->at);
    }
    expect(scan, "`");
    scan_nested(scan, buf_str(&inner), scan_script);
    buf_release(&inner);
}

static void read_braced(struct scanner *scan, bool quoted)
{
    struct piece ignored = {0};

    /* These run commands: ${ ...; } and ${| ...; } in bash and ksh, ${(e)...} in zsh. */
    if (strchr(" \t\n|(", *scan->at))
        scan_fail(scan);
    while (*scan->at && *scan->at != '}') {
        if (scan_take(scan, "\""))
            read_double_quoted(scan, &ignored);
        else if (quoted && *scan->at == '\'' && scan->at[1 + strcspn(scan->at + 1, "'\"}")] == '"')
            scan_fail(scan); /* shells differ on whether that double quote counts */
        else
            read_unit(scan, &ignored, quoted);
    }
    expect(scan, "}");
    buf_release(&ignored.text);
}

void scan_arithmetic(struct scanner *scan)
{
    struct piece ignored = {0};

    for (size_t open = 0; *scan->at && (open || *scan->at != ')');) {
        open += (*scan->at == '(') - (*scan->at == ')');
        read_unit(scan, &ignored, true);
    }
    expect(scan, "))");
    buf_release(&ignored.text);
}

void scan_document(struct scanner *scan)
{
    struct piece ignored = {0};

    while (*scan->at)
        read_unit(scan, &ignored, true);
    buf_release(&ignored.text);
}

/* Passes an expansion if one comes next. */
static bool read_expansion(struct scanner *scan, bool quoted)
{
    const char *at = scan->at;

    if (scan_take(scan, "$(("))
        scan_arithmetic(scan);
    else if (scan_take(scan, "$(") || (!quoted && (scan_take(scan, "<(") || scan_take(scan, ">("))))
        scan_substitution(scan);
    else if (scan_take(scan, "${"))
        read_braced(scan, quoted);
    else if (scan_take(scan, "`"))
        read_backticks(scan, quoted);
    else if (scan_take(scan, "$\\\n") || scan_take(scan, "$["))
        scan_fail(scan); /* a "$" joined to the next line, or obsolete arithmetic */
    else if (*at == '$' && name_length(at + 1))
        scan->at += 1 + name_length(at + 1);
    else if (*at == '$' && at[1] && strchr("@*#?-$!", at[1]))
        scan->at += 2;
    return scan->at != at;
}

static void read_backslash(struct scanner *scan, struct piece *piece, bool quoted)
{
    if (scan_take(scan, "\n"))
        return;
    if (*scan->at && (!quoted || strchr("$`\"\\", *scan->at)))
        buf_add_char(&piece->text, *scan->at++);
    else
        buf_add_char(&piece->text, '\\');
}

static bool starts_glob(const char *at)
{
    return *at == '*' || *at == '?' || (*at == '[' && at[1] && !strchr(" \t[", at[1])) ||
           (*at == '{' && at[1] != '}');
}

static bool read_special(struct scanner *scan, struct piece *piece, bool quoted)
{
    const char *start = scan->at;

    if (scan_take(scan, "\\")) {
        read_backslash(scan, piece, quoted);
    } else if (!quoted && scan_take(scan, "'")) {
        read_single_quoted(scan, piece);
    } else if (!quoted && scan_take(scan, "$'")) {
        read_escaped_string(scan, piece);
    } else if (!quoted && (scan_take(scan, "\"") || scan_take(scan, "$\""))) {
        read_double_quoted(scan, piece);
    } else if (read_expansion(scan, quoted)) {
        piece->expands = true;
        buf_add(&piece->text, start, scan->at - start);
    }
    return scan->at != start;
}

/* One character, quoted string or expansion; the input must not be at its end. */
static void read_unit(struct scanner *scan, struct piece *piece, bool quoted)
{
    if (strchr("\\'\"$`<>", *scan->at)) {
        scan_descend(scan);
        bool done = read_special(scan, piece, quoted) || scan->failed;

        scan->depth--;
        if (done)
            return;
    }
    piece->globs |= !quoted && starts_glob(scan->at);
    buf_add_char(&piece->text, *scan->at++);
}

/* The items of NAME=(...). */
static void read_array(struct scanner *scan)
{
    scan_descend(scan);
    for (scan_lines(scan); *scan->at && *scan->at != ')'; scan_lines(scan)) {
        struct shell_word item = scan_word(scan);

        shell_word_release(&item);
    }
    expect(scan, ")");
    scan->depth--;
}

static bool ends_word(const char *at)
{
    return strchr(" \t\n;&|()", *at) || ((*at == '<' || *at == '>') && at[1] != '(');
}

static bool holds_live_subscript(const char *text)
{
    size_t open = 0;

    for (const char *at = text; *at; at++) {
        if (*at == '[' &&
            (open || (at > text && (at[-1] == '_' || isalnum((unsigned char)at[-1])))))
            open++;
        else if (*at == ']' && open)
            open--;
        else if (open && (*at == '`' || (*at == '$' && at[1] == '(' && at[2] != '(')))
            return true;
    }
    return false;
}

struct shell_word scan_word(struct scanner *scan)
{
    const char *start = scan->at;
    struct piece piece = {0};

    while (!ends_word(scan->at))
        read_unit(scan, &piece, false);
    if (scan->at == start) {
        scan_fail(scan);
    } else if (*scan->at == '(' && scan->at[-1] == '=' &&
               shell_assigned_name(buf_str(&piece.text))) {
        scan->at++;
        read_array(scan);
        piece.expands = true;
        if (!ends_word(scan->at))
            scan_fail(scan);
    }
    if (holds_live_subscript(buf_str(&piece.text)))
        strv_take(&scan->script->suspects, xstrndup(start, scan->at - start));
    return (struct shell_word){xstrndup(start, scan->at - start), buf_detach(&piece.text),
                               piece.expands, piece.globs};
}

void shell_word_release(struct shell_word *word)
{
    free(word->raw);
    free(word->text);
}
