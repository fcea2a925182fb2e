/* Cuts tokens into statements, and has each judged when its braces open or when it ends. Braces
 * start a new run of statements wherever they stand, so an unclosed "(" harms only its block. */
#include "project/statement.h"

struct parser {
    struct outline *outline;
    struct lexer *lexer;
    int nesting;
    struct progress *levels[OUTLINE_MAX_NESTING]; /* each made once, and left empty after use */
};

/* The statement under way in one block. */
struct progress {
    struct statement statement;
    struct token last;
    size_t brackets;      /* how many are open */
    uint32_t parent, own; /* declarations: the one around it, and the one it makes */
    struct slice doc;     /* from above its attributes */
    bool signed_off;      /* the signature's end is known */
};

static void read_block(struct parser *parser, enum scope scope, uint32_t parent);

static struct declaration *own(struct parser *parser, const struct progress *progress)
{
    return &parser->outline->list.at[progress->own - 1];
}

static void forget_tokens(struct progress *progress)
{
    memset(progress->statement.at, 0, progress->statement.len * sizeof(struct token));
    progress->statement.len = 0;
    progress->brackets = 0;
}

static struct verdict judge(struct parser *parser, struct progress *progress, bool has_block)
{
    progress->statement.has_block = has_block;
    struct verdict verdict = statement_judge(parser->lexer->language, &progress->statement);

    if (verdict.name.len && !progress->own) {
        progress->own =
            outline_open(parser->outline, progress->parent, progress->statement.at, verdict.name);
        if (progress->doc.len)
            own(parser, progress)->doc = progress->doc;
    }
    return verdict;
}

static void sign_off(struct parser *parser, struct progress *progress)
{
    if (!progress->own || progress->signed_off)
        return;
    own(parser, progress)->signature =
        slice_through(progress->statement.at->text, progress->last.text);
    progress->signed_off = true;
}

static void end_statement(struct parser *parser, struct progress *progress)
{
    if (progress->statement.len && !progress->own)
        judge(parser, progress, false);
    if (progress->own) {
        struct declaration *declaration = own(parser, progress);

        /* typedef struct {...} name; */
        if (parser->lexer->language == LANGUAGE_C && progress->last.kind == TOKEN_WORD &&
            progress->signed_off && token_among(progress->statement.at, "typedef ")) {
            declaration->name = progress->last.text;
            declaration->is_named_last = true;
        }
        declaration->last_line = progress->last.last_line;
        sign_off(parser, progress);
    }
    forget_tokens(progress);
    progress->own = 0;
    progress->signed_off = false;
    progress->doc.len = 0;
}

static bool can_end_line(const struct token *last)
{
    return last->kind == TOKEN_WORD || last->kind == TOKEN_LITERAL || last->kind == ')' ||
           last->kind == ']' || last->kind == '}' || last->kind == '>';
}

/* Whether a line break before `next` ends the statement. */
static bool line_ends_it(enum language language, const struct progress *progress,
                         const struct token *next)
{
    const struct statement *statement = &progress->statement;

    if (language == LANGUAGE_RUST || !can_end_line(&progress->last))
        return false;
    /* A macro that needs no semicolon. */
    if (language == LANGUAGE_C)
        return next->kind == TOKEN_WORD && is_constant_name(statement->at->text) &&
               (statement->len == 1 || (statement->len == 2 && statement->at[1].kind == '('));
    if (language == LANGUAGE_GO)
        return true;
    if (statement->scope == SCOPE_OBJECT || token_among(next, "extends implements ") ||
        token_among(&progress->last, "extends implements export default const "))
        return false;
    return next->kind == TOKEN_WORD || next->kind == '@' || next->kind == '#' ||
           next->kind == '(' || next->kind == '[' || next->kind == '*';
}

