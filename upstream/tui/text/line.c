/* No grapheme crosses from one span to the next, and each is at least one cell wide, so a walk over
 * the spans always arrives at `width`. */
#include "tui/text/line.h"

#include <strings.h>

#include "base/codec.h"
#include "base/text.h"

enum { LINK_MAX_BYTES = 2000 };

const char *line_span_link(const struct line *line, const struct span *span)
{
    return span->link ? line->links.data + span->link - 1 : NULL;
}

static uint32_t keep_link(struct line *line, const char *url)
{
    if (!url)
        return 0;
    if (line->spans.len && str_is(url, line_span_link(line, &line->spans.at[line->spans.len - 1])))
        return line->spans.at[line->spans.len - 1].link;
    size_t at = line->links.len;

    buf_add(&line->links, url, strlen(url) + 1);
    return at + 1;
}

/* `text` is already harmless. The caller adds its width. */
static void push(struct line *line, struct style style, uint32_t link, struct slice text)
{
    struct span *last = line->spans.len ? &line->spans.at[line->spans.len - 1] : NULL;

    if (!text.len)
        return;
    if (!last || !style_equal(last->style, style) || last->link != link ||
        grapheme_may_join(buf_slice(&line->text), text))
        last = VEC_PUSH(line->spans);
    buf_add_slice(&line->text, text);
    *last = (struct span){line->text.len, link, style};
}

static void push_spaces(struct line *line, struct style style, uint32_t link, int count)
{
    if (count <= 0)
        return;
    push(line, style, link, (struct slice){" ", 1});
    buf_add_repeat(&line->text, ' ', count - 1);
    line->spans.at[line->spans.len - 1].end = line->text.len;
    line->width += count;
}

static void push_unprintable(struct line *line, struct style style, uint32_t link,
                             struct slice text)
{
    int width = grapheme_shown(text, line->width).width;
    struct buf symbol = {0};

    if (!width || text.data[0] == '\t' || text.data[0] == '\n') {
        push_spaces(line, style, link, width);
        return;
    }
    text_for_terminal(&symbol, text);
    push(line, style, link, buf_slice(&symbol));
    line->width++;
    buf_release(&symbol);
}

static bool is_plain_ascii(char byte)
{
    return byte >= ' ' && byte < 0x7F;
}

static void add_linked(struct line *line, struct style style, uint32_t link, struct slice text)
{
    size_t start = 0, at = 0;

    while (at < text.len) {
        struct grapheme next = {1, 1};

        if (!is_plain_ascii(text.data[at]) || (at + 1 < text.len && text.data[at + 1] & 0x80))
            next = grapheme_first(slice_part(text, at, text.len));
        if (!next.width) {
            push(line, style, link, slice_part(text, start, at));
            push_unprintable(line, style, link, slice_part(text, at, at + next.len));
            start = at + next.len;
        }
        line->width += next.width;
        at += next.len;
    }
    if (start < at)
        push(line, style, link, slice_part(text, start, at));
}

void line_add(struct line *line, struct style style, struct slice text)
{
    add_linked(line, style, 0, text);
}

void line_str(struct line *line, struct style style, const char *text)
{
    line_add(line, style, slice_of(text));
}

void line_printf(struct line *line, struct style style, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    line_str(line, style, text);
    free(text);
}

static bool may_be_opened(const char *url)
{
    static const char *const schemes[] = {"http://", "https://", "mailto:", "file://"};

    for (size_t i = 0; url && i < ARRAY_LEN(schemes); i++)
        if (strncasecmp(url, schemes[i], strlen(schemes[i])) == 0)
            return strlen(url) <= LINK_MAX_BYTES;
    return false;
}

void line_link(struct line *line, struct style style, struct slice text, const char *url)
{
    struct buf address = {0};

    if (may_be_opened(url))
        url_encode(&address, url, ":/?#[]@!$&'()*+,;=%");
    add_linked(line, style, keep_link(line, address.data), text);
    buf_release(&address);
}

void line_repeat(struct line *line, struct style style, const char *piece, int count)
{
    if (str_is(piece, " "))
        push_spaces(line, style, 0, count);
    else
        while (count-- > 0)
            line_str(line, style, piece);
}

void line_pad(struct line *line, struct style style, int width)
{
    push_spaces(line, style, 0, width - line->width);
}

static void push_from(struct line *line, const struct line *other, const struct span *span,
                      size_t from, size_t to)
{
    push(line, span->style, keep_link(line, line_span_link(other, span)),
         (struct slice){other->text.data + from, to - from});
}

void line_append(struct line *line, const struct line *other)
{
    size_t start = 0;

    VEC_EACH (span, other->spans) {
        push_from(line, other, span, start, span->end);
        start = span->end;
    }
    line->width += other->width;
}

bool line_next(const struct line *line, struct line_step *step)
{
    step->at += step->len;
    step->column += step->width;
    step->len = step->width = 0;
    if (step->at >= line->text.len)
        return false;
    while (line->spans.at[step->span].end <= step->at)
        step->span++;
    struct slice rest = {line->text.data + step->at, line->spans.at[step->span].end - step->at};
    struct grapheme next = {1, 1};

    if (rest.data[0] & 0x80 || (rest.len > 1 && rest.data[1] & 0x80))
        next = grapheme_first(rest);
    step->len = next.len;
    step->width = next.width;
    return true;
}

