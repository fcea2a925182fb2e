#include "session/tools.h"

#include "base/text.h"

static const struct tool *const all[] = {
    &tool_bash,
    &tool_read,
    &tool_edit,
    &tool_write,
    &tool_apply_patch,
    &tool_grep,
    &tool_glob,
    &tool_todowrite,
    &tool_task,
    &tool_question,
    &tool_read_tool_result,
    &tool_structured_output,
};

const struct tool *tools_find(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(all); i++)
        if (str_is(all[i]->name, name))
            return all[i];
    return NULL;
}

static bool trained_on_patches(const struct model *model)
{
    const char *id = model->api_id;

    return str_holds(id, "gpt-") && !str_holds(id, "gpt-4") && !str_holds(id, "oss");
}

static bool is_denied(const struct context *context, const struct tool *tool)
{
    /* Placeholders name it, and it shows nothing that the model was not already given. */
    if (tool == &tool_read_tool_result || tool == &tool_structured_output)
        return false;
    for (const struct policy *policy = &context->policy; policy; policy = policy->parent)
        if (rules_deny_all(&policy->rules, tool->permission))
            return true;
    return !json_bool(json_get(json_get(context->choice, "tools"), tool->name), NULL, true);
}

/* NULL if the tool is of no use in this context. */
static json *describe(const struct context *context, const struct tool *tool)
{
    const json *schema = json_at(context->choice, "format.schema");
    json *spec = tool_describe(tool);
    struct buf text = {0};
    bool useful = true;

    if (tool == &tool_task) {
        buf_add_str(&text, tool->description);
        useful = task_describe_agents(&text, context);
        json_set_str(spec, "description", text.data);
        buf_release(&text);
    } else if (tool == &tool_structured_output) {
        useful = schema != NULL;
        json_set(spec, "parameters", json_copy(schema));
    }
    if (useful)
        return spec;
    json_free(spec);
    return NULL;
}

void tools_offer(struct context *context)
{
    unsigned unsuited = trained_on_patches(context->model) ? TOOL_FOR_EDITORS : TOOL_FOR_PATCHERS;

    for (size_t i = 0; i < ARRAY_LEN(all); i++) {
        const struct tool *tool = all[i];
        bool offered = !(tool->flags & unsuited) && !is_denied(context, tool);
        json *spec = offered ? describe(context, tool) : NULL;

        if (!spec)
            continue;
        if (!context->tool_specs)
            context->tool_specs = json_array();
        json_append(context->tool_specs, spec);
        *VEC_PUSH(context->tools) = tool;
    }
}
