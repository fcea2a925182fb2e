/* Nobody types Enter and more text within one read, so that is a paste from a terminal that sends
 * no markers: a burst, which lasts until the input falls silent. */
#include "tui/term/input.h"

#include "base/text.h"
#include "tui/term/sequence.h"

enum {
    ESCAPE_WAIT_MS = 25,
    SEQUENCE_WAIT_MS = 500,
    LINE_END_WAIT_MS = 10, /* after text and its Enter in one read: is there a next line? */
    SHORT_BURST_WAIT_MS = 40,
    LONG_BURST_WAIT_MS = 200,
    PASTE_WAIT_MS = 3000, /* for an end marker that may be lost */
    LONG_BURST_BYTES = 512,
};

static const char paste_end[] = "\033[201~";

/* One pass over the pending bytes. */
struct pass {
    struct input_parser *parser;
    input_fn on_input;
    void *arg;
    struct slice rest;
    bool last;
};

static void skip(struct pass *pass, size_t len)
{
    pass->rest = slice_part(pass->rest, len, pass->rest.len);
}

static void collect(struct pass *pass, size_t len)
{
    struct input_parser *parser = pass->parser;

    parser->overflowed |= parser->paste.len + len > PASTE_MAX_BYTES;
    if (!parser->overflowed)
        buf_add(&parser->paste, pass->rest.data, len);
    skip(pass, len);
}

static void deliver_paste(struct pass *pass)
{
    struct input_parser *parser = pass->parser;
    struct input input = {parser->overflowed ? INPUT_PASTE_REFUSED : INPUT_PASTE};
    struct buf text = {0};
    char *bytes = parser->paste.data;
    size_t len = 0;

    for (size_t at = 0; !parser->overflowed && at < parser->paste.len; at++)
        if (bytes[at] != '\r' || bytes[at + 1] != '\n')
            bytes[len++] = bytes[at] == '\r' ? '\n' : bytes[at];
    utf8_repair(&text, slice_part(buf_slice(&parser->paste), 0, len));
    buf_release(&parser->paste);
    parser->in_paste = parser->in_burst = parser->overflowed = false;
    input.text = buf_slice(&text);
    pass->on_input(pass->arg, &input);
    buf_release(&text);
}

/* Each step returns false if it needs more bytes. */
static bool step_paste(struct pass *pass)
{
    const char *end = slice_find(pass->rest, slice_of(paste_end));
    size_t held = pass->last ? 0 : MIN_OF(pass->rest.len, strlen(paste_end) - 1);

    collect(pass, end ? (size_t)(end - pass->rest.data) : pass->rest.len - held);
    if (end) {
        skip(pass, strlen(paste_end));
        deliver_paste(pass);
    }
    return end != NULL;
}

static bool step_sequence(struct pass *pass)
{
    struct input input;
    size_t len;
    enum sequence kind = sequence_read(&input, &len, pass->rest, pass->last);

    if (kind == SEQUENCE_PARTIAL)
        return false;
    skip(pass, len);
    if (pass->parser->in_burst &&
        (kind == SEQUENCE_PASTE_START || (kind == SEQUENCE_EVENT && input.kind == INPUT_KEY)))
        deliver_paste(pass);
    if (kind == SEQUENCE_EVENT)
        pass->on_input(pass->arg, &input);
    pass->parser->in_paste = kind == SEQUENCE_PASTE_START;
    return true;
}

static bool step_burst(struct pass *pass)
{
    const char *escape = memchr(pass->rest.data, '\033', pass->rest.len);

    collect(pass, escape ? (size_t)(escape - pass->rest.data) : pass->rest.len);
    return !escape || step_sequence(pass);
}

static bool is_line_end(char byte)
{
    return byte == '\r' || byte == '\n';
}

static bool step_keys(struct pass *pass)
{
    struct slice rest = pass->rest;
    bool has_enter = false, has_text = false, goes_on = false;
    size_t len = 0;

    for (; len < rest.len; len++) {
        uint8_t byte = rest.data[len];

        if (is_line_end((char)byte)) {
            has_enter |= byte == '\r' || has_text;
        } else if (byte == '\t' || (byte >= ' ' && byte != 0x7F)) {
            has_text = true;
            goes_on |= has_enter;
        } else {
            break;
        }
    }
    if (goes_on || len >= LONG_BURST_BYTES)
        return pass->parser->in_burst = true;
    if (has_text && has_enter && len == rest.len && !pass->last)
        return false;
    do {
        if (!step_sequence(pass))
            return false;
    } while (pass->rest.data < rest.data + len);
    return true;
}

static int wait_ms(const struct input_parser *parser)
{
    const struct buf *pending = &parser->pending;

    if (parser->in_paste)
        return PASTE_WAIT_MS;
    if (parser->in_burst)
        return parser->paste.len < LONG_BURST_BYTES ? SHORT_BURST_WAIT_MS : LONG_BURST_WAIT_MS;
    if (!pending->len)
        return 0;
    if (is_line_end(pending->data[pending->len - 1]))
        return LINE_END_WAIT_MS;
    return pending->data[0] == '\033' && pending->len <= 2 ? ESCAPE_WAIT_MS : SEQUENCE_WAIT_MS;
}

static void run(struct input_parser *parser, bool last, input_fn on_input, void *arg)
{
    struct pass pass = {parser, on_input, arg, buf_slice(&parser->pending), last};

    while (pass.rest.len && (parser->in_paste   ? step_paste(&pass)
                             : parser->in_burst ? step_burst(&pass)
                                                : step_keys(&pass)))
        ;
    if (last && (parser->in_paste || parser->in_burst))
        deliver_paste(&pass);
    if (parser->pending.len)
        buf_splice(&parser->pending, 0, parser->pending.len - pass.rest.len, slice_of(""));
}

int input_feed(struct input_parser *parser, struct slice bytes, input_fn on_input, void *arg)
{
    buf_add_slice(&parser->pending, bytes);
    run(parser, false, on_input, arg);
    return wait_ms(parser);
}

void input_flush(struct input_parser *parser, input_fn on_input, void *arg)
{
    run(parser, true, on_input, arg);
}

void input_parser_release(struct input_parser *parser)
{
    buf_release(&parser->pending);
    buf_release(&parser->paste);
    *parser = (struct input_parser){0};
}
