#include "config/frontmatter.h"

#include <ctype.h>
#include <yaml.h>

#include "base/text.h"

#define YAML_MAX_BYTES ((size_t)64 << 10)
/* An alias can name its own parent, or double a tree at every level. */
#define YAML_MAX_DEPTH 32
#define YAML_MAX_NODES 10000

struct reader {
    yaml_document_t document;
    size_t nodes;
    bool overrun;
};

/* As slice_line, but a lone CR also ends a line, as it does in YAML. */
static bool next_line(struct slice *rest, struct slice *line)
{
    size_t len = 0;

    if (!rest->len)
        return false;
    while (len < rest->len && rest->data[len] != '\n' && rest->data[len] != '\r')
        len++;
    *line = slice_part(*rest, 0, len);
    len += slice_starts(slice_part(*rest, len, rest->len), "\r\n") ? 2 : 1;
    *rest = slice_part(*rest, len, rest->len);
    return true;
}

static json *read_scalar(const yaml_node_t *node)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    static const char *const truths[] = {"true", "True", "TRUE", NULL};
    static const char *const falsehoods[] = {"false", "False", "FALSE", NULL};
    const char *text = (const char *)node->data.scalar.value;
    char *end;

    if (node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return json_string(text);
    if (str_among(text, nulls))
        return NULL;
    if (str_among(text, truths) || str_among(text, falsehoods))
        return json_boolean(str_among(text, truths));
    double number = strtod(text, &end);
    return *end || text[strspn(text, "0123456789+-.eE")] ? json_string(text) : json_number(number);
}

static json *read_node(struct reader *reader, int index, int depth)
{
    const yaml_node_t *node = yaml_document_get_node(&reader->document, index);

    reader->overrun |= depth > YAML_MAX_DEPTH || ++reader->nodes > YAML_MAX_NODES;
    if (!node || reader->overrun)
        return NULL;
    if (node->type == YAML_SCALAR_NODE)
        return read_scalar(node);
    if (node->type == YAML_SEQUENCE_NODE) {
        json *list = json_array();

        for (const int *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            json_append(list, read_node(reader, *item, depth + 1));
        return list;
    }
    json *object = json_object();
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reader->document, pair->key);
        json *value = read_node(reader, pair->value, depth + 1);

        if (value && key->type == YAML_SCALAR_NODE)
            json_add(object, (const char *)key->data.scalar.value, value);
        else
            json_free(value);
    }
    return object;
}

static json *read_fields(struct reader *reader, struct error *err)
{
    json *fields = read_node(reader, 1, 0);

    if (!reader->overrun && (!fields || json_kind(fields) == JSON_OBJECT))
        return fields ? fields : json_object();
    error_fill(err, ERROR_INVALID, "line 2: the frontmatter %s",
               reader->overrun ? "is too deep or too large" : "must be \"key: value\" lines");
    json_free(fields);
    return NULL;
}

/* `yaml` starts on the file's second line. */
static json *parse_yaml(struct slice yaml, struct error *err)
{
    struct reader reader = {0};
    yaml_parser_t parser;
    json *fields = NULL;

    if (!yaml_parser_initialize(&parser))
        abort();
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml.data, yaml.len);
    if (yaml_parser_load(&parser, &reader.document)) {
        fields = read_fields(&reader, err);
        yaml_document_delete(&reader.document);
    } else {
        error_fill(err, ERROR_INVALID, "line %zu: invalid YAML: %s", parser.problem_mark.line + 2,
                   parser.problem ? parser.problem : "out of memory");
    }
    yaml_parser_delete(&parser);
    return fields;
}

/* What follows "key: " on a line, if that is plain text which YAML would trip over. */
static struct slice awkward_value(struct slice line)
{
    size_t at = 0;

