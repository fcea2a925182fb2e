/* This reads only the syntax whose meaning is certain. Anything else, such as a back reference or
 * a change of flags midway, gives no literals at all, which is slower but never wrong. */
#include "project/literals.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

enum { MAX_DEPTH = 16, NO_LITERAL = -1 };

struct parser {
    const char *pattern, *at;
    bool any_case, unsure;
    struct wildcards wildcards;
};

/* Higher is rarer, in source code and prose. */
static size_t rarity(char byte, bool any_case)
{
    static const char by_frequency[] = " etrsinaolcd_pu\t,m()f.h-g=/;0\"b*y1:vx2wk'>ETSRAICNOLDP{}";
    const char *found = strchr(by_frequency, any_case ? tolower((unsigned char)byte) : byte);

    return found ? (size_t)(found - by_frequency) : sizeof by_frequency;
}

static void choose_probes(struct literal *literal)
{
    size_t best = 0, second = 0;

    for (unsigned char i = 0; i < literal->len; i++) {
        size_t rank = rarity(literal->bytes[i], literal->any_case) + 1;
        if (rank > best) {
            literal->next_rarest = literal->rarest;
            literal->rarest = i;
            second = best;
            best = rank;
        } else if (rank > second) {
            literal->next_rarest = i;
            second = rank;
        }
    }
}

struct literal literal_of(struct slice text, bool any_case)
{
    struct literal literal = {.len = (unsigned char)MIN_OF(text.len, LITERAL_MAX_BYTES),
                              .any_case = any_case};

    memcpy(literal.bytes, text.data, literal.len);
    choose_probes(&literal);
    return literal;
}

/* A set is as good as its shortest member, and costs a pass for each. */
static size_t worth(const struct literals *set)
{
    size_t shortest = set->len ? 8 : 0;

    for (size_t i = 0; i < set->len; i++)
        shortest = MIN_OF(shortest, set->at[i].len);
    return shortest ? shortest * 4 + LITERALS_MAX - set->len : 0;
}

static void keep_better(struct literals *best, const struct literals *other)
{
    if (worth(other) > worth(best))
        *best = *other;
}

static void end_run(struct literals *best, struct literal *run)
{
    choose_probes(run);
    keep_better(best, &(struct literals){{*run}, 1});
    *run = (struct literal){.any_case = run->any_case};
}

static void skip_set(struct parser *parser)
{
    const char *at = parser->at;

    at += *at == '^';
    at += *at == ']';
    while (*at && *at != ']') {
        size_t name_len = str_starts(at, "[:") ? strspn(at + 2, "^abcdefghilmnoprstuwx") : 0;
        parser->unsure |= *at == '\\' && at[1] && strchr("QEc", at[1]);
        if (name_len && str_starts(at + 2 + name_len, ":]"))
            at += name_len + 4;
        else
            at += 1 + (*at == '\\' && at[1]);
    }
    parser->at = at + (*at != '\0');
}

static int parse_escape(struct parser *parser)
{
    unsigned char next = (unsigned char)*parser->at;

    parser->at += next != '\0';
    if (next < 0x80 && (ispunct(next) || next == ' '))
        return next;
    parser->unsure |= !next || !strchr("bBdDsSwWhHAzZtnr", next);
    return NO_LITERAL;
}

enum repeat { ONCE, ONCE_OR_MORE, PERHAPS_NEVER };

static enum repeat parse_repeat(struct parser *parser)
{
    const char *at = parser->at;
    size_t digits = *at == '{' ? strspn(at + 1, "0123456789,") : 0;
    enum repeat repeat = *at == '+' ? ONCE_OR_MORE : PERHAPS_NEVER;

    if (digits && isdigit((unsigned char)at[1]) && at[digits + 1] == '}' &&
        slice_count((struct slice){at + 1, digits}, ',') <= 1) {
        repeat = at[1] == '0' ? PERHAPS_NEVER : ONCE_OR_MORE;
        at += digits + 1;
    } else if (!*at || !strchr("*+?", *at)) {
        /* Releases of PCRE2 differ on whether "{,3}" and "{ 3 }" count. */
        parser->unsure |=
            *at == '{' && at[1] && at[1] != '}' && at[1 + strspn(at + 1, "0123456789, \t")] == '}';
        return ONCE;
    }
    at++;
    parser->at = at + (*at == '?' || *at == '+');
    return repeat;
}

static void parse_choices(struct parser *parser, struct literals *out, int depth);

static void parse_group(struct parser *parser, struct literals *out, int depth)
{
    if (str_starts(parser->at, "?:"))
        parser->at += 2;
    else
        parser->unsure |= *parser->at == '?' || *parser->at == '*';
    parser->unsure |= depth >= MAX_DEPTH;
    if (!parser->unsure)
        parse_choices(parser, out, depth + 1);
    parser->at += *parser->at == ')';
}

/* Reads one item: gives its byte if it is a plain one, or fills `group`. */
static int parse_item(struct parser *parser, struct literals *group, int depth)
{
    int byte = (unsigned char)*parser->at++;

    if (byte == '(')
        parse_group(parser, group, depth);
    else if (byte == '[')
        skip_set(parser);
    else if (byte == '\\')
        return parse_escape(parser);
    return strchr("([.^$*+?", byte) ? NO_LITERAL : byte;
}

