#include "acp/editor.h"
#include "base/codec.h"
#include "base/path.h"
#include "base/text.h"

static json *text_part(const json *block)
{
    const json *audience = json_at(block, "annotations.audience");
    json *part = json_build("{type:'text', text:c}", json_get(block, "text"));

    if (json_count(audience) == 1)
        json_set_bool(part, json_is(json_first(audience), NULL, "user") ? "ignored" : "synthetic",
                      true);
    return part;
}

/* What to call an attachment: a file by its path, with any line range. */
static char *name_of(const char *uri)
{
    return str_starts(uri, "file://") ? url_decode(slice_of(uri + strlen("file://")), false)
                                      : xstrdup(uri);
}

static json *data_part(const char *uri, const char *mime, const char *base64)
{
    char *name = str_starts(uri, "data:") ? NULL : name_of(uri);
    char *url = base64 ? xasprintf("data:%s;base64,%s", mime, base64) : NULL;
    json *part = json_build("{type:'file', mime:s, url:s, filename:s}", mime, url, name);

    free(url);
    free(name);
    return part;
}

static json *resource_part(const json *resource)
{
    const char *uri = json_str(resource, "uri");
    struct buf encoded = {0};

    if (!json_str(resource, "text"))
        return data_part(uri, "application/octet-stream", json_str(resource, "blob"));
    base64_encode(&encoded, slice_of(json_str(resource, "text")));
    json *part = data_part(uri, "text/plain", buf_str(&encoded));

    buf_release(&encoded);
    return part;
}

/* Editors name lines in the fragment, as #L10, #L10:20 or #L10-L20. */
static json *link_part(const json *block)
{
    const char *uri = json_str_or(block, "uri", ""), *lines = strstr(uri, "#L");
    struct buf url = {0};
    char *rest;

    if (!str_starts(uri, "file://"))
        return json_build("{type:'text', text:s}", uri);
    buf_add(&url, uri, strcspn(uri, "?#"));
    if (lines) {
        long first = strtol(lines + 2, &rest, 10);

        buf_printf(&url, "?start=%ld&end=%ld", first,
                   *rest ? strtol(rest + strspn(rest, ":-L"), NULL, 10) : first);
    }
    json *part = json_build("{type:'file', mime:'text/plain', url:s, filename:c}", url.data,
                            json_get(block, "name"));

    buf_release(&url);
    return part;
}

static json *part_of(const json *block)
{
    if (json_is(block, "type", "text"))
        return text_part(block);
    if (json_is(block, "type", "image"))
        return data_part(json_str(block, "uri"), json_str_or(block, "mimeType", "image/png"),
                         json_str(block, "data"));
    if (json_is(block, "type", "resource"))
        return resource_part(json_get(block, "resource"));
    return json_is(block, "type", "resource_link") ? link_part(block) : NULL;
}

json *acp_parts_of(const json *blocks, struct error *err)
{
    json *parts = json_array();

    JSON_EACH (block, blocks) {
        json *part = part_of(block);

        if (!part) {
            error_fill(err, ERROR_INVALID, "a prompt cannot hold content of type \"%s\"",
                       json_str_or(block, "type", ""));
            json_free(parts);
            return NULL;
        }
        json_append(parts, part);
    }
    return parts;
}

json *acp_content_of(const json *part)
{
    const char *url = json_str_or(part, "url", ""), *data = strstr(url, ";base64,");
    const char *name = json_str_or(part, "filename", "attachment");

    if (!str_blank(json_str(part, "text")) && !json_bool(part, "synthetic", false))
        return json_build("{type:'text', text:c}", json_get(part, "text"));
    if (!*url)
        return NULL;
    if (!str_starts(url, "data:"))
        return json_build("{type:'resource_link', uri:s, name:s}", url, name);
    if (data && str_starts(json_str(part, "mime"), "image/"))
        return json_build("{type:'image', mimeType:c, data:s}", json_get(part, "mime"),
                          data + strlen(";base64,"));
    struct buf uri = {0};

    buf_add_str(&uri, *name == '/' ? "file://" : "");
    url_encode(&uri, name, "/:#");
    json *link =
        json_build("{type:'resource_link', uri:s, name:s}", buf_str(&uri), path_name(name));

    buf_release(&uri);
    return link;
}