static size_t span_holding(const struct line *line, size_t offset)
{
    size_t low = 0, high = line->spans.len;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (line->spans.at[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void line_append_bytes(struct line *line, const struct line *other, size_t from, size_t to)
{
    for (size_t i = span_holding(other, from); from < to && i < other->spans.len; i++) {
        size_t end = MIN_OF(to, other->spans.at[i].end);

        push_from(line, other, &other->spans.at[i], from, end);
        line->width += text_width((struct slice){other->text.data + from, end - from});
        from = end;
    }
}

/* The grapheme that covers a column, or the line's end. */
static struct line_step step_to(const struct line *line, int column)
{
    struct line_step step = {0};

    while (line_next(line, &step) && step.column + step.width <= column)
        ;
    return step;
}

void line_append_part(struct line *line, const struct line *other, int from, int to)
{
    from = MAX_OF(from, 0);
    to = MIN_OF(to, other->width);
    if (from >= to)
        return;
    struct line_step first = step_to(other, from), last = step_to(other, to);

    if (first.column < from) {
        push_spaces(line, other->spans.at[first.span].style, 0, 1);
        first.at += first.len;
    }
    line_append_bytes(line, other, first.at, last.at);
    if (last.column < to)
        push_spaces(line, other->spans.at[last.span].style, 0, 1);
}

static void replace_with(struct line *line, const struct line *with)
{
    struct line old = *line;

    memcpy(line, with, sizeof(*line));
    line->joint = old.joint;
    line_release(&old);
}

void line_truncate(struct line *line, int width)
{
    struct line cut = {0};

    if (line->width <= MAX_OF(width, 0))
        return;
    if (width > 0) {
        struct line_step last = step_to(line, width - 1);
        line_append_bytes(&cut, line, 0, last.at);
        line_str(&cut, line->spans.at[last.span].style, "…");
    }
    replace_with(line, &cut);
}

void line_align_right(struct line *line, const struct line *right, int width)
{
    line_truncate(line, width - right->width - (right->width > 0));
    line_pad(line, STYLE(ROLE_TEXT), width - right->width);
    line_append(line, right);
    line_truncate(line, width);
}

void line_underlay(struct line *line, enum ground ground)
{
    VEC_EACH (span, line->spans)
        if (span->style.ground == GROUND_NONE)
            span->style.ground = ground;
}

void line_mark(struct line *line, int from, int to, enum ground ground)
{
    struct line marked = {0};

    for (struct line_step step = {0}; line_next(line, &step);) {
        struct span span = line->spans.at[step.span];

        if (step.column + step.width > from && step.column < to)
            span.style.ground = ground;
        push_from(&marked, line, &span, step.at, step.at + step.len);
    }
    marked.width = line->width;
    replace_with(line, &marked);
}

int line_column(const struct line *line, size_t offset)
{
    struct line_step step = {0};

    while (line_next(line, &step) && step.at + step.len <= offset)
        ;
    return step.column;
}

void line_copy_text(struct buf *out, const struct line *line, int from, int to)
{
    size_t start = out->len, len;

    for (struct line_step step = {0}; line_next(line, &step) && step.column < to;)
        if (step.column + step.width > from &&
            !(line->spans.at[step.span].style.attrs & ATTR_FRAME))
            buf_add(out, line->text.data + step.at, step.len);
    for (len = out->len; len > start && out->data[len - 1] == ' '; len--)
        ;
    if (len < out->len)
        buf_set_len(out, len);
}

bool line_equal(const struct line *a, const struct line *b)
{
    if (a->spans.len != b->spans.len || !slice_equal(buf_slice(&a->text), buf_slice(&b->text)))
        return false;
    for (size_t i = 0; i < a->spans.len; i++) {
        const struct span *x = &a->spans.at[i], *y = &b->spans.at[i];

        if (x->end != y->end || !style_equal(x->style, y->style) ||
            ((x->link || y->link) && !str_is(line_span_link(a, x), line_span_link(b, y))))
            return false;
    }
    return true;
}

void line_clear(struct line *line)
{
    if (line->text.len)
        buf_set_len(&line->text, 0);
    if (line->links.len)
        buf_set_len(&line->links, 0);
    line->spans.len = 0;
    line->width = 0;
    line->joint = JOINT_NEWLINE;
}

void line_release(struct line *line)
{
    buf_release(&line->text);
    buf_release(&line->links);
    free(line->spans.at);
    *line = (struct line){0};
}

struct line *lines_push(struct lines *lines)
{
    return VEC_PUSH(*lines);
}

void lines_take(struct lines *lines, struct lines *from)
{
    VEC_EACH (line, *from)
        *lines_push(lines) = *line;
    from->len = 0;
    lines_release(from);
}

void lines_truncate(struct lines *lines, size_t len)
{
    while (lines->len > len)
        line_release(&lines->at[--lines->len]);
}

void lines_release(struct lines *lines)
{
    lines_truncate(lines, 0);
    free(lines->at);
    *lines = (struct lines){0};
}
