/* Comments are blanked rather than cut, so an offset in the stripped text is also one in the
 * original: errors, look-ups and edits all work on the first and apply to the second. */
#include "base/jsonc.h"

#include <ctype.h>

/* Where a member of an object stands. */
struct member {
    size_t key, value, end;
};

/* The offset after the string that opens at `at`. */
static size_t skip_string(struct slice text, size_t at)
{
    for (at++; at < text.len && text.data[at] != '"'; at++)
        at += text.data[at] == '\\';
    return MIN_OF(at + 1, text.len);
}

/* The length of the comment that `rest` starts with. An unclosed one is left to the parser. */
static size_t comment_len(struct slice rest)
{
    size_t len = 0;

    if (slice_starts(rest, "//")) {
        while (len < rest.len && rest.data[len] != '\n' && rest.data[len] != '\r')
            len++;
    } else if (slice_starts(rest, "/*")) {
        const char *end = slice_find(slice_part(rest, 2, rest.len), slice_of("*/"));
        len = end ? (size_t)(end - rest.data) + 2 : 0;
    }
    return len;
}

static void strip(struct buf *out, struct slice text, bool commas_too)
{
    size_t start = out->len;
    char *comma = NULL, previous = '[';

    buf_add_slice(out, text);
    for (size_t at = 0; at < text.len;) {
        char *here = out->data + start + at;
        size_t comment = *here == '/' ? comment_len(slice_part(text, at, text.len)) : 0;

        /* The text is at fault, and each further slash might be followed to its end. */
        if (*here == '/' && !comment)
            return;
        for (size_t i = 0; i < comment; i++)
            here[i] = here[i] == '\n' ? '\n' : ' ';
        /* The parser takes any control character, such as a form feed, for a space. */
        if (*here > 0 && *here < ' ' && !strchr("\t\r\n", *here))
            *here = ' ';
        /* What is copied from a web page is often indented with these. */
        if (*here == '\xC2' && here[1] == '\xA0')
            here[0] = here[1] = ' ';
        if (isspace((unsigned char)*here)) {
            at += MAX_OF(comment, 1);
            continue;
        }
        if (comma && commas_too && (*here == '}' || *here == ']'))
            *comma = ' ';
        comma = *here == ',' && previous != '[' && previous != '{' ? here : NULL;
        previous = *here;
        at = *here == '"' ? skip_string(text, at) : at + 1;
    }
}

void jsonc_strip(struct buf *out, struct slice text)
{
    strip(out, text, true);
}

json *jsonc_parse(struct slice text, struct error *err)
{
    struct buf plain = {0};

    jsonc_strip(&plain, text);
    json *value = json_parse(buf_slice(&plain), err);
    buf_release(&plain);
    return value;
}

static char byte_at(struct slice text, size_t at)
{
    return at < text.len ? text.data[at] : (char)0;
}

static size_t skip_any(struct slice text, size_t at, const char *bytes)
{
    while (byte_at(text, at) && strchr(bytes, text.data[at]))
        at++;
    return at;
}

static size_t skip_space(struct slice text, size_t at)
{
    return skip_any(text, at, " \t\r\n");
}

static size_t skip_value(struct slice text, size_t at)
{
    for (size_t depth = 0; at < text.len;) {
        char byte = text.data[at];

        if (depth == 0 && strchr(",}] \t\r\n", byte))
            break;
        depth += byte == '{' || byte == '[';
        depth -= byte == '}' || byte == ']';
        at = byte == '"' ? skip_string(text, at) : at + 1;
    }
    return at;
}

/* Reads the member after `at`, which is past an opening brace or past the member before. */
static bool next_member(struct slice text, size_t at, struct member *out)
{
    at = skip_any(text, at, ", \t\r\n");
    if (byte_at(text, at) != '"')
        return false;
    out->key = at;
    out->value = skip_any(text, skip_string(text, at), ": \t\r\n");
    out->end = skip_value(text, out->value);
    return true;
}

/* Of two members with one key it finds the later, which is the one that counts. */
static bool find_member(struct slice text, size_t object, const char *key, struct member *out)
{
    struct member member = {.end = object + 1};
    bool found = false;

    while (byte_at(text, object) == '{' && next_member(text, member.end, &member)) {
        json *name = json_parse(slice_part(text, member.key, skip_string(text, member.key)), NULL);

        if (json_is(name, NULL, key)) {
            *out = member;
            found = true;
        }
        json_free(name);
    }
    return found;
}

/* Follows `path` as far as the text goes and returns how many keys that was. */
static size_t descend(struct slice text, const struct strv *path, struct member *out)
{
    size_t depth = 0, root = skip_space(text, skip_any(text, 0, "\xEF\xBB\xBF"));

    *out = (struct member){root, root, skip_value(text, root)};
    while (depth < path->len && find_member(text, out->value, path->at[depth], out))
        depth++;
    return depth;
}

size_t jsonc_line(struct slice text, const struct strv *path)
{
    struct buf plain = {0};
    struct member member;

    strip(&plain, text, false);
    size_t depth = descend(buf_slice(&plain), path, &member);
    buf_release(&plain);
    return depth ? slice_count(slice_part(text, 0, member.key), '\n') + 1 : 1;
}

