/* Sessions, and the named values of sessions and projects. */
#include "store/schema.h"
#include "store/store.h"

int store_put_session(const json *info, struct error *err)
{
    const char *id = json_str(info, "id");

    if (!id)
        return error_set_kind(err, ERROR_INVALID, "a session needs an id");
    int changed = db_run(
        store_db(err), err,
        "INSERT INTO session (id, project_id, parent_id, directory, path, title, updated, info)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE SET project_id = ?2,"
        " parent_id = ?3, directory = ?4, path = ?5, title = ?6, updated = ?7, info = ?8",
        "ssssssIj", id, json_str(info, "projectID"), json_str(info, "parentID"),
        json_str(info, "directory"), json_str(info, "path"), json_str(info, "title"),
        json_int(info, "time.updated", 0), info);
    return changed < 0 ? -1 : 0;
}

json *store_get_session(const char *id, struct error *err)
{
    json *info = db_get_json(store_db(err), err, "SELECT info FROM session WHERE id = ?1", "s", id);

    if (!info)
        store_name_missing(err, "Session", id);
    return info;
}

int store_delete_session(const char *id, struct error *err)
{
    struct db *db = store_db(err);
    int64_t was_indexed =
        db_get_int(db, err,
                   "SELECT 1 FROM part WHERE session = " SESSION_KEY
                   " AND key IN (SELECT rowid FROM search WHERE rowid = part.key)",
                   "s", id);
    int changed =
        was_indexed < 0 ? -1 : db_run(db, err, "DELETE FROM session WHERE id = ?1", "s", id);

    if (changed > 0 && was_indexed)
        store_purge_index_soon();
    if (changed > 0)
        db_shrink(db);
    return store_expect_change(changed, "Session", id, err);
}

#define LIST_SESSIONS(parent_test)                                                                 \
    "SELECT info FROM session WHERE " parent_test " AND (?2 IS NULL OR project_id = ?2)"           \
    " AND (?3 IS NULL OR directory = ?3) AND (?4 IS NULL OR instr(lower(title), lower(?4)))"       \
    " AND (?5 IS NULL OR ?5 = '' OR instr(path || '/', ?5 || '/') = 1)"                            \
    " AND (NOT ?6 OR parent_id IS NULL) AND updated >= ?7"                                         \
    " ORDER BY updated DESC, key DESC LIMIT ?8"

int store_list_sessions(struct buf *out, const struct session_query *query, struct error *err)
{
    struct db *db = store_db(err);
    sqlite3_stmt *rows = db_query(
        db, err, query->parent_id ? LIST_SESSIONS("parent_id = ?1") : LIST_SESSIONS("1"),
        "sssssiII", query->parent_id, query->project_id, query->directory, query->title_holds,
        query->path, query->roots_only, query->updated_since, query->limit > 0 ? query->limit : -1);
    int rc;

    buf_add_char(out, '[');
    for (bool first = true; (rc = db_step(db, rows, err)) > 0; first = false) {
        if (!first)
            buf_add_char(out, ',');
        buf_add_slice(out, db_column_slice(rows, 0));
    }
    buf_add_char(out, ']');
    return rc;
}

int store_put_value(const char *session_id, const char *name, const json *value, struct error *err)
{
    struct db *db = store_db(err);

    if (!value)
        return db_run(db, err,
                      "DELETE FROM session_value WHERE session = " SESSION_KEY " AND name = ?2",
                      "ss", session_id, name) < 0
                   ? -1
                   : 0;
    int changed =
        db_run(db, err, "REPLACE INTO session_value SELECT key, ?2, ?3 FROM session WHERE id = ?1",
               "ssj", session_id, name, value);
    return store_expect_change(changed, "Session", session_id, err);
}

json *store_get_value(const char *session_id, const char *name, struct error *err)
{
    json *value =
        db_get_json(store_db(err), err,
                    "SELECT data FROM session_value WHERE session = " SESSION_KEY " AND name = ?2",
                    "ss", session_id, name);

    if (!value)
        store_name_missing(err, "Value", name);
    return value;
}

json *store_get_values(const char *session_id, struct error *err)
{
    return db_get_json(store_db(err), err,
                       "SELECT json_group_object(name, json(data)) FROM session_value"
                       " WHERE session = " SESSION_KEY,
                       "s", session_id);
}

int store_put_project_value(const char *project_id, const char *name, const json *value,
                            struct error *err)
{
    struct db *db = store_db(err);
    int changed =
        value ? db_run(db, err, "REPLACE INTO project_value VALUES (?1, ?2, ?3)", "ssj", project_id,
                       name, value)
              : db_run(db, err, "DELETE FROM project_value WHERE project_id = ?1 AND name = ?2",
                       "ss", project_id, name);

    return changed < 0 ? -1 : 0;
}

json *store_get_project_value(const char *project_id, const char *name, struct error *err)
{
    json *value = db_get_json(store_db(err), err,
                              "SELECT data FROM project_value WHERE project_id = ?1 AND name = ?2",
                              "ss", project_id, name);

    if (!value)
        store_name_missing(err, "Value", name);
    return value;
}

json *store_list_project_values(const char *name, struct error *err)
{
    return db_get_json(
        store_db(err), err,
        "SELECT json_group_object(project_id, json(data)) FROM project_value WHERE name = ?1", "s",
        name);
}
