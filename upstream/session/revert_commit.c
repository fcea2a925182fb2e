/* Making an undo final. */
#include "session/revert.h"
#include "session/revert_part.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "store/store.h"

struct removal {
    struct revert_point point;
    json *doomed; /* {messageID, partID?} each */
    /* Of the last turn that stays and has snapshots: its first message, and where they are noted.
     */
    json *user, *undo;
    char *undo_part_id;
    bool wrote_todos;
};

static void note_snapshots(struct removal *removal, const json *info, const json *notes)
{
    JSON_EACH (note, notes) {
        if (!json_get(note, "undo"))
            continue;
        json_free(removal->user);
        json_free(removal->undo);
        removal->user = json_copy(info);
        removal->undo = json_copy(json_get(note, "undo"));
        str_set(&removal->undo_part_id, json_key(note));
    }
}

static int list_doomed(void *arg, json *info, json *parts, json *notes, struct error *err)
{
    struct removal *removal = arg;
    struct revert_point *point = &removal->point;
    const char *id = json_str(info, "id");
    bool is_point = json_is(info, "id", point->message_id), is_cut = is_point && point->part_id;
    bool past = (point->reached |= is_point) && !is_cut;

    (void)err;
    if (past)
        json_append(removal->doomed, json_build("{messageID:s}", id));
    else if (point->part_id)
        note_snapshots(removal, info, notes);
    JSON_EACH (part, point->reached ? parts : NULL) {
        past |= json_is(part, "id", point->part_id);
        removal->wrote_todos |= past && json_is(part, "tool", tool_todowrite.name);
        if (past && is_cut)
            json_append(removal->doomed,
                        json_build("{messageID:s, partID:s}", id, json_str(part, "id")));
    }
    return 0;
}

/* A turn that was cut short now ends with the files as they were at the cut. */
static int end_turn_at(const char *snapshot, const json *session, struct removal *removal,
                       struct error *err)
{
    struct project *project =
        project_open(json_str_or(removal->undo, "directory", json_str(session, "directory")), NULL);
    json *diffs =
        project ? snapshot_diffs(project, json_str_or(removal->undo, "before", ""), snapshot, NULL)
                : NULL;

    if (project)
        project_free(project);
    JSON_EACH (diff, diffs)
        json_set(diff, "patch", NULL);
    json_set(removal->user, "summary", json_build("{diffs:o}", diffs ? diffs : json_array()));
    json_set_str(removal->undo, "after", snapshot);
    if (session_note(json_str(session, "id"), removal->undo_part_id,
                     json_build("{undo:c}", removal->undo), err) < 0)
        return -1;
    return session_put_message(session, removal->user, err);
}

static int remove_all(const json *session, struct removal *removal, struct error *err)
{
    const char *snapshot = json_str(session, "revert.snapshot");

    JSON_EACH (each, removal->doomed) {
        const char *id = json_str(each, "messageID"), *part_id = json_str(each, "partID");

        if ((part_id ? session_remove_part(session, id, part_id, err)
                     : session_remove_message(session, id, err)) < 0)
            return -1;
    }
    if ((snapshot && removal->undo && end_turn_at(snapshot, session, removal, err) < 0) ||
        (removal->wrote_todos && todos_rebuild(session, err) < 0))
        return -1;
    return session_set(json_str(session, "id"), json_build("{revert:null}"), err);
}

int revert_commit(const json *session, struct error *err)
{
    struct removal removal = {revert_point_of(session), json_array()};
    int rc = store_each_message(json_str(session, "id"), NULL, list_doomed, &removal, err);

    if (rc == 0 && (rc = store_begin(err)) == 0)
        rc = store_end(remove_all(session, &removal, err), err);
    json_free(removal.doomed);
    json_free(removal.user);
    json_free(removal.undo);
    free(removal.undo_part_id);
    return rc;
}
