/* What the start of a statement declares, in each language that has braces. */
#include "project/statement.h"

static const struct token *find_kind(const struct token *token, int kind)
{
    while (token->kind != TOKEN_END && token->kind != kind)
        token++;
    return token->kind == kind ? token : NULL;
}

static struct slice word_at(const struct token *token)
{
    return token->kind == TOKEN_WORD ? token->text : (struct slice){0};
}

/* The token after <...>, or `token` if it opens none. */
static const struct token *skip_angles(const struct token *token)
{
    for (int depth = 0; token->kind == '<' || (depth && token->kind != TOKEN_END);) {
        depth += (token->kind == '<') - (token->kind == '>');
        token++;
        if (!depth)
            break;
    }
    return token;
}

static struct verdict judge_go(const struct statement *statement)
{
    const struct token *token = statement->at;
    struct verdict verdict = {.inside = SCOPE_OPAQUE, .runs_on = true};

    if (statement->scope == SCOPE_GROUP || statement->scope == SCOPE_MEMBERS) {
        if (statement->scope == SCOPE_GROUP || token[1].kind == '(')
            verdict.name = word_at(token);
    } else if (token_among(token, "func type const var ")) {
        verdict.name = word_at(token + (token[1].kind == '(' ? 2 : 1));
    }
    if (statement->has_block && statement->len > 1 && !token_among(token, "func ") &&
        token_among(token + statement->len - 2, "interface "))
        verdict.inside = SCOPE_MEMBERS;
    if (slice_is(verdict.name, "_"))
        verdict.name.len = 0;
    return verdict;
}

/* The type that an impl is for. */
static struct slice implemented(const struct token *token)
{
    struct slice name = {0};

    for (; (token = skip_angles(token))->kind != TOKEN_END && !token_among(token, "where ");
         token++)
        if (token->kind == TOKEN_WORD || token->kind == '(' || token->kind == '[')
            name = token->text;
    return name;
}

static struct verdict judge_rust(const struct statement *statement)
{
    const struct token *token = statement->at;

    while (token_among(token, "pub async unsafe safe extern default auto ") ||
           (token > statement->at && (token->kind == '(' || token->kind == TOKEN_LITERAL)) ||
           (token_among(token, "const ") && token_among(token + 1, "fn async unsafe extern ")))
        token++;
    if (token_among(token, "fn "))
        return (struct verdict){word_at(token + 1), SCOPE_CODE};
    if (token_among(token, "struct enum union "))
        return (struct verdict){word_at(token + 1), SCOPE_OPAQUE};
    if (token_among(token, "trait mod "))
        return (struct verdict){word_at(token + 1), SCOPE_MEMBERS};
    if (token_among(token, "impl "))
        return (struct verdict){implemented(token + 1), SCOPE_MEMBERS};
    if (token_among(token, "macro_rules ") && token[1].kind == '!')
        return (struct verdict){word_at(token + 2), SCOPE_OPAQUE};
    if (statement->scope != SCOPE_CODE && token_among(token, "const static type "))
        return (struct verdict){word_at(token + 1 + token_among(token + 1, "mut ")), SCOPE_OPAQUE,
                                true};
    return (struct verdict){.inside = statement->scope == SCOPE_CODE ? SCOPE_CODE : SCOPE_TOP};
}

/* Whether the value that starts at `token` is a function or a class. */
static bool is_js_function(const struct token *token)
{
    token = skip_angles(token + token_among(token, "async "));
    if (token_among(token, "function class "))
        return true;
    if (token->kind == '(' && token[1].kind == ':')
        return find_kind(token, TOKEN_ARROW);
    return (token->kind == '(' || token->kind == TOKEN_WORD) && token[1].kind == TOKEN_ARROW;
}

static struct verdict judge_js_value(struct slice name, const struct token *value, bool any_value)
{
    bool counts =
        value && (is_js_function(value) || (any_value && !token_among(value, "require ")));

    return (struct verdict){counts ? name : (struct slice){0},
                            counts && token_among(value, "class ") ? SCOPE_MEMBERS : SCOPE_CODE,
                            true};
}

static struct verdict judge_js_member(const struct statement *statement)
{
    const struct token *token = statement->at, *equals = find_kind(token, '=');

