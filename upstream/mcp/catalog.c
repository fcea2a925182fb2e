#include "mcp/catalog.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/codec.h"
#include "base/map.h"
#include "base/text.h"
#include "provider/schema.h"

enum { MAX_NAME_LEN = 64, HASH_LEN = 8 };

char *mcp_permission(const char *server, const char *tool)
{
    char *name = xasprintf("%s_%s", server, tool);

    for (char *at = name; *at; at++)
        if (!(isascii(*at) && isalnum((unsigned char)*at)) && *at != '-')
            *at = '_';
    return name;
}

/* A name that every provider takes, and that is not among those `taken`. */
static char *offered_name(const char *permission, const char *tool, struct map *taken)
{
    struct buf name = {0};

    buf_printf(&name, "%s%s", isalpha((unsigned char)*permission) || *permission == '_' ? "" : "_",
               permission);
    if (name.len > MAX_NAME_LEN || map_get(taken, name.data)) {
        buf_set_len(&name, MIN_OF(name.len, (size_t)MAX_NAME_LEN - HASH_LEN - 1));
        buf_printf(&name, "_%0*" PRIx32, HASH_LEN, (uint32_t)hash_bytes(slice_of(tool)));
    }
    if (!map_put(taken, name.data, taken))
        return buf_detach(&name);
    buf_release(&name);
    return NULL;
}

static json *mended_schema(const json *given)
{
    json *schema = json_kind(given) == JSON_OBJECT ? json_copy(given) : json_object();

    json_set(schema, "$schema", NULL);
    json_set_str(schema, "type", "object");
    if (json_kind(json_get(schema, "properties")) != JSON_OBJECT)
        json_set(schema, "properties", json_object());
    schema_modernise(schema);
    return schema;
}

static bool is_awkward(const json *schema)
{
    static const char *const keys[] = {"oneOf", "anyOf", "allOf", "enum", "not", "$ref", NULL};
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";

    JSON_EACH (member, schema)
        if (str_among(json_key(member), keys))
            return true;
    JSON_EACH (property, json_get(schema, "properties")) {
        const char *name = json_key(property);

        if (!*name || name[strspn(name, plain)] || strlen(name) > MAX_NAME_LEN)
            return true;
    }
    return false;
}

static json *make_entry(const char *server, const json *tool, struct map *taken)
{
    const char *own = json_str(tool, "name");
    char *permission = mcp_permission(server, own), *name = offered_name(permission, own, taken);
    json *entry = NULL;

    if (name) {
        json *schema = mended_schema(json_get(tool, "inputSchema"));

        entry =
            json_build("{server:s, tool:s, permission:s, readOnly:b, awkward:b, spec:{name:s, "
                       "description:s, parameters:o}}",
                       server, own, permission, json_bool(tool, "annotations.readOnlyHint", false),
                       is_awkward(schema), name,
                       json_str_or(tool, "description", json_str_or(tool, "title", own)), schema);
    }
    free(name);
    free(permission);
    return entry;
}

static json *resource_entry(const char *server, struct map *taken)
{
    json *tool =
        json_build("{name:'resource', description:'Read the resource at `uri`; without one, list "
                   "the resources.',"
                   "annotations:{readOnlyHint:true}, inputSchema:{properties:{uri:{type:'string'}, "
                   "cursor:{type:'string'}}}}");
    json *entry = make_entry(server, tool, taken);

    if (entry)
        json_set(entry, "tool", NULL);
    json_free(tool);
    return entry;
}

json *mcp_catalog_tools(const char *server, const json *listed, bool has_resources)
{
    json *entries = json_array();
    struct map taken = {0};

    JSON_EACH (tool, listed)
        if (!str_blank(json_str(tool, "name")) &&
            !json_is(tool, "execution.taskSupport", "required"))
            json_append(entries, make_entry(server, tool, &taken));
    if (has_resources)
        json_append(entries, resource_entry(server, &taken));
    map_release(&taken, NULL);
    return entries;
}
