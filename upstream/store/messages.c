/* Messages, their parts and the parts' notes. */
#include "store/schema.h"
#include "store/store.h"

/* SQL for the row in the session ?1 with the id ?2. */
#define BY_ID " WHERE session = " SESSION_KEY " AND id = ?2"

int store_put_message(const json *info, struct error *err)
{
    const char *id = json_str(info, "id"), *session_id = json_str(info, "sessionID");

    if (!id || !session_id)
        return error_set_kind(err, ERROR_INVALID, "a message needs an id and a sessionID");
    int changed = db_run(store_db(err), err,
                         "INSERT INTO message (session, id, role, created, info)"
                         " SELECT key, ?2, ?3, ?4, ?5 FROM session WHERE id = ?1"
                         " ON CONFLICT (session, id) DO UPDATE SET role = ?3, created = ?4,"
                         " info = ?5",
                         "sssIj", session_id, id, json_str(info, "role"),
                         json_int(info, "time.created", 0), info);
    return store_expect_change(changed, "Session", session_id, err);
}

static int64_t message_key(const char *session_id, const char *id, struct error *err)
{
    int64_t key =
        db_get_int(store_db(err), err, "SELECT key FROM message" BY_ID, "ss", session_id, id);

    return key ? key : store_expect_change(0, "Message", id, err);
}

int store_put_part(const json *part, struct error *err)
{
    const char *id = json_str(part, "id"), *session_id = json_str(part, "sessionID");
    const char *message_id = json_str(part, "messageID");

    if (!id || !session_id || !message_id)
        return error_set_kind(err, ERROR_INVALID,
                              "a part needs an id, a sessionID and a messageID");
    int changed = db_run(store_db(err), err,
                         "INSERT INTO part (message, session, id, type, data)"
                         " SELECT key, session, ?3, ?4, ?5 FROM message" BY_ID
                         " ON CONFLICT (session, id) DO UPDATE SET type = ?4, data = ?5"
                         " WHERE message = excluded.message",
                         "ssssj", session_id, message_id, id, json_str(part, "type"), part);
    if (changed > 0)
        return 0;
    if (changed < 0 || message_key(session_id, message_id, err) < 0)
        return -1;
    return error_set_kind(err, ERROR_INVALID, "part %s belongs to another message", id);
}

json *store_get_part(const char *session_id, const char *id, struct error *err)
{
    json *part =
        db_get_json(store_db(err), err, "SELECT data FROM part" BY_ID, "ss", session_id, id);

    if (!part)
        store_name_missing(err, "Part", id);
    return part;
}

int store_delete_message(const char *session_id, const char *id, struct error *err)
{
    int changed = db_run(store_db(err), err, "DELETE FROM message" BY_ID, "ss", session_id, id);

    return store_expect_change(changed, "Message", id, err);
}

int store_delete_part(const char *session_id, const char *id, struct error *err)
{
    int changed = db_run(store_db(err), err, "DELETE FROM part" BY_ID, "ss", session_id, id);

    return store_expect_change(changed, "Part", id, err);
}

/* Both give a row for each part of the messages with keys from ?2 to ?3, or one without a part. */
#define PARTS_IN_RANGE(more_columns, more_tables)                                                  \
    "SELECT m.key, m.info, p.data" more_columns " FROM message m"                                  \
    " LEFT JOIN part p ON p.message = m.key" more_tables " WHERE m.session = " SESSION_KEY         \
    " AND m.key BETWEEN ?2 AND ?3 ORDER BY m.key, p.key"
enum { COLUMN_KEY, COLUMN_INFO, COLUMN_PART, COLUMN_PART_ID, COLUMN_NOTE };

static bool has_column(sqlite3_stmt *rows, int column)
{
    return sqlite3_column_type(rows, column) != SQLITE_NULL;
}

static int write_range(struct buf *out, const char *session_id, int64_t first, int64_t last,
                       struct error *err)
{
    struct db *db = store_db(err);
    sqlite3_stmt *rows = db_query(db, err, PARTS_IN_RANGE("", ""), "sII", session_id, first, last);
    int64_t open_key = 0;
    int rc;

    while ((rc = db_step(db, rows, err)) > 0) {
        int64_t key = sqlite3_column_int64(rows, COLUMN_KEY);

        if (key == open_key) {
            buf_add_char(out, ',');
        } else {
            buf_add_str(out, open_key ? "]},{\"info\":" : "{\"info\":");
            buf_add_slice(out, db_column_slice(rows, COLUMN_INFO));
            buf_add_str(out, ",\"parts\":[");
            open_key = key;
        }
        buf_add_slice(out, db_column_slice(rows, COLUMN_PART));
    }
    if (open_key)
        buf_add_str(out, "]}");
    return rc;
}

json *store_get_message(const char *session_id, const char *id, struct error *err)
{
    int64_t key = message_key(session_id, id, err);
    struct buf text = {0};
    json *message = NULL;

    if (key > 0 && write_range(&text, session_id, key, key, err) == 0)
        message = json_parse(buf_slice(&text), err);
    buf_release(&text);
    return message;
}