/* Whether the tokens so far are a whole attribute, annotation or label, given the next one. */
static bool is_only_preamble(enum language language, const struct progress *progress,
                             const struct token *next)
{
    const struct token *first = progress->statement.at;
    int last = progress->last.kind;

    if (first->kind == '@')
        return last != '@' && last != '.' && next->kind != '.' && next->kind != '(' &&
               !(language == LANGUAGE_C && token_among(&progress->last, "interface "));
    if (language == LANGUAGE_RUST)
        return first->kind == '#' && last == ']';
    return language == LANGUAGE_C &&
           ((first->kind == '[' && last == ']') ||
            (last == ':' && progress->statement.len <= 3 &&
             token_among(first, "public private protected signals slots ")));
}

/* Whether "{" opens a type or a value within a statement, rather than its body. */
static bool is_inner_brace(enum language language, const struct progress *progress)
{
    const struct statement *statement = &progress->statement;
    const struct token *last = &progress->last;

    if (language == LANGUAGE_GO)
        return token_among(statement->at, "func ") && token_among(last, "interface struct ");
    if (language == LANGUAGE_JS)
        return statement->len &&
               (last->kind == ':' || last->kind == '|' || last->kind == '&' || last->kind == '<' ||
                last->kind == ',' || token_among(last, "extends is "));
    /* Constructor() : member{1} {} */
    for (size_t i = 1; language == LANGUAGE_C && last->kind == TOKEN_WORD && i < statement->len;
         i++)
        if (statement->at[i].kind == ':' && statement->at[i - 1].kind == '(' &&
            !token_among(statement->at + (i > 2 ? i - 3 : 0), "record class "))
            return true;
    return false;
}

static bool opens_object(const struct progress *progress)
{
    const struct token *last = &progress->last;

    if (last->kind == ':')
        return !token_among(progress->statement.at, "case default ");
    return progress->statement.len &&
           (last->kind == '=' || last->kind == '(' || last->kind == ',' || last->kind == '[' ||
            last->kind == '?' || token_among(last, "return default "));
}

static void keep(struct progress *progress, const struct token *token)
{
    if (!progress->brackets && progress->statement.len < STATEMENT_MAX_TOKENS)
        progress->statement.at[progress->statement.len++] = *token;
}

static void read_braces(struct parser *parser, struct progress *progress, const struct token *brace)
{
    enum language language = parser->lexer->language;
    bool is_object = language == LANGUAGE_JS && opens_object(progress);
    bool is_body = !progress->brackets && !is_inner_brace(language, progress);
    struct verdict verdict = {.inside = SCOPE_OPAQUE};

    keep(progress, brace);
    if (is_body || language == LANGUAGE_JS)
        verdict = judge(parser, progress, is_body);
    /* A callback ends the signature, but the braces of a parameter do not. */
    if ((is_body && !verdict.shows_all) ||
        (progress->brackets && verdict.runs_on &&
         (progress->last.kind == TOKEN_ARROW || progress->last.kind == ')')))
        sign_off(parser, progress);
    if (language == LANGUAGE_JS && verdict.inside != SCOPE_OPAQUE && (is_object || !is_body))
        verdict.inside = is_object ? SCOPE_OBJECT : SCOPE_CODE;
    read_block(parser, verdict.inside, progress->own ? progress->own : progress->parent);
    progress->last = parser->lexer->last;
    if (is_body && !verdict.runs_on && !is_object)
        end_statement(parser, progress);
}

static void add_macro(struct parser *parser, const struct progress *progress,
                      const struct token *directive)
{
    struct lexer words;

    lexer_init(&words, LANGUAGE_C, slice_part(directive->text, 1, directive->text.len));
    lexer_next(&words);
    struct slice name = lexer_next(&words)->text;
    const struct token *next = lexer_next(&words);
    bool has_parameters = next->kind == '(' && next->text.data == name.data + name.len;

    /* Without a value it is a guard or a switch. */
    if (next->kind == TOKEN_END)
        return;
    while (has_parameters && next->kind != ')' && next->kind != TOKEN_END)
        next = lexer_next(&words);
    outline_open(parser->outline, progress->parent, directive, name);
    if (has_parameters)
        parser->outline->list.at[parser->outline->list.len - 1].signature =
            slice_through(directive->text, next->text);
}

