#include "base/text.h"
#include "tool/change.h"
#include "tool/replace.h"

enum { MAX_SHOWN_LINES = 12 };

struct edit {
    struct replacement replacement;
    int places;
    bool loose;
};

static int edit_find(struct splices *splices, struct slice view, void *arg, struct error *err)
{
    struct edit *edit = arg;

    edit->places = replace_in_view(splices, view, &edit->replacement, &edit->loose, err);
    return edit->places;
}

static int edit_plan(struct call *call, struct change *change, struct error *err)
{
    struct target *target = change->targets.at[0];
    struct edit *edit = change->data;

    (void)call;
    if (!*edit->replacement.old_text) {
        if (target->before.len)
            return error_set(err, "oldString is empty, but %s is not.", target->name);
        return target_overwrite(target, slice_of(edit->replacement.new_text), err);
    }
    if (target->exists && target_check_read(target, err) < 0)
        return -1;
    if (target_splice(target, edit_find, edit, err) < 0)
        return -1;
    if (slice_equal(buf_slice(&target->before), buf_slice(&target->after)))
        return error_set(err, "The edit would leave %s as it is.", target->name);
    return 0;
}

static char *edit_report(struct call *call, struct change *change)
{
    const struct target *target = change->targets.at[0];
    const struct edit *edit = change->data;
    struct diff diff = target_diff(target);
    struct buf out = {0};

    json_set_str(call->metadata, "diff", diff.patch);
    json_set(call->metadata, "filediff",
             json_build("{file:s, patch:s, additions:z, deletions:z}", target->path, diff.patch,
                        diff.additions, diff.deletions));
    json_set(call->metadata, "diagnostics", json_object());
    free(diff.patch);
    buf_printf(&out, "%s %s", target->existed ? "Edited" : "Created", target->name);
    if (edit->places > 1)
        buf_printf(&out, " in %d places", edit->places);
    buf_add_str(&out, edit->loose ? " (oldString matched loosely)\n" : "\n");
    if (target->existed)
        target_show_changes(&out, target, MAX_SHOWN_LINES);
    buf_set_len(&out, out.len - 1);
    return buf_detach(&out);
}

static int edit_prepare(struct call *call, struct error *err)
{
    struct change *change = change_start(call);
    struct target *target = change_target(call, json_str(call->input, "filePath"), true);
    struct edit *edit = xcalloc(1, sizeof(*edit));

    edit->replacement = (struct replacement){
        json_str(call->input, "oldString"), json_str(call->input, "newString"),
        json_bool(call->input, "replaceAll", false), target->readable != ACTION_DENY};
    change->data = edit;
    change->plan = edit_plan;
    change->report = edit_report;
    str_set(&call->title, call_path_pattern(call, target->path));
    if (str_is(edit->replacement.old_text, edit->replacement.new_text))
        return error_set(err, "oldString and newString are the same.");
    return change_ask(call, err);
}

static void edit_release(struct call *call)
{
    struct change *change = call->state;

    free(change ? change->data : NULL);
    change_release(call);
}

static const struct tool_param edit_params[] = {
    {"filePath", "string", true},
    {"oldString", "string", true},
    {"newString", "string", true},
    {"replaceAll", "boolean"},
    {0},
};

const struct tool tool_edit = {
    .name = "edit",
    .description = "Replace text in a file you have read. oldString is the file's exact text, "
                   "without line numbers, and must be unique unless replaceAll is set. Returns "
                   "the changed lines, so do not read again to check.",
    .permission = "edit",
    .flags = TOOL_FOR_EDITORS,
    .params = edit_params,
    .prepare = edit_prepare,
    .run = change_run,
    .cancel = change_cancel,
    .release = edit_release,
};