    while (token->kind == '*' || token->kind == '#' ||
           (token_among(token, "public private protected static async get set readonly override "
                               "abstract declare accessor ") &&
            (token[1].kind == TOKEN_WORD || token[1].kind == '*' || token[1].kind == '#' ||
             token[1].kind == '[')))
        token++;
    const struct token *next = skip_angles(token + 1 + (token[1].kind == '?'));
    bool in_object = statement->scope == SCOPE_OBJECT;

    if (token->kind != TOKEN_WORD && token->kind != TOKEN_LITERAL && token->kind != '[')
        return (struct verdict){.inside = SCOPE_CODE};
    if (next->kind == '(' && (!in_object || statement->has_block) &&
        !token_among(token, in_object ? "if for while switch function " : ""))
        return (struct verdict){token->text, SCOPE_CODE};
    if (in_object && next->kind == ':' && statement->has_block)
        return judge_js_value(token->text, next + 1, false);
    if (!in_object && equals)
        return judge_js_value(token->text, equals + 1, false);
    return (struct verdict){.inside = SCOPE_CODE};
}

/* a.b.c = function, and test("name", ...). */
static struct verdict judge_js_expression(const struct token *first)
{
    const struct token *token = first;

    while (token->kind == TOKEN_WORD && token[1].kind == '.')
        token += 2;
    if (token->kind == TOKEN_WORD && token[1].kind == '=')
        return judge_js_value(slice_through(first->text, token->text), token + 2, false);
    if (token_among(first, "describe it test ") && token[1].kind == '(')
        return (struct verdict){first->text, SCOPE_CODE, true};
    return (struct verdict){.inside = SCOPE_CODE};
}

static struct verdict judge_js(const struct statement *statement)
{
    const struct token *token = statement->at, *equals = find_kind(token, '=');
    struct slice unnamed = {0};

    if (statement->scope == SCOPE_MEMBERS || statement->scope == SCOPE_OBJECT)
        return judge_js_member(statement);
    if (token_among(token, "import ") || (token_among(token, "export ") && token[1].kind == '{'))
        return (struct verdict){.inside = SCOPE_OPAQUE, .runs_on = true};
    for (; token_among(token, "export default declare abstract async ") ||
           (token_among(token, "const ") && token_among(token + 1, "enum "));
         token++)
        if (token_among(token, "default ") && token > statement->at)
            unnamed = token->text;
    const struct token *named = token + 1 + (token[1].kind == '*');
    struct slice name =
        named->kind == TOKEN_WORD && !token_among(named, "extends ") ? named->text : unnamed;

    if (token_among(token, "function "))
        return (struct verdict){name, SCOPE_CODE};
    if (token_among(token, "class interface "))
        return (struct verdict){name, SCOPE_MEMBERS};
    if (token_among(token, "enum "))
        return (struct verdict){name, SCOPE_OPAQUE};
    if (token_among(token, "namespace module ") && (name.len || named->kind == TOKEN_LITERAL))
        return (struct verdict){named->text, SCOPE_TOP};
    if (token_among(token, "type ") && name.len)
        return (struct verdict){name, SCOPE_OPAQUE, true};
    if (token_among(token, "const let var "))
        return judge_js_value(name, equals ? equals + 1 : named,
                              statement->scope == SCOPE_TOP &&
                                  (token > statement->at || token_among(token, "const ")));
    return unnamed.len && statement->has_block ? (struct verdict){unnamed, SCOPE_CODE, true}
                                               : judge_js_expression(token);
}

/* The parts of a C declaration that tell what it is. */
struct declarator {
    const struct token *keyword; /* struct, class and the like */
    struct slice type;           /* the name after it */
    struct slice function;
    struct slice variable; /* the last name before any "=" */
    bool has_value, is_constant, has_return_type;
};

/* The name in "(*name)". */
static struct slice pointer_name(struct slice group)
{
    size_t from = 1, to;

    if (!slice_starts(slice_trim(slice_part(group, 1, 8)), "*"))
        return (struct slice){0};
    while (from < group.len && !is_word_byte(group.data[from]))
        from++;
    for (to = from; to < group.len && is_word_byte(group.data[to]);)
        to++;
    return slice_part(group, from, to);
}

/* With what qualifies it, as in Class::~Class. */
static struct slice qualified(const struct token *first, const struct token *name)
{
    const struct token *start = name - (name > first && name[-1].kind == '~');

    while (start - first >= 2 && slice_is(start[-1].text, "::") && start[-2].kind == TOKEN_WORD)
        start -= 2;
    return slice_through(start->text, name->text);
}

