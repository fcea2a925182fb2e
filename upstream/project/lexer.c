#include "project/lexer.h"

enum { MAX_RAW_DELIMITER = 16, MAX_RAW_HASHES = 255 };

static const char before_operand[] = "return typeof case in of do else void delete throw yield "
                                     "await instanceof default from import ";

void lexer_init(struct lexer *lexer, enum language language, struct slice text)
{
    text = slice_skip_bom(text.len ? text : slice_of(""));
    *lexer = (struct lexer){language, text.data, text.data + text.len, 1, .plain_until = text.data};
}

bool token_among(const struct token *token, const char *words)
{
    if (token->kind != TOKEN_WORD)
        return false;
    while (*words) {
        size_t len = 0;

        while (len < token->text.len && words[len] == token->text.data[len])
            len++;
        if (len == token->text.len && words[len] == ' ')
            return true;
        for (words += len; *words++ != ' ';)
            continue;
    }
    return false;
}

static char peek(const struct lexer *lexer, size_t ahead)
{
    return (size_t)(lexer->end - lexer->at) > ahead ? lexer->at[ahead] : 0;
}

static void move_to(struct lexer *lexer, const char *to)
{
    lexer->line += (uint32_t)slice_count((struct slice){lexer->at, to - lexer->at}, '\n');
    lexer->at = to;
}

static void skip_past(struct lexer *lexer, size_t opener_len, struct slice closer)
{
    const char *from = lexer->at + opener_len;
    const char *found = slice_find((struct slice){from, lexer->end - from}, closer);

    move_to(lexer, found ? found + closer.len : lexer->end);
}

/* Stops before the LF. */
static void skip_line(struct lexer *lexer)
{
    const char *found = memchr(lexer->at, '\n', lexer->end - lexer->at);

    lexer->at = found ? found : lexer->end;
}

static void skip_nested_comment(struct lexer *lexer)
{
    size_t depth = 0;

    do {
        bool opens = *lexer->at == '/' && peek(lexer, 1) == '*';
        bool closes = *lexer->at == '*' && peek(lexer, 1) == '/';

        depth = depth + opens - closes;
        lexer->line += *lexer->at == '\n';
        lexer->at += opens || closes ? 2 : 1;
    } while (depth && lexer->at < lexer->end);
}

/* An address in the text of a JSX element starts no comment. */
static bool is_in_address(const struct lexer *lexer)
{
    const struct slice last = lexer->last.text;

    return lexer->language == LANGUAGE_JS && lexer->last.kind == ':' &&
           last.data + 1 == lexer->at && is_word_byte(peek(lexer, 2));
}

static bool skip_comment(struct lexer *lexer)
{
    bool python = lexer->language == LANGUAGE_PYTHON;

    if (*lexer->at != (python ? '#' : '/'))
        return false;
    if (python || (peek(lexer, 1) == '/' && !is_in_address(lexer)))
        skip_line(lexer);
    else if (peek(lexer, 1) != '*')
        return false;
    else if (lexer->language == LANGUAGE_RUST)
        skip_nested_comment(lexer);
    else
        skip_past(lexer, 2, slice_of("*/"));
    return true;
}

/* The length of a backslash and the line ending after it, or 0. */
static size_t continuation_len(const struct lexer *lexer)
{
    size_t len = peek(lexer, 1) == '\r' ? 3 : 2;

    return *lexer->at == '\\' && peek(lexer, len - 1) == '\n' ? len : 0;
}

static void skip_space(struct lexer *lexer, struct token *token)
{
    uint32_t comment_line = 0;

    while (lexer->at < lexer->end) {
        const char *start = lexer->at;
        uint32_t line = lexer->line;

        if (*start == '\n') {
            token->starts_line = true;
            lexer->line++;
            lexer->at++;
        } else if ((unsigned char)*start <= ' ') {
            lexer->at++;
        } else if (*start == '\\' && continuation_len(lexer)) {
            move_to(lexer, start + continuation_len(lexer));
        } else if (!skip_comment(lexer)) {
            break;
        } else if (token->starts_line) {
            if (!token->comment.len || line > comment_line + 1)
                token->comment.data = start;
            token->comment.len = lexer->at - token->comment.data;
            comment_line = lexer->line;
        }
    }
    if (lexer->line > comment_line + 1)
        token->comment.len = 0;
}

/* A string or a regex, which is only a mark if it does not close on its line. */
static bool skip_on_line(struct lexer *lexer)
{
    const char quote = *lexer->at, *at = lexer->at + 1;
    bool in_class = false;

    if (lexer->at < lexer->plain_until)
        return false;
    for (; at < lexer->end && *at != '\n'; at++) {
        if (*at == quote && !in_class) {
            move_to(lexer, at + 1);
            return true;
        }
        if (*at == '\\' && lexer->end - at > 2)
            at += at[1] == '\r' ? 2 : 1;
        else if (quote == '/' && (*at == '[' || *at == ']'))
            in_class = *at == '[';
    }
    lexer->plain_until = at;
    return false;
}

