#include "session/tools.h"

#include <strings.h>

#include "base/text.h"
#include "mcp/mcp.h"
#include "session/duty.h"
#include "session/servers.h"
#include "session/skill.h"
#include "session/workspace.h"
#include "tool/plugin.h"

/* clang-format off */
static const struct tool *const all[] = {
    &tool_bash,
    &tool_read,
    &tool_edit,
    &tool_write,
    &tool_apply_patch,
    &tool_grep,
    &tool_glob,
    &tool_outline,
    &tool_code_search,
    &tool_lsp,
    &tool_todowrite,
    &tool_task,
    &tool_skill,
    &tool_webfetch,
    &tool_websearch,
    &tool_question,
    &tool_read_tool_result,
    &tool_structured_output,
    &tool_terminal,
};
/* clang-format on */

const struct tool *tools_find(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(all); i++)
        if (str_is(all[i]->name, name))
            return all[i];
    return str_is(name, tool_finder.name) ? &tool_finder : NULL;
}

static bool trained_on_patches(const struct model *model)
{
    const char *id = model->api_id;

    return str_holds(id, "gpt-") && !str_holds(id, "gpt-4") && !str_holds(id, "oss");
}

bool tools_are_denied(const struct context *context, const char *permission, const char *name)
{
    for (const struct policy *policy = &context->policy; policy; policy = policy->parent)
        if (rules_deny_all(&policy->rules, permission))
            return true;
    return !json_bool(json_get(json_get(context->choice, "tools"), name), NULL, true);
}

static bool is_denied(const struct context *context, const struct tool *tool)
{
    /* Placeholders name it, and it shows nothing that the model was not already given. */
    if (tool == &tool_read_tool_result || tool == &tool_structured_output)
        return false;
    return tools_are_denied(context, tool->permission, tool->name);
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

/* Takes `spec`. */
static void list_tool(struct context *context, const struct tool *tool, json *spec)
{
    if (!spec)
        return;
    if (!context->tool_specs)
        context->tool_specs = json_array();
    json_append(context->tool_specs, spec);
    *VEC_PUSH(context->tools) = tool;
}

static void offer(struct context *context, const struct tool *tool)
{
    unsigned unsuited = trained_on_patches(context->model) ? TOOL_FOR_EDITORS : TOOL_FOR_PATCHERS;

    if (tool->flags & unsuited || is_denied(context, tool) ||
        (tool->available && !tool->available(context->instance->config)))
        return;
    if (tool->flags & TOOL_RARE)
        *VEC_PUSH(context->rare_tools) = tool;
    else
        list_tool(context, tool, describe(context, tool));
}

static void offer_finder(struct context *context)
{
    struct buf text = {0};

    VEC_EACH (tool, context->rare_tools)
        buf_printf(&text, "%s%s", text.len ? ", " : "", (*tool)->name);
    JSON_EACH (server, json_get(servers_settled(context), "servers"))
        if (json_bool(server, "unlisted", false))
            buf_printf(&text, "%s%s_*", text.len ? ", " : "", json_key(server));
    if (!text.len && (servers_settled(context) || json_get(context->present, "mcp")))
        buf_add_str(&text, "MCP tools");
    if (!text.len)
        return;
    json *spec = tool_describe(&tool_finder);

    buf_splice(&text, 0, 0, slice_of(tool_finder.description));
    json_set_str(spec, "description", text.data);
    list_tool(context, &tool_finder, spec);
    buf_release(&text);
}

void tools_offer(struct context *context)
{
    const struct duty *duty = duty_of(context->id);

    json_free(context->tool_specs);
    context->tool_specs = NULL;
    context->tools.len = context->rare_tools.len = 0;
    for (size_t i = 0; i < ARRAY_LEN(all); i++)
        offer(context, all[i]);
    if (workspace_is_open(context))
        offer(context, &tool_project);
    for (const struct tool *const *tool = duty ? duty->tools : NULL; tool && *tool; tool++)
        list_tool(context, *tool, tool_describe(*tool));
    for (const struct tool *const *tool = plugin_tools(); *tool; tool++)
        offer(context, *tool);
    JSON_EACH (entry, json_get(servers_settled(context), "tools"))
        if (servers_allow(context, entry))
            list_tool(context, server_tool(context, entry), json_copy(json_get(entry, "spec")));
    offer_finder(context);
}

void tools_release(struct context *context)
{
    json_free(context->tool_specs);
    free(context->tools.at);
    free(context->rare_tools.at);
    server_tools_release(context);
}

const struct tool *tools_offered(struct context *context, const char *name)
{
    /* A server's present word comes before what was listed when the session began. */
    MCP_EACH(server, context->instance->project->directory)
    JSON_EACH (entry, server->tools)
        if (json_is(entry, "spec.name", name) && servers_allow(context, entry))
            return server_tool(context, entry);
    VEC_EACH (tool, context->tools)
        if (strcasecmp((*tool)->name, name) == 0)
            return *tool;
    VEC_EACH (tool, context->rare_tools)
        if (strcasecmp((*tool)->name, name) == 0)
            return *tool;
    return NULL;
}

json *tools_findable(const struct context *context)
{
    json *specs = json_array();

    VEC_EACH (tool, context->rare_tools)
        json_append(specs, json_build("{spec:o}", tool_describe(*tool)));
    MCP_EACH(server, context->instance->project->directory)
    JSON_EACH (entry, server->tools)
        if (servers_allow(context, entry))
            json_append(specs,
                        json_build("{spec:r, server:s}", json_get(entry, "spec"), server->name));
    return specs;
}