/* The key of the oldest of the `limit` messages up to `last`; 0 if there are no more than that. */
static int64_t page_start(const char *session_id, int64_t last, int64_t limit, char **cursor,
                          struct error *err)
{
    struct db *db = store_db(err);
    sqlite3_stmt *rows = db_query(db, err,
                                  "SELECT key, id FROM message WHERE session = " SESSION_KEY
                                  " AND key <= ?2 ORDER BY key DESC LIMIT 2 OFFSET ?3",
                                  "sII", session_id, last, limit - 1);
    int rc = db_step(db, rows, err);

    if (rc <= 0)
        return rc;
    int64_t key = sqlite3_column_int64(rows, 0);
    char *id = xstrdup(db_column_str(rows, 1));
    rc = db_step(db, rows, err);
    db_done(rows);
    if (rc > 0 && cursor)
        *cursor = id;
    else
        free(id);
    return rc > 0 ? key : rc;
}

int store_list_messages(struct buf *out, const char *session_id, const char *before, int64_t limit,
                        char **cursor, struct error *err)
{
    int64_t end = before ? message_key(session_id, before, err) : INT64_MAX, first = 0;

    if (cursor)
        *cursor = NULL;
    if (end < 0 || (limit > 0 && (first = page_start(session_id, end - 1, limit, cursor, err)) < 0))
        return -1;
    buf_add_char(out, '[');
    int rc = write_range(out, session_id, first, end - 1, err);
    buf_add_char(out, ']');
    if (rc < 0 && cursor)
        str_set(cursor, NULL);
    return rc;
}

static int read_part(sqlite3_stmt *rows, json *parts, json *notes, struct error *err)
{
    json *part = db_column_json(rows, COLUMN_PART, err);

    json_append(parts, part);
    if (!part || !has_column(rows, COLUMN_NOTE))
        return part ? 0 : -1;
    json *note = db_column_json(rows, COLUMN_NOTE, err);
    if (note)
        json_add(notes, db_column_str(rows, COLUMN_PART_ID), note);
    return note ? 0 : -1;
}

/* Visits the message that `rows` stands on and moves past it. Returns as db_step does. */
static int visit_message(struct db *db, sqlite3_stmt *rows, store_message_fn visit, void *arg,
                         struct error *err)
{
    int64_t key = sqlite3_column_int64(rows, COLUMN_KEY);
    json *info = db_column_json(rows, COLUMN_INFO, err);
    json *parts = json_array(), *notes = json_object();
    int rc = info ? 1 : -1;

    while (rc > 0 && sqlite3_column_int64(rows, COLUMN_KEY) == key) {
        if (has_column(rows, COLUMN_PART) && read_part(rows, parts, notes, err) < 0)
            rc = -1;
        else
            rc = db_step(db, rows, err);
    }
    if (rc >= 0 && visit(arg, info, parts, notes, err) < 0)
        rc = -1;
    json_free(info);
    json_free(parts);
    json_free(notes);
    return rc;
}

int store_each_message(const char *session_id, const char *from_id, store_message_fn visit,
                       void *arg, struct error *err)
{
    int64_t first = from_id ? message_key(session_id, from_id, err) : 0;

    if (first < 0)
        return -1;
    struct db *db = store_db(err);
    sqlite3_stmt *rows =
        db_query(db, err, PARTS_IN_RANGE(", p.id, n.data", " LEFT JOIN note n ON n.part = p.key"),
                 "sII", session_id, first, INT64_MAX);
    int rc = db_step(db, rows, err);
    while (rc > 0)
        rc = visit_message(db, rows, visit, arg, err);
    db_done(rows);
    return rc;
}

char *store_last_message(const char *session_id, const char *role, struct error *err)
{
    char *id = db_get_str(store_db(err), err,
                          "SELECT id FROM message WHERE session = " SESSION_KEY
                          " AND (?2 IS NULL OR role = ?2) ORDER BY key DESC LIMIT 1",
                          "ss", session_id, role);

    if (!id)
        store_name_missing(err, "Last message of session", session_id);
    return id;
}

int store_put_note(const char *session_id, const char *part_id, const json *note, struct error *err)
{
    int changed = db_run(store_db(err), err,
                         "INSERT INTO note SELECT key, session, nullif(?3, -1), ?4 FROM part" BY_ID
                         " ON CONFLICT (part) DO UPDATE SET handle = excluded.handle, data = ?4",
                         "ssIj", session_id, part_id, json_int(note, "handle", -1), note);

    return store_expect_change(changed, "Part", part_id, err);
}

json *store_get_note(const char *session_id, const char *part_id, struct error *err)
{
    json *note = db_get_json(store_db(err), err,
                             "SELECT data FROM note WHERE part = (SELECT key FROM part" BY_ID ")",
                             "ss", session_id, part_id);

    if (!note)
        store_name_missing(err, "Note", part_id);
    return note;
}

int64_t store_last_handle(const char *session_id, struct error *err)
{
    return db_get_int(store_db(err), err,
                      "SELECT max(handle) FROM note WHERE session = " SESSION_KEY
                      " AND handle IS NOT NULL",
                      "s", session_id);
}

char *store_find_handle(const char *session_id, int64_t handle, struct error *err)
{
    char *id = db_get_str(store_db(err), err,
                          "SELECT id FROM part WHERE key = (SELECT part FROM note"
                          " WHERE session = " SESSION_KEY " AND handle = ?2)",
                          "sI", session_id, handle);

    if (!id) {
        char *name = xasprintf("#%lld", (long long)handle);

        store_name_missing(err, "Call", name);
        free(name);
    }
    return id;
}
