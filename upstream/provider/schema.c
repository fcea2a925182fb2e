#include "provider/schema.h"

#include "base/text.h"
#include "provider/entry.h"

/* Mends a schema and then those inside it, but no data such as a default. */
static void visit(json *schema, void (*mend)(json *schema))
{
    static const char *const one[] = {"items", "additionalProperties", "not", NULL};
    static const char *const many[] = {
        "properties", "patternProperties", "$defs", "definitions", "anyOf", "oneOf",
        "allOf",      "prefixItems",       NULL};

    if (json_kind(schema) != JSON_OBJECT)
        return;
    mend(schema);
    JSON_EACH (member, schema) {
        if (str_among(json_key(member), one))
            visit(member, mend);
        JSON_EACH (inner, str_among(json_key(member), many) ? member : NULL)
            visit(inner, mend);
    }
}

static bool may_be_list(const json *schema)
{
    return json_is(schema, "type", "array") || json_find(json_get(schema, "type"), NULL, "array");
}

static void drop_unless(json *schema, const char *key, enum json_kind kind)
{
    if (json_get(schema, key) && json_kind(json_get(schema, key)) != kind)
        json_set(schema, key, NULL);
}

/* Anthropic checks against draft 2020-12, and OpenAI wants to know what a list holds. */
static void modernise(json *schema)
{
    json *items = json_get(schema, "items");

    if (json_kind(items) == JSON_ARRAY) {
        json_set(schema, "items", json_first(items) ? json_build("{anyOf:c}", items) : NULL);
        json_set(schema, "additionalItems", NULL);
    }
    if (may_be_list(schema) && !json_get(schema, "items"))
        json_set(schema, "items", json_object());
    drop_unless(schema, "required", JSON_ARRAY);
    drop_unless(schema, "exclusiveMinimum", JSON_NUMBER);
    drop_unless(schema, "exclusiveMaximum", JSON_NUMBER);
}

void schema_modernise(json *schema)
{
    visit(schema, modernise);
}

static void suit_kimi(json *schema)
{
    if (!json_str(schema, "$ref"))
        return;
    for (json *member = json_first(schema), *next; member; member = next) {
        next = json_next(member);
        if (!str_is(json_key(member), "$ref"))
            json_free(json_detach(schema, member));
    }
}

static bool holds_only_strings(const json *list)
{
    JSON_EACH (item, list)
        if (!json_str(item, NULL))
            return false;
    return true;
}

static void spread_types(json *schema)
{
    json *types = json_detach(schema, json_get(schema, "type")), *choices = json_array();

    JSON_EACH (type, types)
        if (json_is(type, NULL, "null"))
            json_set_bool(schema, "nullable", true);
        else
            json_append(choices, json_build("{type:c}", type));
    if (json_count(choices) == 1) {
        json_merge(schema, json_first(choices));
    } else if (json_first(choices)) {
        JSON_EACH (choice, choices)
            if (may_be_list(choice))
                json_add(choice, "items", json_detach(schema, json_get(schema, "items")));
        json_set(schema, "anyOf", json_copy(choices));
    }
    json_free(choices);
    json_free(types);
}

/* A gateway puts the schema in Gemini's older field, which takes a subset of OpenAPI. */
static void suit_relayed_gemini(json *schema)
{
    json *required = json_get(schema, "required");

    if (json_kind(json_get(schema, "type")) == JSON_ARRAY)
        spread_types(schema);
    if (!holds_only_strings(json_get(schema, "enum")))
        json_set(schema, "enum", NULL);
    if (may_be_list(schema) && !json_first(json_get(schema, "items")))
        json_set(schema, "items", json_build("{type:'string'}"));
    for (json *name = json_first(required), *next; name; name = next) {
        next = json_next(name);
        if (!json_get(json_get(schema, "properties"), json_str_or(name, NULL, "")))
            json_free(json_detach(required, name));
    }
}

json *schema_for(const struct quirks *quirks, enum protocol protocol, const json *schema)
{
    bool relayed = quirks->gemini && protocol != PROTOCOL_GEMINI;

    if (!quirks->is_kimi && !relayed)
        return json_lend(schema);
    json *copy = json_copy(schema);

    visit(copy, relayed ? suit_relayed_gemini : suit_kimi);
    return copy;
}