/* A string that may span lines, between runs of `count` quotes. */
static void skip_long(struct lexer *lexer, size_t count)
{
    const char quote = *lexer->at, *at = lexer->at + count;

    for (size_t run = 0; at < lexer->end && run < count; at++) {
        run = *at == quote ? run + 1 : 0;
        at += *at == '\\' && at + 1 < lexer->end;
    }
    move_to(lexer, at);
}

static void skip_substitution(struct lexer *lexer)
{
    int kind = '{';

    lexer->templates++;
    lexer->last.kind = kind;
    for (size_t depth = 1; depth && kind != TOKEN_END;) {
        kind = lexer_next(lexer)->kind;
        depth = depth + (kind == '{') - (kind == '}');
    }
    lexer->templates--;
}

static void skip_template(struct lexer *lexer)
{
    for (lexer->at++; lexer->at < lexer->end;) {
        char byte = *lexer->at++;

        lexer->line += byte == '\n';
        if (byte == '`')
            return;
        if (byte == '\\' && lexer->at < lexer->end) {
            move_to(lexer, lexer->at + 1);
        } else if (byte == '$' && peek(lexer, 0) == '{' && lexer->templates < LEXER_MAX_NESTING) {
            lexer->at++;
            skip_substitution(lexer);
        }
    }
}

/* After the prefix of Rust's r#"..."# or C++'s R"x(...)x". */
static bool skip_raw(struct lexer *lexer, const struct token *prefix)
{
    char closer[MAX_RAW_HASHES + 2];
    size_t len = 0;

    if (lexer->language == LANGUAGE_RUST && token_among(prefix, "r br cr ")) {
        for (closer[0] = '"'; len < MAX_RAW_HASHES && peek(lexer, len) == '#';)
            closer[++len] = '#';
        if (peek(lexer, len) != '"')
            return false;
        skip_past(lexer, len + 1, (struct slice){closer, len + 1});
        return true;
    }
    if (lexer->language != LANGUAGE_C || *lexer->at != '"' ||
        !token_among(prefix, "R LR uR UR u8R "))
        return false;
    for (closer[0] = ')'; len < MAX_RAW_DELIMITER && peek(lexer, len + 1) != '('; len++)
        closer[len + 1] = peek(lexer, len + 1);
    if (peek(lexer, len + 1) != '(')
        return false;
    closer[len + 1] = '"';
    skip_past(lexer, len + 2, (struct slice){closer, len + 2});
    return true;
}

static int read_word(struct lexer *lexer, struct token *token)
{
    const char *at = lexer->at;
    bool is_number = *at >= '0' && *at <= '9';

    /* C++ groups digits with apostrophes. */
    while (at < lexer->end && (is_word_byte(*at) || (is_number && *at == '\'')))
        at++;
    token->kind = TOKEN_WORD;
    token->text.len = at - lexer->at;
    lexer->at = at;
    if (is_number || (at < lexer->end && (*at == '"' || *at == '#') && skip_raw(lexer, token)))
        return TOKEN_LITERAL;
    return TOKEN_WORD;
}

static bool may_start_regex(const struct lexer *lexer, const struct token *token)
{
    switch (lexer->last.kind) {
    case TOKEN_WORD:
        return token_among(&lexer->last, before_operand);
    case ')':
        return lexer->after_condition;
    case '}':
        return token->starts_line && peek(lexer, 1) != '>';
    case TOKEN_LITERAL:
    case ']':
    case '<':
        return false;
    default:
        return true;
    }
}

/* Whether an apostrophe starts a Rust lifetime, or stands in the text of a JSX element. */
static bool is_lone_apostrophe(const struct lexer *lexer)
{
    const struct token *last = &lexer->last;
    size_t len = 2;

    if (lexer->language == LANGUAGE_JS)
        return last->kind == TOKEN_WORD && last->text.data + last->text.len == lexer->at &&
               !token_among(last, before_operand);
    if (lexer->language != LANGUAGE_RUST || peek(lexer, 1) == '\\')
        return false;
    while (len < 5 && (peek(lexer, len) & 0xC0) == 0x80)
        len++;
    return peek(lexer, len) != '\'';
}

/* C#'s @"...", in which a quote is doubled and a backslash is plain. */
static void skip_verbatim(struct lexer *lexer)
{
    do
        skip_past(lexer, 1, slice_of("\""));
    while (peek(lexer, 0) == '"');
}

static bool skip_quoted(struct lexer *lexer)
{
    const char quote = *lexer->at;
    const enum language language = lexer->language;
    bool has_triples = language == LANGUAGE_PYTHON || (language == LANGUAGE_C && quote == '"');

    if (quote == '\'' && is_lone_apostrophe(lexer))
        return false;
    if (language == LANGUAGE_C && quote == '"' && lexer->last.kind == '@')
        skip_verbatim(lexer);
    else if (has_triples && peek(lexer, 1) == quote && peek(lexer, 2) == quote)
        skip_long(lexer, 3);
    else if (language == LANGUAGE_RUST && quote == '"')
        skip_long(lexer, 1);
    else
        return skip_on_line(lexer);
    return true;
}

