/* A SQLite file of ours: opened safely, with cached statements and errors that name their cause.
 * Many processes may share a file. A connection belongs to one thread; a worker opens its own. */
#pragma once

#include <sqlite3.h>

#include "base/json.h"

struct db;

struct db_spec {
    const char *path; /* absolute, or ":memory:" */
    /* NULL-terminated SQL scripts. The Nth takes the file from version N-1 to version N, so a
     * released one never changes. */
    const char *const *migrations;
    /* The user named this file, so one that is no database at all is refused, not set aside. */
    bool user_named;
};

/* Creates the file (0600) and its folders (0700) if need be, and migrates it. Another program's
 * database, or a newer version's, is refused untouched. A damaged one is renamed and replaced. */
struct db *db_open(const struct db_spec *spec, struct error *err);
void db_close(struct db *db);
NEVER_NULL const char *db_path(const struct db *db);

/* As store_begin and store_end. */
int db_begin(struct db *db, struct error *err);
int db_end(struct db *db, int rc, struct error *err);
/* Hands free pages back to the file system, once no transaction is open. */
void db_shrink(struct db *db);

/* In the calls below `sql` is one statement in static storage, as it is cached by its address.
 * Each letter of `types` binds one argument, from ?1 on:
 *
 *   s const char *   S struct slice   i int   I int64_t   f double   j const json *, as text
 *
 * A NULL for s or j binds NULL. Strings are lent until the statement is done. A NULL `db` fails
 * and leaves `err` alone, so that a failed open can be passed straight in. */

/* Runs a statement to its end. Returns how many rows it changed, or -1. */
int db_run(struct db *db, struct error *err, const char *sql, const char *types, ...);
/* Starts a query; read it with db_step. */
sqlite3_stmt *db_query(struct db *db, struct error *err, const char *sql, const char *types, ...);
/* 1 for a row. 0 at the end and -1 on failure, both of which leave the statement done; NULL is -1.
 */
int db_step(struct db *db, sqlite3_stmt *query, struct error *err);
/* Ends a query early. Harmless on one that is done, and on NULL. */
void db_done(sqlite3_stmt *query);

/* Columns of the present row, lent until the next step. SQL's NULL gives NULL, or an empty slice.
 */
const char *db_column_str(sqlite3_stmt *query, int column);
struct slice db_column_slice(sqlite3_stmt *query, int column);
/* Parsed, so the caller's. */
json *db_column_json(sqlite3_stmt *query, int column, struct error *err);

/* The first column of the first row. With no row, db_get_str and db_get_json fail with
 * ERROR_NOT_FOUND and db_get_int gives 0. db_get_int gives -1 on failure. */
char *db_get_str(struct db *db, struct error *err, const char *sql, const char *types, ...);
json *db_get_json(struct db *db, struct error *err, const char *sql, const char *types, ...);
int64_t db_get_int(struct db *db, struct error *err, const char *sql, const char *types, ...);

/* Whether a file system, by the type that Linux's statfs gives it, may be shared between machines.
 * Such a one cannot hold a write-ahead log, whose index is shared memory. */
bool db_is_network_type(uint32_t type);
