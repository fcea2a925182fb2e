#include "session/revert_part.h"

#include <stdio.h>

#include "base/path.h"
#include "base/text.h"
#include "session/tools.h"

bool revert_point_keeps(struct revert_point *point, const json *info, json *parts, json *notes)
{
    if (point->reached)
        return false;
    point->reached = json_is(info, "id", point->message_id);
    if (!point->reached || !point->part_id)
        return !point->reached;
    bool past = false;

    for (json *part = json_first(parts), *next; part; part = next) {
        next = json_next(part);
        if (!(past |= json_is(part, "id", point->part_id)))
            continue;
        json_set(notes, json_str(part, "id"), NULL);
        json_free(json_detach(parts, part));
    }
    return true;
}

struct revert_point revert_point_of(const json *session)
{
    return (struct revert_point){json_str(session, "revert.messageID"),
                                 json_str(session, "revert.partID")};
}

static void add_named(struct writes *writes, const char *path)
{
    if (path)
        strv_take(&writes->named, path_real(path));
}

void writes_add(struct writes *writes, const json *part)
{
    if (!json_is(part, "type", "tool"))
        return;
    const struct tool *tool = tools_find(json_str_or(part, "tool", ""));
    const json *metadata = json_at(part, "state.metadata");

    if (!tool || !(tool->flags & (TOOL_FOR_EDITORS | TOOL_FOR_PATCHERS))) {
        writes->anywhere |= !tool || tool == &tool_task || !(tool->flags & TOOL_READ_ONLY);
        return;
    }
    add_named(writes, json_str_or(metadata, "filediff.file", json_str(metadata, "filepath")));
    JSON_EACH (file, json_get(metadata, "files")) {
        add_named(writes, json_str(file, "filePath"));
        add_named(writes, json_str(file, "movePath"));
    }
}

static bool may_reach(const struct writes *writes, const char *path)
{
    return writes->anywhere || strv_has(&writes->named, path);
}

int revert_split(struct snapshot *out, const struct project *project, const json *undo,
                 const struct writes sides[2], struct error *err)
{
    const char *before = json_str(undo, "before"), *after = json_str(undo, "after");
    struct strv changed = {0};
    int rc = snapshot_changed(&changed, project, before, after, err);

    *out = (struct snapshot){0};
    VEC_EACH (path, changed)
        if (may_reach(&sides[0], *path) && may_reach(&sides[1], *path))
            strv_take(&out->skipped,
                      xasprintf("%s (calls both before and after that part may have changed it)",
                                path_shorten(project->directory, *path)));
    strv_release(&changed);
    if (rc < 0 || !sides[0].anywhere)
        return rc < 0 ? rc : snapshot_blend(out, project, before, after, &sides[0].named, err);
    snprintf(out->id, sizeof(out->id), "%s", after);
    return 0;
}
