#include "tui/text/grapheme.h"

#include <utf8proc.h>

#include "base/text.h"

enum {
    MAX_BYTES = 64, /* past this, piled-up marks count as marks with no base */
    JOINER = 0x200D,
    EMOJI_SELECTOR = 0xFE0F,
};

static bool is_ascii(char byte)
{
    return !(byte & 0x80);
}

/* Gives the character's length, or a negative number if it is invalid. */
static int decode(struct slice text, size_t at, int32_t *code)
{
    return (int)utf8proc_iterate((const uint8_t *)text.data + at, (ssize_t)(text.len - at), code);
}

static int code_width(int32_t code)
{
    utf8proc_category_t category = utf8proc_category(code);

    if (category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_ZL ||
        category == UTF8PROC_CATEGORY_ZP)
        return 0;
    /* The block to which each Unicode release adds emoji that the library may not know. */
    return code >= 0x1FA70 && code <= 0x1FAFF ? 2 : utf8proc_charwidth(code);
}

struct grapheme grapheme_first(struct slice text)
{
    int32_t code, next, state = 0;

    if (!text.len)
        return (struct grapheme){0};
    if (is_ascii(text.data[0]) && (text.len == 1 || is_ascii(text.data[1])))
        return (struct grapheme){1, text.data[0] >= ' ' && text.data[0] != 0x7F};
    int len = decode(text, 0, &code);
    if (len < 0)
        return (struct grapheme){1, 0};
    struct grapheme first = {len, code_width(code)};

    while (first.width && first.len < text.len && first.len < MAX_BYTES &&
           !is_ascii(text.data[first.len]) && (len = decode(text, first.len, &next)) > 0 &&
           !utf8proc_grapheme_break_stateful(code, next, &state)) {
        first.len += len;
        if (next == EMOJI_SELECTOR || code_width(next))
            first.width = 2;
        code = next;
    }
    return first;
}

size_t grapheme_before(struct slice text, size_t at)
{
    size_t start = at ? at - 1 : 0;

    /* An ASCII byte always starts a grapheme. */
    while (start && !is_ascii(text.data[start]))
        start--;
    for (size_t len; start < at; start += len)
        if (start + (len = grapheme_first(slice_part(text, start, text.len)).len) >= at)
            break;
    return start;
}

bool grapheme_may_join(struct slice before, struct slice after)
{
    int32_t last, first;

    if (!before.len || !after.len || is_ascii(after.data[0]))
        return false;
    return decode(before, utf8_boundary(before, before.len - 1), &last) > 0 &&
           decode(after, 0, &first) > 0 &&
           (last == JOINER || !utf8proc_grapheme_break(last, first));
}

bool grapheme_is_disputed(struct slice grapheme)
{
    /* Those of several characters, and those past the basic plane, where the emoji are. */
    return grapheme.len > 3 || (grapheme.len > 1 && utf8_char_len(grapheme) != grapheme.len);
}

struct grapheme grapheme_shown(struct slice text, int column)
{
    struct grapheme first = grapheme_first(text);

    if (first.width || !first.len || text.data[0] == '\r')
        return first;
    if (text.data[0] == '\t')
        first.width = TAB_WIDTH - column % TAB_WIDTH;
    else /* a control or an invalid byte has a symbol */
        first.width = first.len == 1 || (text.data[0] == '\xC2' && (uint8_t)text.data[1] < 0xA0);
    return first;
}

int text_width(struct slice text)
{
    int width = 0;

    while (text.len) {
        struct grapheme first = grapheme_shown(text, width);
        width += first.width;
        text = slice_part(text, first.len, text.len);
    }
    return width;
}
