/* PCRE2 limits the steps from each starting point, not those of a whole line, so its limit bounds
 * the time only on short lines. Long lines, and short ones that reach a low limit, go to a second
 * compilation of the pattern that stops at every item to let us look at the clock. A third,
 * without Unicode, is several times faster where both pattern and line are ASCII. */
#include "project/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    SHORT_LINE_BYTES = 2048,
    SHORT_LINE_STEPS = 10000,
    LINE_BASE_MS = 500,
    LINE_BYTES_PER_MS = 10000,
    ITEMS_PER_CLOCK_CHECK = 64,
    STACK_MAX_BYTES = 16 << 20,
};

struct program {
    pcre2_code *code;
    bool native;
};

struct regex {
    struct program plain, watched, ascii;
    struct literals literals;
    struct wildcards wildcards;
};

struct regex_cursor {
    const struct regex *regex;
    pcre2_match_data *data;
    pcre2_match_context *plain, *watched;
    pcre2_jit_stack *stack;
    unsigned items;
    int64_t deadline_ms;
    size_t wildcard_count;       /* of those that `tried` is kept for */
    size_t tried[WILDCARDS_MAX]; /* the earliest offset in the line at which each was met */
};

static int compile(struct program *out, const char *pattern, uint32_t options, struct error *err)
{
    PCRE2_UCHAR reason[256];
    PCRE2_SIZE offset;
    int code;

    out->code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
    if (!out->code) {
        pcre2_get_error_message(code, reason, sizeof reason);
        return error_set_kind(err, ERROR_INVALID,
                              "Invalid regex: %s at offset %zu. To match ( [ { * + ? as text, put "
                              "a backslash before it.",
                              (const char *)reason, (size_t)offset);
    }

    size_t native_bytes = 0;
    pcre2_jit_compile(out->code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(out->code, PCRE2_INFO_JITSIZE, &native_bytes);
    out->native = native_bytes > 0;
    return 0;
}

static bool is_ascii(struct slice text)
{
    uint64_t bits = 0, word;
    size_t at = 0;

    for (; at + sizeof word <= text.len; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        bits |= word;
    }
    for (; at < text.len; at++)
        bits |= (unsigned char)text.data[at];
    return !(bits & 0x8080808080808080);
}

/* With all wildcards but the last made lazy, each is first met at its earliest offset, which
 * is_in_vain needs. Their offsets are changed to those in the result. */
static char *watched_pattern(const char *pattern, struct wildcards *wildcards)
{
    struct buf out = {0};
    size_t added = 0;

    buf_add_str(&out, pattern);
    for (size_t i = 0; i < wildcards->len; i++) {
        size_t end = (wildcards->at[i] += added) + strlen(".*");

        if (i + 1 < wildcards->len && !strchr("?+", out.data[end])) {
            buf_splice(&out, end, 0, slice_of("?"));
            added++;
        }
    }
    return buf_detach(&out);
}

struct regex *regex_new(const char *pattern, struct error *err)
{
    uint32_t unicode = PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
    struct regex *regex = xcalloc(1, sizeof *regex);

    int rc = compile(&regex->plain, pattern, unicode, err);

    if (rc == 0) {
        literals_required(&regex->literals, &regex->wildcards, pattern);
        char *watched = watched_pattern(pattern, &regex->wildcards);

        rc = compile(&regex->watched, watched, unicode | PCRE2_AUTO_CALLOUT, err);
        free(watched);
    }
    if (rc < 0) {
        regex_free(regex);
        return NULL;
    }
    if (is_ascii(slice_of(pattern)))
        compile(&regex->ascii, pattern, 0, NULL);
    return regex;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_code_free(regex->ascii.code);
    pcre2_code_free(regex->plain.code);
    pcre2_code_free(regex->watched.code);
    free(regex);
}

const struct literals *regex_literals(const struct regex *regex)
{
    return &regex->literals;
}

/* A wildcard is met again only after all that follows it has failed, wherever it ended. Starting it
 * later cannot help, and trying would make "a.*b" quadratic on a minified line. */
static bool is_in_vain(struct regex_cursor *cursor, const pcre2_callout_block *block)
{
    for (size_t i = 0; i < cursor->wildcard_count; i++) {
        if (cursor->regex->wildcards.at[i] != block->pattern_position)
            continue;
        if (block->current_position >= cursor->tried[i])
            return true;
        cursor->tried[i] = block->current_position;
    }
    return false;
}

static int watch(pcre2_callout_block *block, void *arg)
{
    struct regex_cursor *cursor = arg;

    if (++cursor->items % ITEMS_PER_CLOCK_CHECK == 0 && clock_steady_ms() >= cursor->deadline_ms)
        return PCRE2_ERROR_CALLOUT;
    return is_in_vain(cursor, block);
}

struct regex_cursor *regex_cursor_new(const struct regex *regex)
{
    struct regex_cursor *cursor = xmalloc(sizeof *cursor);

    *cursor =
        (struct regex_cursor){regex, pcre2_match_data_create(1, NULL),
                              pcre2_match_context_create(NULL), pcre2_match_context_create(NULL)};
    if (!cursor->data || !cursor->plain || !cursor->watched)
        abort();
    pcre2_set_match_limit(cursor->plain, SHORT_LINE_STEPS);
    pcre2_set_match_limit(cursor->watched, UINT32_MAX);
    pcre2_set_heap_limit(cursor->watched, STACK_MAX_BYTES / 1024);
    pcre2_set_callout(cursor->watched, watch, cursor);
    return cursor;
}

void regex_cursor_free(struct regex_cursor *cursor)
{
    if (!cursor)
        return;
    pcre2_match_data_free(cursor->data);
    pcre2_match_context_free(cursor->plain);
    pcre2_match_context_free(cursor->watched);
    pcre2_jit_stack_free(cursor->stack);
    free(cursor);
}

static int run(struct regex_cursor *cursor, const struct program *program,
               pcre2_match_context *context, struct slice line, size_t from)
{
    return (program->native ? pcre2_jit_match : pcre2_match)(
        program->code, (PCRE2_SPTR)line.data, line.len, from, 0, cursor->data, context);
}

static int run_watched(struct regex_cursor *cursor, struct slice line, size_t from)
{
    if (!cursor->stack) {
        cursor->stack = pcre2_jit_stack_create(STACK_MAX_BYTES / 64, STACK_MAX_BYTES, NULL);
        pcre2_jit_stack_assign(cursor->watched, NULL, cursor->stack);
    }
    /* No wildcard passes a line's end or a byte that is not UTF-8. */
    cursor->wildcard_count = cursor->regex->wildcards.len;
    if (cursor->wildcard_count && (memchr(line.data, '\n', line.len) || !utf8_valid(line)))
        cursor->wildcard_count = 0;
    memset(cursor->tried, 0xff, sizeof cursor->tried);
    cursor->deadline_ms =
        clock_steady_ms() + LINE_BASE_MS + (int64_t)(line.len / LINE_BYTES_PER_MS);
    return run(cursor, &cursor->regex->watched, cursor->watched, line, from);
}

enum regex_outcome regex_find(struct regex_cursor *cursor, struct slice line, size_t from,
                              struct slice *found)
{
    const struct regex *regex = cursor->regex;
    int rc = PCRE2_ERROR_MATCHLIMIT;

    if (line.len <= SHORT_LINE_BYTES)
        rc = run(cursor, regex->ascii.code && is_ascii(line) ? &regex->ascii : &regex->plain,
                 cursor->plain, line, from);
    if (rc < PCRE2_ERROR_NOMATCH)
        rc = run_watched(cursor, line, from);
    if (rc < 0)
        return rc == PCRE2_ERROR_NOMATCH ? REGEX_NONE : REGEX_TOO_COSTLY;

    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(cursor->data);
    *found = slice_part(line, span[0], span[1]);
    return REGEX_FOUND;
}
