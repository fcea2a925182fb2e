#include "tool/plugin.h"

#include <assert.h>

#include "base/log.h"
#include "extension.h"

/* Each starts with what its other half is found from. */
struct plugin_tool {
    struct tool tool;
    const struct extension_tool *own;
};

struct plugin_call {
    struct extension_call own;
    struct call *call;
};

static const struct extension_tool *own_tool(const struct call *call)
{
    return ((const struct plugin_tool *)call->tool)->own;
}

void extension_call_end(struct extension_call *call, char *output, struct error *err)
{
    struct call *ours = ((struct plugin_call *)call)->call;

    /* A site's reply or an error can echo the cookies that the plugin sent. */
    char *text = output ? output : err->message, *masked = log_mask(text);

    free(text);
    if (output) {
        call_succeed(ours, masked);
    } else {
        err->message = masked;
        call_fail_with(ours, err);
    }
}

static void run(struct call *call)
{
    struct plugin_call *state = call->state = xmalloc(sizeof(*state));

    *state = (struct plugin_call){
        {call->input, call->config->values, call->project->directory, call->session_id}, call};
    own_tool(call)->run(&state->own);
}

static void cancel(struct call *call)
{
    if (own_tool(call)->cancel)
        own_tool(call)->cancel(call->state);
}

static void release(struct call *call)
{
    free(call->state);
}

/* What may change something asks in plan mode, as a shell command does. */
static int prepare(struct call *call, struct error *err)
{
    struct need *need =
        needs_add(&call->needs, call->tool->permission, NULL, NULL, json_copy(call->input));

    (void)err;
    need->when_read_only = policy_is_read_only(call->policy);
    need_add_claim(need, &(struct claim){xstrdup("*"), .writes = !own_tool(call)->read_only});
    return 0;
}

static const struct tool *adapt(const struct extension_tool *own)
{
    struct plugin_tool *row = xmalloc(sizeof(*row));

    *row = (struct plugin_tool){{.name = own->name,
                                 .description = own->description,
                                 .permission = own->name,
                                 .flags = (own->read_only ? TOOL_READ_ONLY | TOOL_PARALLEL : 0) |
                                          (own->rare ? TOOL_RARE : 0),
                                 .prepare = prepare,
                                 .run = run,
                                 .cancel = cancel,
                                 .release = release,
                                 .schema = json_parse(slice_of(own->parameters), NULL)},
                                own};
    assert(row->tool.schema && "an extension's tool has parameters that are not JSON");
    return &row->tool;
}

const struct tool *const *plugin_tools(void)
{
    static VEC(const struct tool *) tools;

    if (tools.len)
        return tools.at;
    for (const struct extension *const *each = extensions(); *each; each++)
        for (const struct extension_tool *own = (*each)->tools; own && own->name; own++)
            *VEC_PUSH(tools) = adapt(own);
    *VEC_PUSH(tools) = NULL;
    return tools.at;
}
