/* gumbo cannot be stopped, takes quadratic time in a page's depth, and frees its tree by recursion.
 * So its allocator keeps a list of all blocks, and leaves the parser by longjmp at a limit. */
#include "tool/html_parse.h"

#include <assert.h>
#include <errno.h>
#include <iconv.h>
#include <setjmp.h>
#include <stdio.h>
#include <strings.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    MAX_PARSE_MS = 5000,
    MAX_PARSE_BYTES = 256 << 20,
    BLOCKS_PER_CHECK = 256,
    CHARSET_WINDOW = 2048,
};

struct block_head {
    _Alignas(max_align_t) struct block_head *previous;
    struct block_head *next;
    size_t size;
};

struct document {
    struct block_head blocks; /* a ring */
    size_t bytes, count;
    int64_t deadline_ms;
    const atomic_bool *cancelled;
    jmp_buf escape;
    GumboOutput *output;
};

static _Thread_local struct document *parsing;

static _Noreturn void fail_assertion(const char *assertion, const char *file, int line)
{
    if (parsing)
        longjmp(parsing->escape, 1);
    fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, assertion);
    abort();
}

/* Distributions build gumbo with its assertions on, and some malformed pages trip them. This takes
 * the place of the C library's handler, so that a page cannot end the program. On macOS that holds
 * only where gumbo's archive is linked, as cmake/libraries.cmake prefers. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */
#if defined(__APPLE__)
void __assert_rtn(const char *function, const char *file, int line, const char *assertion)
#elif defined(__GLIBC__)
void __assert_fail(const char *assertion, const char *file, unsigned line, const char *function)
#else /* musl */
void __assert_fail(const char *assertion, const char *file, int line, const char *function)
#endif
{
    (void)function;
    fail_assertion(assertion, file, (int)line);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */

static void *allocate(void *arg, size_t size)
{
    struct document *document = arg;

    document->bytes += size + sizeof(struct block_head);
    if (document->bytes > MAX_PARSE_BYTES || (++document->count % BLOCKS_PER_CHECK == 0 &&
                                              (clock_steady_ms() > document->deadline_ms ||
                                               (document->cancelled && *document->cancelled))))
        longjmp(document->escape, 1);
    struct block_head *block = xmalloc(sizeof(*block) + size);

    *block = (struct block_head){&document->blocks, document->blocks.next, size};
    block->previous->next = block->next->previous = block;
    return block + 1;
}

static void deallocate(void *arg, void *pointer)
{
    struct document *document = arg;

    if (!pointer)
        return;
    struct block_head *block = (struct block_head *)pointer - 1;

    document->bytes -= block->size + sizeof(*block);
    block->previous->next = block->next;
    block->next->previous = block->previous;
    free(block);
}

static void parse(struct document *document, struct slice html)
{
    GumboOptions options = kGumboDefaultOptions;

    options.allocator = allocate;
    options.deallocator = deallocate;
    options.userdata = document;
    options.max_errors = 0;
    if (!setjmp(document->escape))
        document->output = gumbo_parse_with_options(&options, html.data, html.len);
}

struct document *document_parse(struct slice html, const atomic_bool *cancelled, struct error *err)
{
    struct document *document = xcalloc(1, sizeof(*document));

    document->blocks.previous = document->blocks.next = &document->blocks;
    document->deadline_ms = clock_steady_ms() + MAX_PARSE_MS;
    document->cancelled = cancelled;
    parsing = document;
    parse(document, html);
    parsing = NULL;
    if (document->output)
        return document;
    document_free(document);
    error_fill(err, ERROR_INVALID,
               "the page's HTML is too complex or malformed to convert; ask for the format html");
    return NULL;
}

const GumboNode *document_root(const struct document *document)
{
    return document->output->root;
}

void document_free(struct document *document)
{
    for (struct block_head *block = document->blocks.next, *next; block != &document->blocks;
         block = next) {
        next = block->next;
        free(block);
    }
    free(document);
}

static char *charset_in(const char *text)
{
    const char *at = text ? strcasestr(text, "charset=") : NULL;

    if (!at)
        return NULL;
    at += strlen("charset=");
    at += strspn(at, "\"' ");
    return xstrndup(at, strcspn(at, "\"'; />"));
}

static char *charset_of(struct slice body, const char *content_type)
{
    if (slice_starts(body, "\xEF\xBB\xBF"))
        return NULL;
    if (slice_starts(body, "\xFF\xFE") || slice_starts(body, "\xFE\xFF"))
        return xstrdup("UTF-16");
    char *name = charset_in(content_type);

    if (name || !str_holds(content_type, "html"))
        return name;
    char *start = slice_dup(slice_part(body, 0, CHARSET_WINDOW));

    name = charset_in(strcasestr(start, "<meta"));
    free(start);
    /* A page that could be read this far as ASCII is not in UTF-16, whatever it says. */
    if (str_holds(name, "utf-16"))
        str_set(&name, NULL);
    return name;
}

/* Browsers read these labels as their supersets. */
static const char *superset(const char *name)
{
    static const char *const pairs[][2] = {
        {"iso-8859-1", "CP1252"}, {"latin1", "CP1252"}, {"us-ascii", "CP1252"},
        {"gb2312", "GB18030"},    {"gbk", "GB18030"},   {"shift_jis", "CP932"},
        {"euc-kr", "CP949"},
    };

    for (size_t i = 0; i < ARRAY_LEN(pairs); i++)
        if (strcasecmp(name, pairs[i][0]) == 0)
            return pairs[i][1];
    return name;
}

static void convert(struct buf *out, iconv_t converter, struct slice body)
{
    char *in = (char *)body.data, piece[4096];

    while (body.len) {
        char *end = piece;
        size_t room = sizeof(piece);
        bool stuck = iconv(converter, &in, &body.len, &end, &room) == (size_t)-1 && errno != E2BIG;

        utf8_repair(out, (struct slice){piece, end - piece});
        if (stuck) {
            buf_add_str(out, "\xEF\xBF\xBD");
            in++;
            body.len--;
        }
    }
}

void web_decode(struct buf *out, struct slice body, const char *content_type)
{
    char *name = charset_of(body, content_type);
    bool foreign = !str_blank(name) && strcasecmp(name, "utf-8") != 0;
    iconv_t converter = foreign ? iconv_open("UTF-8", superset(name)) : NULL;

    if (foreign && (intptr_t)converter != -1) {
        convert(out, converter, body);
        iconv_close(converter);
    } else {
        utf8_repair(out, slice_skip_bom(body));
    }
    free(name);
}
