/* Queries over every session, for statistics. */
#include "store/schema.h"
#include "store/store.h"

/* A message older than its session was copied by a fork, and paid for in the original. */
#define IN_SCOPE                                                                                   \
    " (?1 IS NULL OR s.project_id = ?1) AND m.role = 'assistant' AND m.created >= ?2"              \
    " AND m.created >= ifnull(json_extract(s.info, '$.time.created'), 0)"

int store_each_reply(const char *project_id, int64_t since, store_reply_fn visit, void *arg,
                     struct error *err)
{
    struct db *db = store_db(err);
    sqlite3_stmt *rows = db_query(db, err,
                                  "SELECT s.key, s.info, m.info FROM session s"
                                  " CROSS JOIN message m ON m.session = s.key WHERE" IN_SCOPE
                                  " ORDER BY s.key, m.key",
                                  "sI", project_id, since);
    json *session = NULL;
    int64_t session_key = 0;
    int rc;

    while ((rc = db_step(db, rows, err)) > 0) {
        if (sqlite3_column_int64(rows, 0) != session_key) {
            json_free(session);
            session = db_column_json(rows, 1, err);
            session_key = sqlite3_column_int64(rows, 0);
        }
        json *info = session ? db_column_json(rows, 2, err) : NULL;
        rc = info ? visit(arg, session, info, err) : -1;
        json_free(info);
        if (rc < 0)
            break;
    }
    db_done(rows);
    json_free(session);
    return rc;
}

json *store_count_tools(const char *project_id, int64_t since, struct error *err)
{
    return db_get_json(store_db(err), err,
                       "SELECT json_group_object(tool, calls) FROM ("
                       "SELECT json_extract(p.data, '$.tool') AS tool, count(*) AS calls"
                       " FROM session s CROSS JOIN message m ON m.session = s.key"
                       " CROSS JOIN part p ON p.message = m.key WHERE p.type = 'tool' AND" IN_SCOPE
                       " GROUP BY tool HAVING typeof(tool) = 'text' ORDER BY calls DESC, tool)",
                       "sI", project_id, since);
}
