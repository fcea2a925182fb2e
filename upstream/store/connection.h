/* What db.c and open.c share. */
#pragma once

#include "store/db.h"

struct cached_statement {
    const char *sql;
    sqlite3_stmt *statement;
};

struct db {
    sqlite3 *sqlite;
    char *path;
    VEC(struct cached_statement) cache;
    int depth;     /* of db_begin */
    int log_pages; /* in the write-ahead log after our last commit */
    bool shrink_due;
    bool damaged; /* SQLite has said so */
};

/* Fills `err` from the connection's last failure and returns -1. */
int db_fail(struct db *db, struct error *err);
/* Runs statements that are not worth caching. */
int db_script(struct db *db, const char *sql, struct error *err);
