#include "tool/image.h"

#include "base/text.h"

/* The strictest limits among the providers. */
enum {
    MAX_IMAGE_BASE64_BYTES = 5 << 20,
    MAX_PDF_BASE64_BYTES = 20 << 20,
    MAX_SIDE_PIXELS = 8000,
};

struct size {
    int64_t width, height;
};

const char *image_type(struct slice bytes)
{
    if (slice_starts(bytes, "\x89PNG\r\n\x1a\n"))
        return "image/png";
    if (slice_starts(bytes, "\xFF\xD8\xFF"))
        return "image/jpeg";
    if (slice_starts(bytes, "GIF87a") || slice_starts(bytes, "GIF89a"))
        return "image/gif";
    if (slice_starts(bytes, "RIFF") && slice_is(slice_part(bytes, 8, 12), "WEBP"))
        return "image/webp";
    return slice_starts(bytes, "%PDF-") ? "application/pdf" : NULL;
}

/* Both give 0 for a number that lies past the end. */
static int64_t big_endian(struct slice bytes, size_t at, size_t len)
{
    int64_t value = 0;

    for (size_t i = 0; i < len && at + len <= bytes.len; i++)
        value = value << 8 | (unsigned char)bytes.data[at + i];
    return value;
}

static int64_t little_endian(struct slice bytes, size_t at, size_t len)
{
    int64_t value = 0;

    for (size_t i = len; i > 0 && at + len <= bytes.len; i--)
        value = value << 8 | (unsigned char)bytes.data[at + i - 1];
    return value;
}

static struct size jpeg_size(struct slice bytes)
{
    for (size_t at = 2; big_endian(bytes, at, 1) == 0xFF;) {
        int64_t marker = big_endian(bytes, at + 1, 1);

        /* The start of a frame; the other three in that range are tables. */
        if (marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC)
            return (struct size){big_endian(bytes, at + 7, 2), big_endian(bytes, at + 5, 2)};
        at += marker == 0xFF ? 1 : 2 + (size_t)big_endian(bytes, at + 2, 2);
    }
    return (struct size){0};
}

static struct size webp_size(struct slice bytes)
{
    struct slice chunk = slice_part(bytes, 12, 16);
    int64_t bits = little_endian(bytes, 21, 4);

    if (slice_is(chunk, "VP8L") && bytes.len >= 25)
        return (struct size){(bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1};
    if (slice_is(chunk, "VP8X") && bytes.len >= 30)
        return (struct size){little_endian(bytes, 24, 3) + 1, little_endian(bytes, 27, 3) + 1};
    return (struct size){little_endian(bytes, 26, 2) & 0x3FFF,
                         little_endian(bytes, 28, 2) & 0x3FFF};
}

static struct size size_of(struct slice bytes, const char *type)
{
    if (str_is(type, "image/png"))
        return (struct size){big_endian(bytes, 16, 4), big_endian(bytes, 20, 4)};
    if (str_is(type, "image/gif"))
        return (struct size){little_endian(bytes, 6, 2), little_endian(bytes, 8, 2)};
    return str_is(type, "image/jpeg") ? jpeg_size(bytes) : webp_size(bytes);
}

static int check_pixels(struct size size, const json *limits, struct error *err)
{
    struct size most = {json_int(limits, "max_width", MAX_SIDE_PIXELS),
                        json_int(limits, "max_height", MAX_SIDE_PIXELS)};

    if (!size.width || !size.height)
        return error_set_kind(err, ERROR_INVALID, "the image is damaged: it has no size");
    if (size.width <= most.width && size.height <= most.height)
        return 0;
    return error_set_kind(err, ERROR_INVALID,
                          "the image is %lldx%lld pixels, over the limit of %lldx%lld. Scale down "
                          "or crop a copy, as with `magick IN -resize 1500x1500 OUT`",
                          (long long)size.width, (long long)size.height, (long long)most.width,
                          (long long)most.height);
}

int image_check_size(const char *type, size_t len, const json *config, struct error *err)
{
    bool pdf = str_is(type, "application/pdf");
    int64_t most =
        pdf ? MAX_PDF_BASE64_BYTES
            : json_int(config, "attachment.image.max_base64_bytes", MAX_IMAGE_BASE64_BYTES);

    if ((int64_t)((len + 2) / 3 * 4) <= most)
        return 0;
    return error_set_kind(err, ERROR_INVALID, "the %s is %zu bytes, over the limit of %lld. %s",
                          pdf ? "PDF" : "image", len, (long long)(most / 4 * 3),
                          pdf ? "Split it, or extract its text with `pdftotext`"
                              : "Make a smaller copy, as with `magick IN -resize 1500x1500 "
                                "OUT.jpg`");
}

int image_check(struct slice bytes, const json *config, struct error *err)
{
    const char *type = image_type(bytes);

    if (!type)
        return error_set_kind(err, ERROR_INVALID, "it is not a PNG, JPEG, GIF, WebP or PDF file");
    if (image_check_size(type, bytes.len, config, err) < 0)
        return -1;
    if (str_is(type, "application/pdf"))
        return 0;
    return check_pixels(size_of(bytes, type), json_at(config, "attachment.image"), err);
}