/* Outside ASCII, other bytes spell the same letter in another case. */
static bool has_one_spelling(const struct parser *parser, int byte)
{
    return byte != NO_LITERAL && (!parser->any_case || byte < 0x80);
}

static void parse_sequence(struct parser *parser, struct literals *best, int depth)
{
    struct literal run = {.any_case = parser->any_case};

    while (!parser->unsure && *parser->at && !strchr("|)", *parser->at)) {
        struct literals group = {0};
        const char *start = parser->at;
        int byte = parse_item(parser, &group, depth);
        size_t len = byte >= 0x80 ? MAX_OF(utf8_char_len(slice_of(start)), 1) : 1;
        parser->at += len - 1;

        enum repeat repeat = parse_repeat(parser);
        if (!depth && *start == '.' && start[1] && strchr("*+", start[1]) &&
            parser->wildcards.len < WILDCARDS_MAX)
            parser->wildcards.at[parser->wildcards.len++] = (size_t)(start - parser->pattern);

        bool plain = has_one_spelling(parser, byte) && repeat != PERHAPS_NEVER;
        if (run.len + len > LITERAL_MAX_BYTES)
            end_run(best, &run);
        if (plain) {
            memcpy(run.bytes + run.len, start + (*start == '\\'), len);
            run.len += len;
        }
        if (!plain || repeat != ONCE)
            end_run(best, &run);
        if (repeat != PERHAPS_NEVER)
            keep_better(best, &group);
    }
    end_run(best, &run);
}

static void parse_choices(struct parser *parser, struct literals *out, int depth)
{
    bool covered = true;

    for (;;) {
        struct literals choice = {0};
        parse_sequence(parser, &choice, depth);
        covered &= choice.len && out->len + choice.len <= LITERALS_MAX;
        for (size_t i = 0; covered && i < choice.len; i++)
            out->at[out->len++] = choice.at[i];
        if (parser->unsure || *parser->at != '|')
            break;
        parser->at++;
    }
    if (!covered || parser->unsure)
        out->len = 0;
}

/* A line with `twin`, which is `letter` in another case, may match without any of the literals. */
static void add_twin(struct literals *set, char letter, const char *twin)
{
    bool used = false;

    for (size_t i = 0; i < set->len; i++)
        used |= memchr(set->at[i].bytes, letter, set->at[i].len) ||
                memchr(set->at[i].bytes, toupper(letter), set->at[i].len);
    if (used && set->len == LITERALS_MAX)
        set->len = 0;
    else if (used)
        set->at[set->len++] = literal_of(slice_of(twin), false);
}

void literals_required(struct literals *out, struct wildcards *wildcards, const char *pattern)
{
    bool any_case = str_starts(pattern, "(?i)");
    struct parser parser = {pattern, pattern + (any_case ? strlen("(?i)") : 0), any_case};

    out->len = 0;
    parse_choices(&parser, out, 0);
    if (any_case) {
        add_twin(out, 'k', "\u212a");
        add_twin(out, 's', "\u017f");
    }
    if (wildcards)
        *wildcards = parser.unsure ? (struct wildcards){0} : parser.wildcards;
}

static bool stands_at(const struct literal *literal, const char *at)
{
    return !(literal->any_case ? strncasecmp(at, literal->bytes, literal->len)
                               : memcmp(at, literal->bytes, literal->len));
}

/* The compiler turns these into SSE2 or NEON. */
typedef unsigned char bytes16 __attribute__((vector_size(16)));
typedef uint64_t words2 __attribute__((vector_size(16)));

static bytes16 load(const char *at)
{
    bytes16 bytes;

    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

const char *literal_find(const struct literal *literal, const char *at, const char *end)
{
    enum { STRIDE = 32 };
    size_t a = literal->rarest, b = literal->next_rarest;
    bytes16 fold = (bytes16){0} + (unsigned char)(literal->any_case ? 0x20 : 0);
    bytes16 want_a = fold | (unsigned char)literal->bytes[a];
    bytes16 want_b = fold | (unsigned char)literal->bytes[b];

    if (end - at < literal->len)
        return end;

    const char *stop = end - literal->len + 1;
    /* Where the rarest byte is rare indeed, the C library's wider vectors get there sooner. */
    if (!literal->any_case) {
        if (!(at = memchr(at + a, literal->bytes[a], (size_t)(stop - at))))
            return end;
        at -= a;
    }
    for (; stop - at >= STRIDE; at += STRIDE) {
        bytes16 halves[2];
        for (size_t i = 0; i < 2; i++)
            halves[i] = (bytes16)(((load(at + 16 * i + a) | fold) == want_a) &
                                  ((load(at + 16 * i + b) | fold) == want_b));
        words2 any = (words2)(halves[0] | halves[1]);
        if (!(any[0] | any[1]))
            continue;
        const char *marks = (const char *)halves;
        for (const char *mark = marks; (mark = memchr(mark, 0xff, STRIDE - (mark - marks))); mark++)
            if (stands_at(literal, at + (mark - marks)))
                return at + (mark - marks);
    }
    for (; at < stop; at++)
        if (stands_at(literal, at))
            return at;
    return end;
}