static size_t line_start(struct slice text, size_t at)
{
    while (at > 0 && text.data[at - 1] != '\n')
        at--;
    return at;
}

/* Appends the file's kind of line break and the indent of the line that holds `at`. */
static void add_break(struct buf *out, struct slice text, size_t at)
{
    size_t start = line_start(text, at);

    buf_add_str(out, slice_find(text, slice_of("\r\n")) ? "\r\n" : "\n");
    buf_add_slice(out, slice_part(text, start, skip_any(text, start, " \t")));
}

/* Appends `value` inside objects for the keys of `path` from `depth` on. */
static void add_value(struct buf *out, const struct strv *path, size_t depth, const json *value,
                      struct slice line_break)
{
    json *nested = json_copy(value);
    struct buf pretty = {0};
    struct slice line;

    for (size_t i = path->len; i > depth; i--) {
        json *outer = json_object();

        json_add(outer, path->at[i - 1], nested);
        nested = outer;
    }
    json_write_pretty(&pretty, nested);
    for (struct slice rest = buf_slice(&pretty); slice_line(&rest, &line);) {
        buf_add_slice(out, line);
        if (rest.len)
            buf_add_slice(out, line_break);
    }
    buf_release(&pretty);
    json_free(nested);
}

static void replace_value(struct buf *text, struct member member, const struct strv *path,
                          size_t depth, const json *value)
{
    struct buf line_break = {0}, added = {0};

    add_break(&line_break, buf_slice(text), member.key);
    add_value(&added, path, depth, value, buf_slice(&line_break));
    buf_splice(text, member.value, member.end - member.value, buf_slice(&added));
    buf_release(&line_break);
    buf_release(&added);
}

/* The new member goes last, after any comment there, since order decides among permissions. */
static void append_member(struct buf *text, struct slice plain, struct member object,
                          const struct strv *path, size_t depth, const json *value)
{
    struct slice whole = buf_slice(text);
    struct member last = {.key = object.key, .end = object.value + 1};
    struct buf line_break = {0}, added = {0};
    size_t close = object.end - 1, at = close;
    bool empty = true;

    while (next_member(plain, last.end, &last))
        empty = false;
    while (isspace((unsigned char)whole.data[at - 1]))
        at--;
    add_break(&line_break, whole, last.key);
    if (line_start(whole, last.key) <= object.value)
        buf_add_str(&line_break, "  ");
    buf_add_slice(&added, buf_slice(&line_break));
    json_write_string(&added, slice_of(path->at[depth]));
    buf_add_str(&added, ": ");
    add_value(&added, path, depth + 1, value, buf_slice(&line_break));
    if (!slice_count(slice_part(whole, at, close), '\n'))
        add_break(&added, whole, object.key);
    bool needs_comma = !empty && byte_at(plain, skip_space(plain, last.end)) != ',';
    buf_splice(text, at, 0, buf_slice(&added));
    if (needs_comma)
        buf_splice(text, last.end, 0, slice_of(","));
    buf_release(&line_break);
    buf_release(&added);
}

static void remove_member(struct buf *text, struct slice plain, struct member member)
{
    size_t after = skip_space(plain, member.end), before = member.key;
    bool own_comma = byte_at(plain, after) == ',';

    if (own_comma)
        buf_splice(text, after, 1, slice_of(""));
    struct slice whole = buf_slice(text);
    size_t from = line_start(whole, member.key), to = skip_any(whole, member.end, " \t\r");
    if (skip_space(whole, from) == member.key && byte_at(whole, to) == '\n')
        buf_splice(text, from, to + 1 - from, slice_of(""));
    else
        buf_splice(text, member.key, member.end - member.key, slice_of(""));
    while (isspace((unsigned char)plain.data[before - 1]))
        before--;
    if (!own_comma && plain.data[before - 1] == ',')
        buf_splice(text, before - 1, 1, slice_of(""));
}

void jsonc_set(struct buf *text, const struct strv *path, const json *value)
{
    struct buf stripped = {0};
    struct member member;

    strip(&stripped, buf_slice(text), false);
    struct slice plain = buf_slice(&stripped);
    size_t depth = descend(plain, path, &member);

    if (!value) {
        /* All members with the key go, or an earlier one would come into force. */
        for (; depth && depth == path->len; depth = descend(buf_slice(&stripped), path, &member)) {
            remove_member(text, buf_slice(&stripped), member);
            buf_set_len(&stripped, 0);
            strip(&stripped, buf_slice(text), false);
        }
    } else if (member.value == plain.len) {
        buf_add_str(text, plain.len && !slice_ends(plain, "\n") ? "\n{}\n" : "{}\n");
        jsonc_set(text, path, value);
    } else if (depth < path->len && byte_at(plain, member.value) == '{') {
        append_member(text, plain, member, path, depth, value);
    } else {
        replace_value(text, member, path, depth, value);
    }
    buf_release(&stripped);
}
