/* The user's own SQL. */
#include "base/codec.h"
#include "base/text.h"
#include "store/connection.h"
#include "store/schema.h"
#include "store/store.h"

static json *cell(sqlite3_stmt *query, int column)
{
    struct buf text = {0};

    switch (sqlite3_column_type(query, column)) {
    case SQLITE_NULL:
        return json_null();
    case SQLITE_INTEGER:
    case SQLITE_FLOAT:
        return json_number(sqlite3_column_double(query, column));
    case SQLITE_BLOB:
        base64_encode(&text, db_column_slice(query, column));
        break;
    default:
        buf_add_slice(&text, db_column_slice(query, column));
    }
    json *value = json_slice(buf_slice(&text));

    buf_release(&text);
    return value;
}

static json *read_rows(struct db *db, sqlite3_stmt *query, struct error *err)
{
    json *rows = json_array();
    int rc;

    while ((rc = db_step(db, query, err)) > 0) {
        json *row = json_object();

        for (int i = 0; i < sqlite3_column_count(query); i++)
            json_add(row, sqlite3_column_name(query, i), cell(query, i));
        json_append(rows, row);
    }
    if (rc == 0)
        return rows;
    json_free(rows);
    return NULL;
}

json *store_query(const char *sql, struct error *err)
{
    struct db *db = store_db(err);
    sqlite3_stmt *query = NULL;
    const char *rest = NULL;
    json *rows = NULL;

    if (!db)
        return NULL;
    if (sqlite3_prepare_v2(db->sqlite, sql, -1, &query, &rest) != SQLITE_OK)
        error_fill(err, ERROR_INVALID, "%s", sqlite3_errmsg(db->sqlite));
    else if (!query || !str_blank(rest))
        error_fill(err, ERROR_INVALID, "give exactly one SQL statement");
    else if (!sqlite3_stmt_readonly(query))
        error_fill(err, ERROR_INVALID, "only statements that read are run");
    else
        rows = read_rows(db, query, err);
    sqlite3_finalize(query);
    return rows;
}
