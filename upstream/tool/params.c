/* A tool's parameter table as a JSON schema, and as a check of what the model sent. */
#include <math.h>

#include "base/text.h"
#include "tool/tool.h"

static json *object_schema(const struct tool_param *params);

static json *param_schema(const struct tool_param *param)
{
    json *schema = json_build("{type:s, description:s}", param->type, param->description);

    if (param->choices) {
        json *choices = json_array();

        for (const char *const *choice = param->choices; *choice; choice++)
            json_append(choices, json_string(*choice));
        json_add(schema, "enum", choices);
    }
    if (str_is(param->type, "array"))
        json_add(schema, "items",
                 param->members ? object_schema(param->members) : json_build("{type:'string'}"));
    return schema;
}

static json *object_schema(const struct tool_param *params)
{
    json *schema = json_build("{type:'object', properties:{}, required:[]}");

    for (; params && params->name; params++) {
        json_add(json_get(schema, "properties"), params->name, param_schema(params));
        if (params->required)
            json_append(json_get(schema, "required"), json_string(params->name));
    }
    return schema;
}

json *tool_describe(const struct tool *tool)
{
    return json_build("{name:s, description:s, parameters:o}", tool->name, tool->description,
                      tool->schema ? json_copy(tool->schema) : object_schema(tool->params));
}

static enum json_kind kind_of(const struct tool_param *param)
{
    if (str_is(param->type, "string"))
        return JSON_STRING;
    if (str_is(param->type, "boolean"))
        return JSON_BOOL;
    if (str_is(param->type, "object"))
        return JSON_OBJECT;
    return str_is(param->type, "array") ? JSON_ARRAY : JSON_NUMBER;
}

/* Models often quote a value that is not a string. */
static json *unquoted(json *object, const struct tool_param *param)
{
    json *value = json_get(object, param->name);

    if (json_kind(value) != JSON_STRING || kind_of(param) == JSON_STRING)
        return value;
    json *inner = json_parse_exact(slice_of(json_str(value, NULL)), NULL);
    if (json_kind(inner) != kind_of(param)) {
        json_free(inner);
        return value;
    }
    json_set(object, param->name, inner);
    return inner;
}

static int check_object(const struct tool_param *params, json *object, struct error *err);

static int check_choice(const struct tool_param *param, const json *value, struct error *err)
{
    struct buf list = {0};

    if (!param->choices || str_among(json_str(value, NULL), param->choices))
        return 0;
    for (const char *const *choice = param->choices; *choice; choice++)
        buf_printf(&list, "%s%s", list.len ? ", " : "", *choice);
    error_fill(err, ERROR_INVALID, "\"%s\" must be one of %s", param->name, buf_str(&list));
    buf_release(&list);
    return -1;
}

static int check_type(const struct tool_param *param, json *object, struct error *err)
{
    json *value = unquoted(object, param);
    double number = json_num(value, NULL, 0);

    if (!value)
        return param->required
                   ? error_set_kind(err, ERROR_INVALID, "\"%s\" is missing", param->name)
                   : 0;
    if (json_kind(value) != kind_of(param))
        return error_set_kind(err, ERROR_INVALID, "\"%s\" must be %s, not %s", param->name,
                              json_kind_name(kind_of(param)), json_kind_name(json_kind(value)));
    if (str_is(param->type, "integer") && number != floor(number))
        return error_set_kind(err, ERROR_INVALID, "\"%s\" must be a whole number", param->name);
    return 0;
}

static int check_param(const struct tool_param *param, json *object, struct error *err)
{
    if (check_type(param, object, err) < 0)
        return -1;
    json *value = json_get(object, param->name);

    if (!value || json_kind(value) == JSON_OBJECT)
        return 0;
    JSON_EACH (item, value) {
        if (param->members && check_object(param->members, item, err) < 0)
            return error_prefix(err, "in \"%s\"", param->name);
        if (!param->members && json_kind(item) != JSON_STRING)
            return error_set_kind(err, ERROR_INVALID, "\"%s\" must hold strings", param->name);
    }
    return check_choice(param, value, err);
}

static int check_object(const struct tool_param *params, json *object, struct error *err)
{
    if (json_kind(object) != JSON_OBJECT)
        return error_set_kind(err, ERROR_INVALID, "expected an object, not %s",
                              json_kind_name(json_kind(object)));
    for (; params && params->name; params++)
        if (check_param(params, object, err) < 0)
            return -1;
    return 0;
}

/* Only what is certain at the top level; the rest is for the tool's own side to judge. */
static int check_schema(const json *schema, json *input, struct error *err)
{
    static const char *const types[] = {"string", "integer", "number", "boolean",
                                        "array",  "object",  NULL};
    struct strv given = {0};
    int rc = 0;

    JSON_EACH (member, input)
        strv_add(&given, json_key(member));
    JSON_EACH (name, json_get(schema, "required"))
        if (rc == 0 && json_str(name, NULL) && !strv_has(&given, json_str(name, NULL)))
            rc = error_set_kind(err, ERROR_INVALID, "\"%s\" is missing", json_str(name, NULL));
    JSON_EACH (property, json_get(schema, "properties")) {
        struct tool_param param = {json_key(property), json_str(property, "type")};

        if (rc == 0 && param.name && str_among(param.type, types))
            rc = check_type(&param, input, err);
    }
    strv_release(&given);
    return rc;
}

int tool_check_input(const struct tool *tool, json *input, struct error *err)
{
    return tool->schema ? check_schema(tool->schema, input, err)
                        : check_object(tool->params, input, err);
}
