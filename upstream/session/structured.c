/* The tool through which a prompt with a JSON schema for its `format` gets its answer. */
#include <math.h>

#include "base/text.h"
#include "session/calls.h"
#include "session/tools.h"

static bool has_type(const json *value, const char *type)
{
    static const struct {
        const char *name;
        enum json_kind kind;
    } types[] = {{"null", JSON_NULL},      {"boolean", JSON_BOOL},  {"number", JSON_NUMBER},
                 {"integer", JSON_NUMBER}, {"string", JSON_STRING}, {"array", JSON_ARRAY},
                 {"object", JSON_OBJECT}};
    double number = json_num(value, NULL, 0);

    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (str_is(types[i].name, type) && json_kind(value) != types[i].kind)
            return false;
    return !str_is(type, "integer") || number == floor(number);
}

static bool has_member(const json *object, const char *name)
{
    JSON_EACH (member, object)
        if (str_is(json_key(member), name))
            return true;
    return false;
}

/* Checks type, enum, required, properties and items. The provider sees to the rest, or nobody does.
 */
static int check(const json *value, const json *schema, struct error *err)
{
    bool listed = !json_get(schema, "enum");

    if (!has_type(value, json_str(schema, "type")))
        return error_set(err, "must be of type %s", json_str(schema, "type"));
    JSON_EACH (choice, json_get(schema, "enum"))
        listed |= json_equal(choice, value);
    if (!listed)
        return error_set(err, "is not one of the allowed values");
    JSON_EACH (name, json_kind(value) == JSON_OBJECT ? json_get(schema, "required") : NULL)
        if (!has_member(value, json_str(name, NULL)))
            return error_set(err, "\"%s\" is missing", json_str_or(name, NULL, ""));
    JSON_EACH (member, schema ? value : NULL) {
        const char *key = json_key(member);

        if (check(member,
                  key ? json_get(json_get(schema, "properties"), key) : json_get(schema, "items"),
                  err) < 0)
            return error_prefix(err, "%s", key ? key : "an item");
    }
    return 0;
}

static int prepare(struct call *call, struct error *err)
{
    return check(call->input, json_at(call_step(call)->turn->prompt, "format.schema"), err);
}

static void run(struct call *call)
{
    json_set(call_step(call)->info, "structured", json_copy(call->input));
    call_succeed(call, xstrdup("Received."));
}

const struct tool tool_structured_output = {
    .name = "StructuredOutput",
    .description = "Give your final answer by calling this once, after all other work.",
    .permission = "StructuredOutput",
    .flags = TOOL_READ_ONLY,
    .prepare = prepare,
    .run = run,
};
