/* What comes from a terminal, and what goes to one. */
#include "base/text.h"
#include "fuzz.h"
#include "tui/term/input.h"
#include "tui/text/markdown.h"

static void see_input(void *arg, const struct input *input)
{
    struct buf name = {0};

    (void)arg;
    if (input->kind == INPUT_PASTE)
        CHECK(utf8_valid(input->text) && !slice_count(input->text, '\r'));
    if (input->kind == INPUT_MOUSE)
        CHECK(input->row >= 0 && input->column >= 0);
    if (input->kind == INPUT_KEY) {
        key_write(&name, input->key);
        CHECK(name.len && utf8_valid(buf_slice(&name)));
        CHECK(!key_is_text(input->key) || input->key.code >= ' ');
    }
    buf_release(&name);
}

void fuzz_keys(struct slice input)
{
    const size_t steps[] = {SIZE_MAX, fuzz_step(input)};
    struct key key;

    key_parse(&key, input);
    for (size_t i = 0; i < ARRAY_LEN(steps); i++) {
        struct input_parser parser = {0};

        for (struct slice rest = input, piece = {0}; fuzz_piece(&rest, steps[i], &piece);)
            input_feed(&parser, piece, see_input, NULL);
        input_flush(&parser, see_input, NULL);
        CHECK(!parser.pending.len);
        input_parser_release(&parser);
    }
}

static bool is_harmless(struct slice text)
{
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = text.data[i];

        if (byte < ' ' || byte == 0x7F ||
            (i && text.data[i - 1] == '\xC2' && byte >= 0x80 && byte < 0xA0))
            return false;
    }
    return utf8_valid(text);
}

static void check_row(const struct line *row, int width)
{
    CHECK(row->width <= width && is_harmless(buf_slice(&row->text)));
    VEC_EACH (span, row->spans)
        CHECK(span->end <= row->text.len && is_harmless(slice_of(line_span_link(row, span))));
}

/* Rows fit and hold no escape, and a stream settles to the rows of the whole text. */
void fuzz_markdown(struct slice input)
{
    int width = 2 + (int)(input.len % 59);
    size_t step = fuzz_step(input) * (1 + input.len / 64), settled = 0, checked = 0;
    struct markdown *markdown = markdown_new(width, (struct style){0});
    struct lines whole = {0};
    struct slice piece = {0};

    markdown_render(&whole, input, width, (struct style){0});
    for (bool more = true; more;) {
        more = fuzz_piece(&input, step, &piece);
        if (more)
            markdown_feed(markdown, piece);
        else
            markdown_finish(markdown);
        const struct lines *rows = markdown_rows(markdown, &settled);

        CHECK(settled >= checked && settled <= whole.len);
        for (size_t i = checked; i < rows->len; i++)
            check_row(&rows->at[i], width);
        for (; checked < settled; checked++)
            CHECK(line_equal(&rows->at[checked], &whole.at[checked]));
    }
    CHECK(settled == whole.len);
    lines_release(&whole);
    markdown_free(markdown);
}
