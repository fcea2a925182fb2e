#include "store/db.h"

#include <errno.h>

#include "store/connection.h"

/* SQLite does not keep the cause of a failed commit, but errno still holds it. */
static int system_cause(struct db *db)
{
    bool of_disk = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;

    return of_disk ? errno : sqlite3_system_errno(db->sqlite);
}

int db_fail(struct db *db, struct error *err)
{
    int cause = system_cause(db), code = sqlite3_errcode(db->sqlite);
    const char *said = sqlite3_errmsg(db->sqlite);
    bool from_system = (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause;

    if (code == SQLITE_FULL || (from_system && cause == ENOSPC))
        return error_set(err, "cannot write to %s: the disk is full", db->path);
    /* Having failed to create a journal, SQLite tries to read it, and reports that failure. */
    if (code == SQLITE_CANTOPEN && cause == ENOENT)
        return error_set(err, "cannot write beside %s: the disk is full, or the folder is gone",
                         db->path);
    if (from_system)
        return error_set(err, "cannot use %s: %s", db->path, strerror(cause));
    if (code == SQLITE_BUSY)
        return error_set_kind(err, ERROR_BUSY, "cannot use %s: another process keeps it locked",
                              db->path);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        db->damaged = true;
        return error_set(err, "%s is damaged (%s); move it aside to start afresh", db->path, said);
    }
    return error_set_kind(err, code == SQLITE_CONSTRAINT ? ERROR_INVALID : ERROR_FAILED,
                          "cannot use %s: %s", db->path, said);
}

int db_script(struct db *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : db_fail(db, err);
}

const char *db_path(const struct db *db)
{
    return db->path;
}

/* A statement that is being read is passed over, so a visitor may run the query that called it. */
static sqlite3_stmt *prepare(struct db *db, const char *sql, struct error *err)
{
    sqlite3_stmt *statement;

    VEC_EACH (cached, db->cache)
        if (cached->sql == sql && !sqlite3_stmt_busy(cached->statement))
            return cached->statement;
    if (sqlite3_prepare_v3(db->sqlite, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)) {
        db_fail(db, err);
        return NULL;
    }
    *VEC_PUSH(db->cache) = (struct cached_statement){sql, statement};
    return statement;
}

static int bind_slice(sqlite3_stmt *statement, int at, struct slice text, void (*release)(void *))
{
    return sqlite3_bind_text64(statement, at, text.data ? text.data : "", text.len, release,
                               SQLITE_UTF8);
}

static int bind_json(sqlite3_stmt *statement, int at, const json *value)
{
    struct buf text = {0};

    if (!value)
        return sqlite3_bind_null(statement, at);
    json_write(&text, value);
    return bind_slice(statement, at, buf_slice(&text), free);
}

static int bind(sqlite3_stmt *statement, int at, char type, va_list *args)
{
    switch (type) {
    case 's':
        return sqlite3_bind_text(statement, at, va_arg(*args, const char *), -1, SQLITE_STATIC);
    case 'S':
        return bind_slice(statement, at, va_arg(*args, struct slice), SQLITE_STATIC);
    case 'i':
        return sqlite3_bind_int(statement, at, va_arg(*args, int));
    case 'I':
        return sqlite3_bind_int64(statement, at, va_arg(*args, int64_t));
    case 'f':
        return sqlite3_bind_double(statement, at, va_arg(*args, double));
    case 'j':
        return bind_json(statement, at, va_arg(*args, const json *));
    default:
        abort();
    }
}

static sqlite3_stmt *start(struct db *db, struct error *err, const char *sql, const char *types,
                           va_list *args)
{
    if (!db)
        return NULL;
    /* SQLite rolls back by itself on a full disk. What follows must not then commit alone. */
    if (db->depth > 0 && sqlite3_get_autocommit(db->sqlite)) {
        error_fill(err, ERROR_FAILED, "cannot write to %s: an earlier write failed", db->path);
        return NULL;
    }
    sqlite3_stmt *statement = prepare(db, sql, err);
    for (int i = 0; statement && types[i]; i++) {
        if (bind(statement, i + 1, types[i], args) != SQLITE_OK) {
            db_fail(db, err);
            db_done(statement);
            return NULL;
        }
    }
    return statement;
}