static void read_name(struct declarator *found, const struct token *first,
                      const struct token *token)
{
    const struct token *next = skip_angles(token + 1);

    if (token_among(token, "struct class union enum namespace interface record ") &&
        next->kind != '(' && !found->function.len) {
        found->keyword = found->keyword ? found->keyword : token;
    } else if (next->kind != '(' || pointer_name(next->text).len) {
        found->is_constant |= token_among(token, "const constexpr final ");
        found->variable = token->text;
        if (found->keyword && !token_among(token, "final "))
            found->type = token->text;
    } else if (!token_among(token, "__attribute__ __declspec alignas _Alignas decltype noexcept "
                                   "throw requires typeof __typeof__ asm __asm__ ") &&
               (!found->function.len ||
                (is_constant_name(found->function) && !is_constant_name(token->text)))) {
        found->function = qualified(first, token);
        found->has_return_type = token > first;
    }
}

static struct declarator read_declarator(const struct token *first)
{
    struct declarator found = {0};

    for (const struct token *token = first; (token = skip_angles(token))->kind != TOKEN_END;
         token++) {
        const struct token *parameters =
            token_among(token, "operator ") && token[1].kind ? find_kind(token + 2, '(') : NULL;

        if (parameters) {
            found.function = slice_through(qualified(first, token), parameters[-1].text);
            found.has_return_type = true;
            break;
        }
        found.has_value = token->kind == '=';
        if (found.has_value || token->kind == ':' || token->kind == TOKEN_ARROW ||
            token_among(token, "extends implements throws permits where "))
            break;
        if (token->kind == TOKEN_WORD)
            read_name(&found, first, token);
        else if (token->kind == '(' && pointer_name(token->text).len)
            found.variable = pointer_name(token->text);
    }
    return found;
}

/* As against a function that returns one. A macro may follow the keyword or the name. */
static bool defines_type(const struct declarator *found, bool has_block)
{
    if (!found->keyword || found->has_value)
        return false;
    if (token_among(found->keyword, "record ") && found->function.len)
        return found->keyword[1].text.data == found->function.data;
    return has_block && (!found->function.len || is_constant_name(found->function));
}

static struct verdict judge_c_type(const struct declarator *found, bool is_typedef)
{
    const struct token *keyword = found->keyword;
    bool is_enum = token_among(keyword, "enum ");
    struct slice name = found->type.len ? found->type : keyword->text;

    if (token_among(keyword, "namespace "))
        return (struct verdict){name, SCOPE_TOP};
    if (token_among(keyword, "record ") && found->function.len)
        name = found->function;
    return (struct verdict){name, is_enum ? SCOPE_ENUM : SCOPE_MEMBERS, is_typedef,
                            is_enum && !found->type.len};
}

static struct verdict judge_c(const struct statement *statement)
{
    const struct token *first = statement->at;
    struct declarator found = read_declarator(first);
    bool is_typedef = token_among(first, "typedef "), is_member = statement->scope == SCOPE_MEMBERS;
    struct verdict nothing = {.inside = SCOPE_OPAQUE, .runs_on = found.has_value};

    if (statement->scope == SCOPE_ENUM || token_among(first, "friend return import package "))
        return nothing;
    if (token_among(first, "extern ") && first[1].kind == TOKEN_LITERAL && first[2].kind == '{')
        return (struct verdict){.inside = SCOPE_TOP};
    if (is_typedef && !statement->has_block)
        return (struct verdict){found.function.len ? found.function : found.variable, SCOPE_OPAQUE};
    if (defines_type(&found, statement->has_block))
        return judge_c_type(&found, is_typedef);
    /* A bare NAME(...); is a macro's use. */
    if (found.function.len && !(found.has_value && is_constant_name(found.function)) &&
        (statement->has_block ||
         (is_constant_name(found.function) ? !is_member && found.has_return_type
                                           : is_member || found.has_return_type)))
        return (struct verdict){found.function, SCOPE_OPAQUE};
    if (found.has_value ? !is_member || found.is_constant || token_among(first, "using ")
                        : is_member && statement->has_block && statement->len > 2)
        return (struct verdict){found.variable, SCOPE_OPAQUE, found.has_value};
    return nothing;
}

struct verdict statement_judge(enum language language, const struct statement *statement)
{
    switch (language) {
    case LANGUAGE_GO:
        return judge_go(statement);
    case LANGUAGE_JS:
        return judge_js(statement);
    case LANGUAGE_RUST:
        return judge_rust(statement);
    default:
        return judge_c(statement);
    }
}