static bool skip_literal(struct lexer *lexer, const struct token *token)
{
    const char byte = *lexer->at;

    if (byte == '"' || byte == '\'')
        return skip_quoted(lexer);
    if (byte == '/' && lexer->language == LANGUAGE_JS)
        return may_start_regex(lexer, token) && skip_on_line(lexer);
    if (byte == '`' && lexer->language == LANGUAGE_JS)
        skip_template(lexer);
    else if (byte == '`' && lexer->language == LANGUAGE_GO)
        skip_past(lexer, 1, slice_of("`"));
    else
        return false;
    return true;
}

static void follow_branches(struct lexer *lexer, const struct token *name, struct slice rest)
{
    int *at_if = &lexer->braces_at_if[MIN_OF(lexer->ifs, LEXER_MAX_NESTING - 1)];

    if (token_among(name, "if ifdef ifndef ")) {
        lexer->ifs++;
        lexer->braces_at_if[MIN_OF(lexer->ifs, LEXER_MAX_NESTING - 1)] = lexer->braces;
        if (!lexer->skipped_if && slice_starts(slice_trim(rest), "0")) {
            lexer->skipped_if = lexer->ifs;
            lexer->skips_else = false;
        }
    } else if (lexer->ifs && token_among(name, "else elif ")) {
        if (lexer->skipped_if == lexer->ifs && !lexer->skips_else) {
            lexer->skipped_if = 0;
        } else if (!lexer->skipped_if && *at_if != lexer->braces) {
            lexer->skipped_if = lexer->ifs;
            lexer->skips_else = true;
        }
    } else if (lexer->ifs && token_among(name, "endif ")) {
        if (lexer->skipped_if == lexer->ifs--)
            lexer->skipped_if = 0;
    }
}

/* The next byte that could end or continue a directive, or start a comment or a string in it. */
static const char *next_in_directive(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\\' && *at != '/' && *at != '"')
        at++;
    return at;
}

/* Returns whether it defines a macro. */
static bool read_directive(struct lexer *lexer)
{
    struct token name = {TOKEN_WORD};

    for (lexer->at++; peek(lexer, 0) == ' ' || peek(lexer, 0) == '\t';)
        lexer->at++;
    for (name.text.data = lexer->at; is_word_byte(peek(lexer, 0)); lexer->at++)
        name.text.len++;
    const char *rest = lexer->at;

    while (lexer->at < lexer->end && *lexer->at != '\n') {
        if (continuation_len(lexer))
            move_to(lexer, lexer->at + continuation_len(lexer));
        else if (!skip_comment(lexer) && !(*lexer->at == '"' && skip_on_line(lexer)))
            lexer->at = next_in_directive(lexer->at + 1, lexer->end);
    }
    follow_branches(lexer, &name, (struct slice){rest, lexer->at - rest});
    return token_among(&name, "define ");
}

static int read_mark(struct lexer *lexer)
{
    const char byte = *lexer->at++, next = peek(lexer, 0);

    switch (byte) {
    case '{':
    case '}':
        if (!lexer->skipped_if)
            lexer->braces += byte == '{' ? 1 : -1;
        return byte;
    case '(':
        lexer->conditions = lexer->conditions << 1 | (lexer->language == LANGUAGE_JS &&
                                                      token_among(&lexer->last, "if for while "));
        return byte;
    case ')':
        lexer->after_condition = lexer->conditions & 1;
        lexer->conditions >>= 1;
        return byte;
    case '=':
    case '!':
    case '<':
    case ':':
    case '+':
    case '-':
        break;
    default:
        return byte;
    }
    bool doubled = next == byte && byte != '!';

    if (!doubled && next != '=' && !(next == '>' && (byte == '=' || byte == '-')))
        return byte;
    lexer->at++;
    if (byte == '=' && next == '>')
        return TOKEN_ARROW;
    /* Like a value, x++ may end a line and be followed by a division. */
    return doubled && (byte == '+' || byte == '-') ? TOKEN_LITERAL : TOKEN_OPERATOR;
}

/* Returns the kind, or -1 for what is to be passed over. */
static int read_token(struct lexer *lexer, struct token *token)
{
    if (is_word_byte(*lexer->at))
        return read_word(lexer, token);
    if (*lexer->at == '#' && lexer->language == LANGUAGE_C && token->starts_line)
        return read_directive(lexer) ? TOKEN_DEFINE : -1;
    return skip_literal(lexer, token) ? TOKEN_LITERAL : read_mark(lexer);
}

const struct token *lexer_next(struct lexer *lexer)
{
    struct token token;

    do {
        token = (struct token){.starts_line = lexer->last.kind == TOKEN_END};
        skip_space(lexer, &token);
        token.text.data = lexer->at;
        token.line = lexer->line;
        token.kind = lexer->at < lexer->end ? read_token(lexer, &token) : TOKEN_END;
    } while (token.kind < 0 || (lexer->skipped_if && token.kind != TOKEN_END));
    token.text.len = lexer->at - token.text.data;
    token.last_line = lexer->line;
    lexer->last = token;
    return &lexer->last;
}
