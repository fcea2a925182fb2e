#include "mcp/content.h"

#include "base/codec.h"
#include "base/text.h"

static struct buf *paragraph(struct mcp_content *content)
{
    buf_add_str(&content->text, content->text.len ? "\n\n" : "");
    return &content->text;
}

static void add_binary(struct mcp_content *content, const char *mime, const char *encoded)
{
    struct buf bytes = {0};
    bool decoded = encoded && base64_decode(&bytes, slice_of(encoded));

    if (decoded && (str_starts(mime, "image/") || str_is(mime, "application/pdf"))) {
        *VEC_PUSH(content->files) = bytes;
        return;
    }
    if (!decoded)
        buf_printf(paragraph(content), "[Damaged %s data was left out.]", mime);
    else if (utf8_valid(buf_slice(&bytes)) && strlen(buf_str(&bytes)) == bytes.len)
        buf_add_slice(paragraph(content), buf_slice(&bytes));
    else
        buf_printf(paragraph(content), "[%zu bytes of %s were left out.]", bytes.len, mime);
    buf_release(&bytes);
}

/* A block of content, or the contents of a resource. */
static void add_block(struct mcp_content *content, const json *block)
{
    const json *inner = json_get(block, "resource");

    block = inner ? inner : block;
    if (json_is(block, "type", "resource_link"))
        buf_printf(paragraph(content), "Resource %s: %s", json_str_or(block, "uri", ""),
                   json_str_or(block, "description", json_str_or(block, "name", "")));
    else if (json_str(block, "text"))
        buf_add_str(paragraph(content), json_str(block, "text"));
    else if (json_get(block, "data") || json_get(block, "blob"))
        add_binary(content, json_str_or(block, "mimeType", "binary"),
                   json_str_or(block, "data", json_str(block, "blob")));
}

void mcp_content_add(struct mcp_content *content, const json *result)
{
    JSON_EACH (block, json_get(result, "content"))
        add_block(content, block);
    JSON_EACH (block, json_get(result, "contents"))
        add_block(content, block);
    JSON_EACH (message, json_get(result, "messages")) {
        if (json_is(message, "role", "assistant"))
            buf_add_str(paragraph(content), "[The assistant then said:]");
        add_block(content, json_get(message, "content"));
    }
    /* Servers repeat it as text, and the model need not read it twice. */
    if (!content->text.len && json_get(result, "structuredContent"))
        json_write(&content->text, json_get(result, "structuredContent"));
}

void mcp_content_release(struct mcp_content *content)
{
    VEC_EACH (file, content->files)
        buf_release(file);
    free(content->files.at);
    buf_release(&content->text);
}