    while (at < line.len &&
           (isalnum((unsigned char)line.data[at]) || line.data[at] == '_' || line.data[at] == '-'))
        at++;
    struct slice value = slice_trim(slice_part(line, at + 1, line.len));
    /* Claude's hints look like lists: "argument-hint: [file] [line]". */
    if (slice_starts(line, "argument-hint: "))
        return value;
    if (at == 0 || !slice_starts(slice_part(line, at, line.len), ": ") || value.len == 0 ||
        strchr("\"'|>{[#", value.data[0]) ||
        !(slice_find(value, slice_of(": ")) || slice_ends(value, ":")))
        return slice_of(NULL);
    return value;
}

static json *parse_yaml_with_colons(struct slice yaml, struct error *err)
{
    struct buf quoted = {0};
    struct slice line;

    while (next_line(&yaml, &line)) {
        struct slice value = awkward_value(line);

        buf_add(&quoted, line.data, value.len ? (size_t)(value.data - line.data) : line.len);
        if (value.len)
            json_write_string(&quoted, value);
        buf_add_char(&quoted, '\n');
    }
    json *fields = parse_yaml(buf_slice(&quoted), err);
    buf_release(&quoted);
    return fields;
}

/* YAML takes a no-break space for a letter, so a rule that is indented with one would silently
 * become a key of its own; and it refuses a tab there. */
static void add_with_plain_spaces(struct buf *out, struct slice yaml)
{
    struct buf line = {0};

    for (struct slice rest; next_line(&yaml, &rest); buf_set_len(&line, 0)) {
        for (const char *at; (at = slice_find(rest, slice_of("\u00a0")));) {
            buf_add(&line, rest.data, at - rest.data);
            buf_add_char(&line, ' ');
            rest = slice_part(rest, at - rest.data + strlen("\u00a0"), rest.len);
        }
        buf_add_slice(&line, rest);
        size_t tabs = strspn(buf_str(&line), "\t");

        buf_add_repeat(out, ' ', 2 * tabs);
        utf8_repair(out, slice_part(buf_slice(&line), tabs, line.len));
        buf_add_char(out, '\n');
    }
    buf_release(&line);
}

static json *parse_leniently(struct slice yaml, struct error *err)
{
    struct buf plain = {0};

    add_with_plain_spaces(&plain, yaml);
    json *fields = parse_yaml(buf_slice(&plain), NULL);

    if (!fields)
        fields = parse_yaml_with_colons(buf_slice(&plain), err);
    buf_release(&plain);
    return fields;
}

static bool is_fence(struct slice line)
{
    return slice_starts(line, "---") && slice_is(slice_trim(line), "---");
}

json *frontmatter_parse(struct slice text, struct slice *body, struct error *err)
{
    struct slice rest = slice_skip_bom(text), line;

    *body = rest;
    /* Blank lines before the fence must not turn an agent's rules into its prompt. */
    rest = slice_trim(rest);
    if (!next_line(&rest, &line) || !is_fence(line))
        return json_object();
    for (const char *start = rest.data; next_line(&rest, &line);) {
        struct slice yaml = {start, (size_t)(line.data - start)};

        if (yaml.len > YAML_MAX_BYTES)
            break;
        if (!is_fence(line))
            continue;
        *body = rest;
        return parse_leniently(yaml, err);
    }
    error_fill(err, ERROR_INVALID, "line 1: no \"---\" closes the frontmatter within 64 KiB");
    return NULL;
}

static bool line_has_key(struct slice line, const char *key)
{
    size_t len = strlen(key);

    line = slice_trim(line);
    if (slice_starts(line, "\"") || slice_starts(line, "'"))
        line = slice_part(line, 1, line.len);
    return slice_starts(line, key) && line.len > len && strchr("\"': ", line.data[len]);
}

size_t frontmatter_line(struct slice text, const struct strv *path)
{
    size_t found = 1, depth = 0;
    struct slice line;

    for (size_t number = 1; depth < path->len && next_line(&text, &line); number++) {
        if (found > 1 && is_fence(line))
            break;
        if (line_has_key(line, path->at[depth]) && (depth || !slice_starts(line, " "))) {
            found = number;
            depth++;
        }
    }
    return found;
}
