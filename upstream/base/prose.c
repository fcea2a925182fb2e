#include "base/prose.h"

#include "base/text.h"

bool prose_is_utf16(struct slice bytes)
{
    return slice_starts(bytes, "\xFF\xFE") || slice_starts(bytes, "\xFE\xFF");
}

const char *prose_refusal(struct slice bytes)
{
    if (prose_is_utf16(bytes))
        return "it is UTF-16; save it as UTF-8";
    return slice_count(bytes, '\0') ? "it is not UTF-8 text" : NULL;
}

void prose_warn(struct strv *warnings, const char *path, struct slice bytes)
{
    struct slice line;
    size_t number = 1;

    if (utf8_valid(bytes))
        return;
    while (slice_line(&bytes, &line) && utf8_valid(line))
        number++;
    strv_take(
        warnings,
        xasprintf("%s:%zu: a character is not UTF-8 and is read as \uFFFD; save the file as UTF-8",
                  path, number));
}

void prose_tidy(struct buf *out, struct slice bytes)
{
    struct slice piece;

    for (bytes = slice_trim(slice_skip_bom(bytes)); slice_split(&bytes, '\r', &piece);) {
        utf8_repair(out, piece);
        buf_add_str(out, bytes.len && *bytes.data != '\n' ? "\n" : "");
    }
}