static void add_token(struct progress *progress, const struct token *token)
{
    struct statement *statement = &progress->statement;

    if ((token->kind == ')' || token->kind == ']') && progress->brackets) {
        struct token *opener = &statement->at[statement->len - 1];

        if (!--progress->brackets && statement->len < STATEMENT_MAX_TOKENS)
            opener->text = slice_through(opener->text, token->text);
    } else {
        keep(progress, token);
        progress->brackets += token->kind == '(' || token->kind == '[';
    }
    progress->last = *token;
}

/* Deals with whatever ends before a token that stands in no brackets. */
static void look_back(struct parser *parser, struct progress *progress, const struct token *token)
{
    enum language language = parser->lexer->language;

    if (is_only_preamble(language, progress, token)) {
        if (!progress->doc.len)
            progress->doc = progress->statement.at->comment;
        forget_tokens(progress);
    } else if (token->starts_line && line_ends_it(language, progress, token)) {
        end_statement(parser, progress);
    }
}

static bool opens_go_group(const struct parser *parser, const struct progress *progress)
{
    return parser->lexer->language == LANGUAGE_GO && progress->statement.len == 1 &&
           token_among(progress->statement.at, "const var type ");
}

static void read_statements(struct parser *parser, struct progress *progress)
{
    struct statement *statement = &progress->statement;

    for (const struct token *token; (token = lexer_next(parser->lexer))->kind != TOKEN_END;) {
        bool is_bare = !progress->brackets;

        if (is_bare && statement->len)
            look_back(parser, progress, token);
        if (token->kind == '}' ||
            (is_bare && token->kind == ')' && statement->scope == SCOPE_GROUP))
            break;
        if (token->kind == '{') {
            read_braces(parser, progress, token);
        } else if (token->kind == TOKEN_DEFINE) {
            add_macro(parser, progress, token);
        } else if (is_bare && (token->kind == ';' ||
                               (token->kind == ',' && statement->scope == SCOPE_OBJECT))) {
            end_statement(parser, progress);
            if (statement->scope == SCOPE_ENUM)
                statement->scope = SCOPE_MEMBERS;
        } else if (is_bare && token->kind == '(' && opens_go_group(parser, progress)) {
            forget_tokens(progress);
            read_block(parser, SCOPE_GROUP, progress->parent);
        } else {
            add_token(progress, token);
        }
    }
    end_statement(parser, progress);
}

/* Reads up to and including the block's closer. */
static void read_block(struct parser *parser, enum scope scope, uint32_t parent)
{
    if (scope == SCOPE_OPAQUE || parser->nesting == OUTLINE_MAX_NESTING) {
        for (size_t depth = 1; depth;) {
            int kind = lexer_next(parser->lexer)->kind;

            depth = kind == TOKEN_END ? 0 : depth + (kind == '{') - (kind == '}');
        }
        return;
    }
    struct progress **slot = &parser->levels[parser->nesting++];

    if (!*slot)
        *slot = xcalloc(1, sizeof(**slot));
    (*slot)->statement.scope = scope;
    (*slot)->parent = parent;
    (*slot)->last.kind = '{';
    read_statements(parser, *slot);
    parser->nesting--;
}

void outline_by_braces(struct outline *outline, struct lexer *lexer)
{
    struct parser parser = {outline, lexer};

    /* A stray "}" ends only one round. */
    while (lexer->at < lexer->end)
        read_block(&parser, SCOPE_TOP, 0);
    for (size_t i = 0; i < OUTLINE_MAX_NESTING; i++)
        free(parser.levels[i]);
}
