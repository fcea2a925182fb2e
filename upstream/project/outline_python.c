/* Python's declarations, which end where the indentation falls back. */
#include "project/statement.h"

struct parser {
    struct outline *outline;
    struct lexer *lexer;
    struct {
        uint32_t declaration;
        size_t indent;
        bool is_function;
    } open[OUTLINE_MAX_NESTING];
    size_t depth;
    struct token last; /* the one before the lexer's */
};

static const struct token *advance(struct parser *parser)
{
    parser->last = parser->lexer->last;
    return lexer_next(parser->lexer);
}

static size_t indent_of(const struct token *token)
{
    size_t indent = 0;

    while (token->line > 1 && (unsigned char)*(token->text.data - indent - 1) <= ' ' &&
           *(token->text.data - indent - 1) != '\n')
        indent++;
    return indent;
}

/* Moves to the next logical line, or to a bare `stop` before that. No bracket reaches past a line
 * that starts with "def" or "class". */
static void skip_until(struct parser *parser, int stop)
{
    const struct token *token = &parser->lexer->last;

    for (size_t brackets = 0; token->kind != TOKEN_END && (brackets || token->kind != stop);) {
        if (token->kind == '(' || token->kind == '[' || token->kind == '{')
            brackets++;
        else if (brackets && (token->kind == ')' || token->kind == ']' || token->kind == '}'))
            brackets--;
        token = advance(parser);
        if (token->starts_line && (!brackets || token_among(token, "def class ")))
            return;
    }
}

static void close_from(struct parser *parser, size_t indent)
{
    while (parser->depth && parser->open[parser->depth - 1].indent >= indent)
        parser->outline->list.at[parser->open[--parser->depth].declaration - 1].last_line =
            parser->last.last_line;
}

/* Reads a signature up to `stop`, from the token after the name. */
static struct declaration *declare(struct parser *parser, const struct token *first, int stop)
{
    uint32_t parent = parser->depth ? parser->open[parser->depth - 1].declaration : 0;
    uint32_t index = outline_open(parser->outline, parent, first, parser->last.text);
    struct declaration *declaration = &parser->outline->list.at[index - 1];

    if (!parser->lexer->last.starts_line)
        skip_until(parser, stop);
    declaration->signature = slice_through(first->text, parser->last.text);
    declaration->last_line = parser->last.last_line;
    return declaration;
}

static void read_definition(struct parser *parser, const struct token *first, bool is_function)
{
    const struct token *token = advance(parser);

    if (token->kind != TOKEN_WORD || token->starts_line || parser->depth == OUTLINE_MAX_NESTING)
        return;
    advance(parser);
    struct declaration *declaration = declare(parser, first, ':');

    parser->open[parser->depth].declaration = (uint32_t)parser->outline->list.len;
    parser->open[parser->depth].indent = indent_of(first);
    parser->open[parser->depth++].is_function = is_function;
    if (token->kind == ':' && advance(parser)->kind == TOKEN_LITERAL)
        declaration->doc = token->text;
}

/* Reads at least one token of a logical line. */
static void read_line(struct parser *parser)
{
    const struct token first = parser->lexer->last, *token = &parser->lexer->last;

    close_from(parser, indent_of(&first));
    if (token_among(token, "async "))
        advance(parser);
    if (token_among(token, "def class ")) {
        read_definition(parser, &first, token_among(token, "def "));
    } else if (token->kind == TOKEN_WORD && is_constant_name(token->text) &&
               !(parser->depth && parser->open[parser->depth - 1].is_function)) {
        if (advance(parser)->kind == '=' || token->kind == ':')
            declare(parser, &first, TOKEN_END);
    } else {
        skip_until(parser, TOKEN_END);
    }
}

void outline_by_indentation(struct outline *outline, struct lexer *lexer)
{
    struct parser parser = {outline, lexer};

    for (advance(&parser); lexer->last.kind != TOKEN_END;) {
        if (lexer->last.starts_line)
            read_line(&parser);
        else
            skip_until(&parser, TOKEN_END);
    }
    close_from(&parser, 0);
}
