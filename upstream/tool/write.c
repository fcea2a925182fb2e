#include "tool/change.h"

static int write_plan(struct call *call, struct change *change, struct error *err)
{
    return target_overwrite(change->targets.at[0], slice_of(json_str(call->input, "content")), err);
}

static char *write_report(struct call *call, struct change *change)
{
    const struct target *target = change->targets.at[0];

    json_set_str(call->metadata, "filepath", target->path);
    json_set_bool(call->metadata, "exists", target->existed);
    json_set(call->metadata, "diagnostics", json_object());
    if (target->existed) {
        struct diff diff = target_diff(target);

        json_set_str(call->metadata, "diff", diff.patch);
        free(diff.patch);
    }
    if (target->existed && slice_equal(buf_slice(&target->before), buf_slice(&target->after)))
        return xasprintf("%s already holds that text; its line endings and encoding are kept.",
                         target->name);
    return xasprintf("%s %s", target->existed ? "Wrote" : "Created", target->name);
}

static int write_prepare(struct call *call, struct error *err)
{
    struct change *change = change_start(call);
    struct target *target = change_target(call, json_str(call->input, "filePath"), true);

    change->plan = write_plan;
    change->report = write_report;
    str_set(&call->title, call_path_pattern(call, target->path));
    return change_ask(call, err);
}

static const struct tool_param write_params[] = {
    {"filePath", "string", true},
    {"content", "string", true},
    {0},
};

const struct tool tool_write = {
    .name = "write",
    .description = "Create a file and its folders, or replace all of one you have read.",
    .permission = "edit",
    .flags = TOOL_FOR_EDITORS,
    .params = write_params,
    .prepare = write_prepare,
    .run = change_run,
    .cancel = change_cancel,
    .release = change_release,
};
