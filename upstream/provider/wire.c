#include "provider/wire.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/codec.h"
#include "base/text.h"
#include "provider/schema.h"

enum { MAX_TOOL_NAME = 64, NAME_HASH_LEN = 8 };

static void set_at(json *object, const char *path, const json *value)
{
    struct slice rest = slice_of(path), step;

    while (slice_split(&rest, '.', &step)) {
        char *key = slice_dup(step);

        if (rest.len)
            object = json_ensure(object, key);
        else
            json_set(object, key, json_copy(value));
        free(key);
    }
}

void wire_place_options(const struct encoder *encoder, const struct option_place *places,
                        bool may_sample, json *body)
{
    may_sample = may_sample && encoder->model->takes_temperature;
    for (const struct option_place *place = places; place->option; place++) {
        const json *value = json_at(encoder->options, place->option);

        if (value && (may_sample || !place->samples))
            set_at(body, place->path, value);
    }
}

json *wire_tool_name(const char *name)
{
    struct slice whole = slice_of(name);
    struct buf safe = {0};

    if (!isalpha((unsigned char)whole.data[0]) && whole.data[0] != '_')
        buf_add_char(&safe, '_');
    for (const char *at = whole.data; *at; at++)
        buf_add(&safe, (isascii(*at) && isalnum((unsigned char)*at)) || *at == '-' ? at : "_", 1);
    /* The hash keeps names apart that differ only in what was replaced or cut. */
    if (safe.len > MAX_TOOL_NAME || !slice_equal(buf_slice(&safe), whole)) {
        buf_set_len(&safe, MIN_OF(safe.len, MAX_TOOL_NAME - NAME_HASH_LEN - 1));
        buf_printf(&safe, "_%0*" PRIx32, NAME_HASH_LEN, (uint32_t)hash_bytes(whole));
    }
    json *value = json_slice(buf_slice(&safe));
    buf_release(&safe);
    return value;
}

json *wire_schema(const struct encoder *encoder, const json *spec)
{
    return schema_for(&encoder->quirks, encoder->model->protocol, json_get(spec, "parameters"));
}

json *wire_arguments(const struct block *call)
{
    json *value = json_parse(slice_of(call->arguments), NULL);

    if (json_kind(value) == JSON_OBJECT)
        return value;
    json_free(value);
    return json_object();
}

json *wire_arguments_text(const struct block *call)
{
    json *value = wire_arguments(call);
    const char *text = json_first(value) ? call->arguments : "{}";

    json_free(value);
    return json_slice(slice_of(text));
}

const json *wire_replay(const struct message *message, const struct block *block, const char *path)
{
    return message->foreign ? NULL : json_at(block->replay, path);
}

bool wire_has_calls(const struct message *message)
{
    VEC_EACH (block, message->blocks)
        if (block->type == BLOCK_CALL)
            return true;
    return false;
}

size_t wire_block_count(const struct message *message)
{
    size_t count = message->blocks.len;

    for (; count; count--) {
        const struct block *last = &message->blocks.at[count - 1];

        if (last->type != BLOCK_REASONING && (last->type != BLOCK_TEXT || !str_blank(last->text)))
            break;
    }
    return count;
}

struct wire_file wire_file_of(const struct encoder *encoder, const json *file)
{
    struct wire_file out = {.mime = json_str(file, "mime"), .url = json_str(file, "url")};
    const char *comma = str_starts(out.url, "data:") ? strchr(out.url, ',') : NULL;

    out.is_pdf = str_is(out.mime, "application/pdf");
    if (!comma || !comma[1] || !slice_ends((struct slice){out.url, comma - out.url}, ";base64"))
        out.note = "[An attached file is empty or unreadable.]";
    else if (!out.is_pdf && !str_starts(out.mime, "image/"))
        out.note = "[An attached file is left out: it is neither an image nor a PDF.]";
    else if (!encoder->model->sees_images)
        out.note = "[An attached image or PDF is left out: this model reads only text. Tell the "
                   "user if it matters.]";
    else if (out.is_pdf && !encoder->model->reads_pdfs)
        out.note = "[An attached PDF is left out: this model cannot read one. Get its text with a "
                   "tool, or tell the user.]";
    else
        out.base64 = comma + 1;
    return out;
}