/* Declares `query` and starts it from the enclosing function's arguments. */
#define START(query)                                                                               \
    va_list args;                                                                                  \
    va_start(args, types);                                                                         \
    sqlite3_stmt *query = start(db, err, sql, types, &args);                                       \
    va_end(args)

sqlite3_stmt *db_query(struct db *db, struct error *err, const char *sql, const char *types, ...)
{
    START(query);
    return query;
}

int db_step(struct db *db, sqlite3_stmt *query, struct error *err)
{
    if (!query)
        return -1;
    int code = sqlite3_step(query);
    if (code == SQLITE_ROW)
        return 1;
    int rc = code == SQLITE_DONE ? 0 : db_fail(db, err);
    db_done(query);
    return rc;
}

void db_done(sqlite3_stmt *query)
{
    if (!query)
        return;
    sqlite3_reset(query);
    sqlite3_clear_bindings(query);
}

int db_run(struct db *db, struct error *err, const char *sql, const char *types, ...)
{
    START(query);
    int rc;

    while ((rc = db_step(db, query, err)) > 0)
        continue;
    return rc < 0 ? -1 : sqlite3_changes(db->sqlite);
}

const char *db_column_str(sqlite3_stmt *query, int column)
{
    return (const char *)sqlite3_column_text(query, column);
}

struct slice db_column_slice(sqlite3_stmt *query, int column)
{
    /* As a blob, since adding a NUL would cost a copy. */
    const char *data = sqlite3_column_blob(query, column);

    return (struct slice){data ? data : "", (size_t)sqlite3_column_bytes(query, column)};
}

json *db_column_json(sqlite3_stmt *query, int column, struct error *err)
{
    struct error why = {0};
    json *value = json_parse(db_column_slice(query, column), &why);

    if (!value)
        error_fill(err, ERROR_FAILED, "%s holds a damaged record: %s",
                   sqlite3_db_filename(sqlite3_db_handle(query), "main"), why.message);
    error_release(&why);
    return value;
}

static bool first_row(struct db *db, sqlite3_stmt *query, struct error *err)
{
    int rc = db_step(db, query, err);

    if (rc == 0)
        error_fill(err, ERROR_NOT_FOUND, "not found");
    return rc > 0;
}

char *db_get_str(struct db *db, struct error *err, const char *sql, const char *types, ...)
{
    START(query);
    char *text = first_row(db, query, err) ? slice_dup(db_column_slice(query, 0)) : NULL;

    db_done(query);
    return text;
}

json *db_get_json(struct db *db, struct error *err, const char *sql, const char *types, ...)
{
    START(query);
    json *value = first_row(db, query, err) ? db_column_json(query, 0, err) : NULL;

    db_done(query);
    return value;
}

int64_t db_get_int(struct db *db, struct error *err, const char *sql, const char *types, ...)
{
    START(query);
    int rc = db_step(db, query, err);
    int64_t number = rc > 0 ? sqlite3_column_int64(query, 0) : rc;

    db_done(query);
    return number;
}

int db_begin(struct db *db, struct error *err)
{
    /* IMMEDIATE waits for other writers now; a reader that turns writer later cannot wait. */
    if (!db || db_run(db, err, db->depth ? "SAVEPOINT nested" : "BEGIN IMMEDIATE", "") < 0)
        return -1;
    db->depth++;
    return 0;
}

int db_end(struct db *db, int rc, struct error *err)
{
    bool nested = db->depth > 1;

    if (rc >= 0)
        rc = db_run(db, err, nested ? "RELEASE nested" : "COMMIT", "");
    if (rc < 0)
        db_script(db, nested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", NULL);
    db->depth--;
    if (db->shrink_due)
        db_shrink(db);
    return rc < 0 ? -1 : 0;
}
