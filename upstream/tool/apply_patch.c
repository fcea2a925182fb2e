/* Models trained on this tool often read through the shell, where no sighting is recorded. A hunk's
 * old lines have to match the file as it is now, so they stand in for a read. */
#include "tool/change.h"
#include "tool/patch.h"

enum { MAX_SHOWN_LINES = 6 };

/* One section of the patch, with its paths resolved. */
struct section {
    const struct patch_file *file;
    struct target *target, *destination;
};

struct sections {
    struct patch patch;
    VEC(struct section) list;
};

static int find_hunks(struct splices *splices, struct slice view, void *arg, struct error *err)
{
    const struct section *section = arg;

    return patch_apply(splices, section->file, view, section->target->readable != ACTION_DENY, err);
}

static int plan_delete(struct target *target, struct error *err)
{
    if (!target->exists)
        return error_set(err, "cannot delete %s: there is no such file", target->name);
    if (target->sighting.seen && !target->is_link && target_check_read(target, err) < 0)
        return -1;
    if (target->origin)
        target->origin->moved = false;
    target->origin = NULL;
    target->exists = false;
    buf_release(&target->after);
    return 0;
}

static int plan_move(struct target *from, struct target *to, struct error *err)
{
    if (!from->exists)
        return error_set(err, "cannot move %s: there is no such file", from->name);
    if (to->exists)
        return error_set(err, "cannot move %s: %s exists", from->name, to->name);
    buf_release(&to->after);
    to->after = from->after;
    to->mode = from->mode;
    to->known = from->known;
    to->origin = from->origin ? from->origin : from;
    to->exists = from->moved = true;
    to->moved = from->exists = false;
    from->after = (struct buf){0};
    return 0;
}

static int plan_update(struct section *section, struct error *err)
{
    struct target *target = section->target;

    if (target->is_link)
        return error_set(err, "cannot move %s: it is a symlink. Use a shell command", target->name);
    /* Or else hunks could probe a file that the rules guard, and a move could carry it off. */
    if (target->existed && target->readable != ACTION_ALLOW && target_check_read(target, err) < 0)
        return -1;
    if (section->file->hunks.len && target_splice(target, find_hunks, section, err) < 0)
        return -1;
    if (section->destination && section->destination != target)
        return plan_move(target, section->destination, err);
    return 0;
}

static int plan_section(struct section *section, struct error *err)
{
    struct target *target = section->target;

    if (section->file->kind == PATCH_UPDATE)
        return plan_update(section, err);
    if (section->file->kind == PATCH_DELETE)
        return plan_delete(target, err);
    if (!target->exists && target->existed && !target->moved) {
        /* Deleted and added again: a rewrite, which keeps the file's endings. */
        buf_add_slice(&target->after, buf_slice(&target->before));
    }
    target->moved = false;
    return target_overwrite(target, buf_slice(&section->file->content), err);
}

static int patch_plan(struct call *call, struct change *change, struct error *err)
{
    struct sections *sections = change->data;

    (void)call;
    VEC_EACH (section, sections->list)
        if (plan_section(section, err) < 0)
            return error_prefix(err, "No file was changed");
    return 0;
}

static json *describe_file(const struct call *call, const struct target *target)
{
    const struct target *source = target->origin ? target->origin : target;
    const char *type = target->existed ? "update" : "add";
    struct diff diff = target_diff(target);
    json *file;

    if (!target->exists)
        type = "delete";
    else if (source != target)
        type = "move";
    file = json_build("{filePath:s, relativePath:s, type:s, patch:s, additions:z, deletions:z, "
                      "movePath:s}",
                      source->path, call_path_pattern(call, target->path), type, diff.patch,
                      diff.additions, diff.deletions, source != target ? target->path : NULL);
    free(diff.patch);
    return file;
}

static char *patch_report(struct call *call, struct change *change)
{
    json *files = json_array();
    struct buf out = {0}, title = {0}, patches = {0};

    VEC_EACH (each, change->targets) {
        const struct target *target = *each;
        bool updated = target->exists && (target->existed || target->origin);
        const char *letter = target->exists ? "A" : "D";

        if (target->moved || (!target->exists && !target->existed))
            continue;
        json_append(files, describe_file(call, target));
        buf_add_str(&patches, json_str(json_last(files), "patch"));
        buf_printf(&title, "%s%s", title.len ? ", " : "", call_path_pattern(call, target->path));
        buf_printf(&out, "\n%s %s\n", updated ? "M" : letter, target->name);
        if (updated && !target->known)
            target_show_changes(&out, target, MAX_SHOWN_LINES);
        buf_set_len(&out, out.len - 1);
    }
    buf_splice(&out, 0, 0, slice_of("Success."));
    str_set(&call->title, buf_str(&title));
    json_set_str(call->metadata, "diff", buf_str(&patches));
    json_set(call->metadata, "files", files);
    json_set(call->metadata, "diagnostics", json_object());
    buf_release(&title);
    buf_release(&patches);
    return buf_detach(&out);
}

static int patch_prepare(struct call *call, struct error *err)
{
    struct change *change = change_start(call);
    struct sections *sections = xcalloc(1, sizeof(*sections));

    change->data = sections;
    change->plan = patch_plan;
    change->report = patch_report;
    if (patch_parse(&sections->patch, slice_of(json_str(call->input, "patchText")), err) < 0)
        return -1;
    VEC_EACH (file, sections->patch.files) {
        struct section *section = VEC_PUSH(sections->list);

        section->file = file;
        section->target =
            change_target(call, file->path, file->kind != PATCH_DELETE && !file->move_to);
        if (file->move_to)
            section->destination = change_target(call, file->move_to, true);
    }
    return change_ask(call, err);
}

static void patch_tool_release(struct call *call)
{
    struct change *change = call->state;
    struct sections *sections = change ? change->data : NULL;

    if (sections) {
        patch_release(&sections->patch);
        free(sections->list.at);
        free(sections);
    }
    change_release(call);
}

static const struct tool_param patch_params[] = {
    {"patchText", "string", true},
    {0},
};

const struct tool tool_apply_patch = {
    .name = "apply_patch",
    .description = "Add, change, move and delete files, all or none:\n"
                   "*** Begin Patch\n"
                   "*** Add File: path\n"
                   "+every line\n"
                   "*** Update File: path\n"
                   "*** Move to: optional new path\n"
                   "@@ optional earlier line, such as the function's\n"
                   " context\n"
                   "-old\n"
                   "+new\n"
                   "*** Delete File: path\n"
                   "*** End Patch\n"
                   "Start each hunk with @@, give about 3 lines of context, and keep the file's "
                   "order. Do not read again to check.",
    .permission = "edit",
    .flags = TOOL_FOR_PATCHERS,
    .params = patch_params,
    .prepare = patch_prepare,
    .run = change_run,
    .cancel = change_cancel,
    .release = patch_tool_release,
};
