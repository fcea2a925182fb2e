#include "base/clock.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "session/transfer.h"
#include "store/store.h"

enum { ID_MAX_BYTES = 128 };

/* Ids end up in file names and URLs. */
static bool is_id(const char *id)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

    return id && *id && strlen(id) <= ID_MAX_BYTES && !id[strspn(id, allowed)];
}

static int check_id(struct map *seen, const json *value, const char *what, struct error *err)
{
    const char *id = json_str(value, "id");

    if (!is_id(id))
        return error_set_kind(err, ERROR_INVALID,
                              "%s needs an \"id\" of letters, digits, \"_\" and \"-\"", what);
    if (map_put(seen, id, seen))
        return error_set_kind(err, ERROR_INVALID, "the id %s is used twice", id);
    return 0;
}

/* A message or part belongs where the file puts it, whatever it says of itself. */
static int check_message(struct map *seen, json *message, const char *session_id, struct error *err)
{
    json *info = json_get(message, "info"), *parts = json_get(message, "parts");

    if (check_id(seen, info, "each message's \"info\"", err) < 0)
        return -1;
    if (!json_is(info, "role", "user") && !json_is(info, "role", "assistant"))
        return error_set_kind(err, ERROR_INVALID, "message %s has no \"role\" that is known",
                              json_str(info, "id"));
    if (json_kind(parts) != JSON_ARRAY)
        return error_set_kind(err, ERROR_INVALID, "message %s has no list of \"parts\"",
                              json_str(info, "id"));
    json_set_str(info, "sessionID", session_id);
    JSON_EACH (part, parts) {
        if (check_id(seen, part, "each part", err) < 0)
            return -1;
        if (!json_str(part, "type"))
            return error_set_kind(err, ERROR_INVALID, "part %s has no \"type\"",
                                  json_str(part, "id"));
        json_set_str(part, "sessionID", session_id);
        json_set_str(part, "messageID", json_str(info, "id"));
    }
    return 0;
}

static int check_shape(json *exported, struct error *err)
{
    json *info = json_get(exported, "info"), *messages = json_get(exported, "messages");
    struct map seen = {0};

    if (json_kind(info) != JSON_OBJECT || json_kind(messages) != JSON_ARRAY)
        return error_set_kind(err, ERROR_INVALID,
                              "an exported session has an \"info\" and a list of \"messages\"");
    int rc = check_id(&seen, info, "the session", err);
    JSON_EACH (message, messages)
        rc = rc < 0 ? rc : check_message(&seen, message, json_str(info, "id"), err);
    map_release(&seen, NULL);
    return rc;
}

static int check_ancestry(const json *info, struct error *err)
{
    const char *id = json_str(info, "id");
    char *ancestor = xstrdup(json_str(info, "parentID"));

    while (ancestor && !str_is(ancestor, id)) {
        json *parent = store_get_session(ancestor, NULL);

        str_set(&ancestor, json_str(parent, "parentID"));
        json_free(parent);
    }
    int rc = ancestor ? error_set_kind(err, ERROR_INVALID, "%s would be its own ancestor", id) : 0;
    free(ancestor);
    return rc;
}

static void settle(json *info, const struct project *project, bool is_known)
{
    json *time = json_ensure(info, "time");
    int64_t now = clock_now_ms(), updated = json_int(time, "updated", now);

    json_set_num(time, "created", (double)json_int(time, "created", now));
    /* A later time tells other processes that their copy is stale. */
    json_set_num(time, "updated", (double)(is_known ? MAX_OF(now, updated + 1) : updated));
    /* An undo under way there refers to snapshots that did not come along. */
    if (!is_known)
        json_set(info, "revert", NULL);
    if (!json_str(info, "title"))
        json_set_str(info, "title", "Imported session");
    if (!project)
        return;
    json_set_str(info, "projectID", project->id);
    json_set_str(info, "directory", project->directory);
    json_set_str(info, "path", path_within(project->root, project->directory));
}

/* Judges a getter's result and releases `why`: finding nothing is no failure. */
static int unless_missing(const json *value, struct error *why, struct error *err)
{
    int rc = value || why->kind == ERROR_NOT_FOUND ? 0 : error_set(err, "%s", why->message);

    error_release(why);
    return rc;
}

/* A call gets its handle at once, so that its result can be pinned before the next turn. */
static int add_part(const json *part, struct error *err)
{
    const char *session_id = json_str(part, "sessionID");

    if (store_put_part(part, err) < 0)
        return -1;
    if (!json_is(part, "type", "tool"))
        return 0;
    int64_t last = store_last_handle(session_id, err);

    return last < 0 ? -1
                    : session_note(session_id, json_str(part, "id"),
                                   json_build("{handle:I}", last + 1), err);
}

static int add_message(const json *message, bool may_be_known, struct error *err)
{
    const json *info = json_get(message, "info");

    if (may_be_known) {
        struct error why = {0};
        json *known = store_get_message(json_str(info, "sessionID"), json_str(info, "id"), &why);
        int rc = unless_missing(known, &why, err);
        bool is_known = known != NULL;

        json_free(known);
        if (is_known || rc < 0)
            return rc;
    }
    int rc = store_put_message(info, err);
    JSON_EACH (part, json_get(message, "parts"))
        rc = rc < 0 ? rc : add_part(part, err);
    return rc;
}

static int store_all(json *exported, const struct project *project, bool *is_known,
                     struct error *err)
{
    struct error why = {0};
    json *known = store_get_session(json_str(exported, "info.id"), &why);

    if (unless_missing(known, &why, err) < 0)
        return -1;
    *is_known = known != NULL;
    if (known)
        json_set(exported, "info", known);
    json *info = json_get(exported, "info");
    if (*is_known && store_session_is_claimed(json_str(info, "id")))
        return error_set_kind(err, ERROR_BUSY, "session %s is running", json_str(info, "id"));
    settle(info, project, *is_known);
    int rc = check_ancestry(info, err) < 0 ? -1 : store_put_session(info, err);
    JSON_EACH (message, json_get(exported, "messages"))
        rc = rc < 0 ? rc : add_message(message, *is_known, err);
    return rc < 0 || *is_known ? rc : todos_rebuild(info, err);
}

json *transfer_import(json *exported, const struct project *project, struct error *err)
{
    bool is_known = false;

    if (check_shape(exported, err) < 0 || store_begin(err) < 0 ||
        store_end(store_all(exported, project, &is_known, err), err) < 0)
        return NULL;
    json *info = json_copy(json_get(exported, "info"));
    if (!is_known)
        session_publish(info, "session.created", json_build("{info:r}", info));
    session_publish(info, "session.updated", json_build("{info:r}", info));
    return info;
}

size_t transfer_drop_grants(json *exported)
{
    json *info = json_get(exported, "info"), *rules = json_get(info, "permission");
    size_t count = json_count(rules);

    if (!rules)
        return 0;
    json *kept = json_array();
    JSON_EACH (rule, rules)
        if (json_is(rule, "action", "deny"))
            json_append(kept, json_copy(rule));
    json_set(info, "permission", kept);
    return count - json_count(kept);
}
