#include "store/foreign.h"

#include "base/codec.h"
#include "base/file.h"
#include "base/text.h"
#include "store/connection.h"

struct foreign {
    struct db *db;
};

static bool has_companion(const char *path, const char *suffix)
{
    char *name = xasprintf("%s%s", path, suffix);
    bool exists = file_exists(name);

    free(name);
    return exists;
}

/* Even a read-only connection creates a log and writes to the log's shared index, unless told:
 * - With no log, nothing has the file open, and it is read as it stands.
 * - With both, OpenCode may be running, so its locks are honoured and the index is only read.
 * - A log alone was left by a crash or a copy, and gets an index in our own memory. */
struct foreign *foreign_open(const char *path, struct error *err)
{
    bool has_log = has_companion(path, "-wal"), has_index = has_companion(path, "-shm");
    struct foreign *foreign = xmalloc(sizeof(*foreign));
    struct db *db = foreign->db = xcalloc(1, sizeof(*db));
    struct buf uri = {0};

    db->path = xstrdup(path);
    buf_add_str(&uri, "file://");
    url_encode(&uri, path, "/");
    buf_add_str(&uri, !has_log ? "?immutable=1" : has_index ? "?readonly_shm=1" : "?vfs=unix-none");
    int rc = sqlite3_open_v2(uri.data, &db->sqlite, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL)
                 ? db_fail(db, err)
                 : 0;
    buf_release(&uri);
    if (rc == 0) {
        sqlite3_busy_timeout(db->sqlite, 5000);
        sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        if (has_log && !has_index)
            rc = db_script(db, "PRAGMA locking_mode = EXCLUSIVE", err);
    }
    if (rc == 0 && db_script(db, "BEGIN", err) == 0)
        return foreign;
    foreign_close(foreign);
    return NULL;
}

void foreign_close(struct foreign *foreign)
{
    if (foreign)
        db_close(foreign->db);
    free(foreign);
}

/* Where each column of a session goes. Older databases lack some. */
static const struct field {
    const char *column, *path;
    bool is_json;
} fields[] = {
    {"id", "id"},
    {"slug", "slug"},
    {"project_id", "projectID"},
    {"parent_id", "parentID"},
    {"directory", "directory"},
    {"path", "path"},
    {"title", "title"},
    {"version", "version"},
    {"agent", "agent"},
    {"cost", "cost"},
    {"model", "model", true},
    {"metadata", "metadata", true},
    {"permission", "permission", true},
    {"summary_additions", "summary.additions"},
    {"summary_deletions", "summary.deletions"},
    {"summary_files", "summary.files"},
    {"tokens_input", "tokens.input"},
    {"tokens_output", "tokens.output"},
    {"tokens_reasoning", "tokens.reasoning"},
    {"tokens_cache_read", "tokens.cache.read"},
    {"tokens_cache_write", "tokens.cache.write"},
    {"time_created", "time.created"},
    {"time_updated", "time.updated"},
    {"time_archived", "time.archived"},
};

static void set_path(json *object, const char *path, json *value)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        char *key = xstrndup(path, (size_t)(dot - path));

        object = json_ensure(object, key);
        free(key);
    }
    json_set(object, path, value);
}

static json *column_value(sqlite3_stmt *row, int column, bool is_json)
{
    if (is_json)
        return db_column_json(row, column, NULL);
    if (sqlite3_column_type(row, column) == SQLITE_TEXT)
        return json_slice(db_column_slice(row, column));
    return json_number(sqlite3_column_double(row, column));
}

static json *session_info(sqlite3_stmt *row)
{
    json *info = json_object();

    for (int column = 0; column < sqlite3_column_count(row); column++) {
        if (sqlite3_column_type(row, column) == SQLITE_NULL)
            continue;
        for (const struct field *field = fields; field < fields + ARRAY_LEN(fields); field++)
            if (str_is(field->column, sqlite3_column_name(row, column)))
                set_path(info, field->path, column_value(row, column, field->is_json));
    }
    return info;
}

static json *whole_list(json *list, int rc)
{
    if (rc == 0)
        return list;
    json_free(list);
    return NULL;
}

json *foreign_sessions(struct foreign *foreign, struct error *err)
{
    sqlite3_stmt *rows =
        db_query(foreign->db, err, "SELECT * FROM session ORDER BY time_created, id", "");
    json *sessions = json_array();
    int rc;

    while ((rc = db_step(foreign->db, rows, err)) > 0)
        json_append(sessions, session_info(rows));
    return whole_list(sessions, rc);
}

/* Reads rows of (id, data), where the data lacks its id. */
static json *read_records(struct db *db, sqlite3_stmt *rows, struct error *err)
{
    json *records = json_array();
    int rc;

    while ((rc = db_step(db, rows, err)) > 0) {
        json *record = db_column_json(rows, 1, err);

        if (!record) {
            db_done(rows);
            break;
        }
        if (json_kind(record) == JSON_OBJECT)
            json_set_str(record, "id", db_column_str(rows, 0));
        json_append(records, record);
    }
    return whole_list(records, rc);
}

json *foreign_messages(struct foreign *foreign, const char *session_id, struct error *err)
{
    static const char messages_sql[] =
        "SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created, id";
    static const char parts_sql[] = "SELECT id, data FROM part WHERE message_id = ?1 ORDER BY id";
    struct db *db = foreign->db;
    json *infos = read_records(db, db_query(db, err, messages_sql, "s", session_id), err);
    json *messages = json_array();
    int rc = infos ? 0 : -1;

    for (json *info; rc == 0 && (info = json_detach(infos, json_first(infos)));) {
        json *parts =
            read_records(db, db_query(db, err, parts_sql, "s", json_str(info, "id")), err);

        rc = parts ? 0 : -1;
        json_append(messages, json_build("{info:o, parts:o}", info, parts));
    }
    json_free(infos);
    return whole_list(messages, rc);
}

json *foreign_todos(struct foreign *foreign, const char *session_id)
{
    sqlite3_stmt *rows = db_query(
        foreign->db, NULL,
        "SELECT content, status, priority FROM todo WHERE session_id = ?1 ORDER BY position", "s",
        session_id);
    json *todos = json_array();

    while (db_step(foreign->db, rows, NULL) > 0)
        json_append(todos, json_build("{content:s, status:s, priority:s}", db_column_str(rows, 0),
                                      db_column_str(rows, 1), db_column_str(rows, 2)));
    return todos;
}
