/* Nodes come from a fixed array, and strings are unescaped in a copy of the text. What is rare or
 * wrong (a \u escape, a fraction, a large or deep value, bad syntax) is left to json_parse. */
#include "base/json_scan.h"

#include <cJSON.h>

enum { MAX_NODES = 128, MAX_DIGITS = 15 };

struct scan {
    char *at; /* in text that ends in a NUL */
    json *next, *end;
};

static json *scan_value(struct scan *scan);

static char peek(struct scan *scan)
{
    while (*scan->at == ' ')
        scan->at++;
    return *scan->at;
}

static bool skip(struct scan *scan, char wanted)
{
    if (peek(scan) != wanted)
        return false;
    scan->at++;
    return true;
}

static char *scan_string(struct scan *scan)
{
    static const bool stops[256] = {[0] = true, ['"'] = true, ['\\'] = true};
    static const char unescaped[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

    if (!skip(scan, '"'))
        return NULL;
    char *start = scan->at, *from = start;
    while (!stops[(unsigned char)*from])
        from++;
    char *to = from;
    for (; *from != '"'; from++, to++) {
        *to = *from;
        if (*to == '\\')
            *to = unescaped[(unsigned char)*++from];
        if (!*to)
            return NULL;
    }
    *to = 0;
    scan->at = from + 1;
    return start;
}

static bool scan_members(struct scan *scan, json *container, char closer)
{
    json *last = NULL;

    scan->at++;
    if (skip(scan, closer))
        return true;
    do {
        char *key = closer == '}' ? scan_string(scan) : NULL;
        if (closer == '}' && !(key && skip(scan, ':')))
            return false;
        json *member = scan_value(scan);
        if (!member)
            return false;
        member->string = key;
        member->prev = last;
        *(last ? &last->next : &container->child) = member;
        last = member;
    } while (skip(scan, ','));
    container->child->prev = last;
    return skip(scan, closer);
}

static bool scan_digits(struct scan *scan, json *node)
{
    int64_t number = 0;
    int digits = 0;

    for (; *scan->at >= '0' && *scan->at <= '9' && digits < MAX_DIGITS; digits++)
        number = number * 10 + (*scan->at++ - '0');
    node->valuedouble = (double)number;
    return digits > 0;
}

static bool scan_word(struct scan *scan, const char *word)
{
    if (strncmp(scan->at, word, strlen(word)) != 0)
        return false;
    scan->at += strlen(word);
    return true;
}

static bool scan_into(struct scan *scan, json *node)
{
    switch (peek(scan)) {
    case '"':
        node->type = cJSON_String;
        node->valuestring = scan_string(scan);
        return node->valuestring != NULL;
    case '{':
        node->type = cJSON_Object;
        return scan_members(scan, node, '}');
    case '[':
        node->type = cJSON_Array;
        return scan_members(scan, node, ']');
    case 'n':
        node->type = cJSON_NULL;
        return scan_word(scan, "null");
    case 't':
        node->type = cJSON_True;
        return scan_word(scan, "true");
    case 'f':
        node->type = cJSON_False;
        return scan_word(scan, "false");
    default:
        node->type = cJSON_Number;
        return scan_digits(scan, node);
    }
}

static json *scan_value(struct scan *scan)
{
    if (scan->next == scan->end)
        return NULL;
    json *node = scan->next++;

    *node = (json){0};
    return scan_into(scan, node) ? node : NULL;
}

const json *json_scan(struct json_scanner *scanner, struct slice text)
{
    json_free(scanner->parsed);
    scanner->parsed = NULL;
    if (!text.len)
        return NULL;
    if (!scanner->nodes)
        scanner->nodes = xcalloc(MAX_NODES, sizeof(json));
    buf_set_len(&scanner->text, 0);
    buf_add_slice(&scanner->text, text);

    struct scan scan = {scanner->text.data, scanner->nodes, scanner->nodes + MAX_NODES};
    json *value = scan_value(&scan);

    if (value && !peek(&scan) && scan.at == scanner->text.data + text.len)
        return value;
    scanner->parsed = json_parse(text, NULL);
    return scanner->parsed;
}

void json_scanner_release(struct json_scanner *scanner)
{
    buf_release(&scanner->text);
    free(scanner->nodes);
    json_free(scanner->parsed);
    *scanner = (struct json_scanner){0};
}
