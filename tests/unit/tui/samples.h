/* Awkward text, and rows as plain strings. */
#pragma once

#include "unit.h"

#include "base/text.h"
#include "tui/text/line.h"

#define PLAIN STYLE(ROLE_TEXT)

/* The same run of numbers each time. */
static inline unsigned next_number(unsigned below)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(state >> 33) % below;
}

static inline void add_awkward_text(struct buf *out, unsigned pieces)
{
    static const char *const samples[] = {
        "a",        "word ",      " ",        "\t",         "\n",       "\r\n",
        "漢",       "字。",       "e\u0301",  "\u0301",     "\u200d",   "\u200b",
        "\u202e",   "👨\u200d👩",   "👍🏽", "\U0001F3FD", "❤\ufe0f",  "\U0001F1E9",
        "\033[31m", "\033]0;x\a", "\xc2\x9b", "\xff",       "\xe6\xbc", "\x7f",
        "\u1100",   "\u1161",     "\u0915",   "\u093e",     "\u0600",   "\u00ad"};

    while (pieces--)
        buf_add_str(out, samples[next_number(ARRAY_LEN(samples))]);
}

/* Printable, and as wide as it claims. */
static inline void assert_sound(const struct line *line)
{
    struct line_step step = {0};

    assert_true(utf8_valid(buf_slice(&line->text)));
    while (line_next(line, &step))
        assert_in_range(step.width, 1, 2);
    assert_int_equal(step.column, line->width);
    for (size_t i = 0; i < line->text.len; i++) {
        const uint8_t *byte = (const uint8_t *)line->text.data + i;
        assert_true(*byte >= ' ' && *byte != 0x7F && !(*byte == 0xC2 && byte[1] < 0xA0));
    }
}

/* One a line, without trailing spaces. */
static inline char *rows_text(const struct lines *rows)
{
    struct buf text = {0};

    VEC_EACH (row, *rows) {
        struct slice shown = buf_slice(&row->text);
        while (slice_ends(shown, " "))
            shown.len--;
        buf_printf(&text, "%.*s\n", SLICE_ARGS(shown));
    }
    return buf_detach(&text);
}

/* Releases the rows. */
static inline void assert_rows(struct lines *rows, const char *expected)
{
    char *text = rows_text(rows);

    assert_string_equal(text, expected);
    free(text);
    lines_release(rows);
}
