#include "lsp/position.h"

#include "base/codec.h"
#include "base/file.h"
#include "base/text.h"

enum { MAX_DOCUMENT_BYTES = 2 << 20 };

char *uri_from_path(const char *path)
{
    struct buf uri = {0};

    buf_add_str(&uri, "file://");
    url_encode(&uri, path, "/");
    return buf_detach(&uri);
}

char *uri_to_path(const char *uri)
{
    if (!str_starts(uri, "file:/"))
        return NULL;
    return url_decode(slice_of(uri + strlen(str_starts(uri, "file:///") ? "file://" : "file:")),
                      false);
}

/* Each character's units are counted at its first byte. */
static size_t units_at(unsigned char byte)
{
    return (size_t)((byte & 0xC0) != 0x80) + (byte >= 0xF0);
}

size_t utf16_length(struct slice text)
{
    size_t units = 0;

    for (size_t i = 0; i < text.len; i++)
        units += units_at(text.data[i]);
    return units;
}

struct slice utf16_prefix(struct slice text, size_t units)
{
    size_t len = 0;

    while (len < text.len && units_at(text.data[len]) <= units)
        units -= units_at(text.data[len++]);
    return slice_part(text, 0, len);
}

bool document_read(struct buf *out, const char *path)
{
    struct buf bytes = {0};
    bool is_text = file_read(&bytes, path, MAX_DOCUMENT_BYTES, NULL) == 0 &&
                   !slice_count(buf_slice(&bytes), '\0');

    if (is_text)
        utf8_repair(out, slice_skip_bom(buf_slice(&bytes)));
    buf_release(&bytes);
    return is_text;
}

bool document_line(struct slice text, int64_t number, struct slice *line)
{
    while (number >= 0 && slice_line(&text, line))
        if (!number--)
            return true;
    return false;
}
