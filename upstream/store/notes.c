#include "store/notes.h"

#include "store/schema.h"

json *store_sum_savings(const char *project_id, int64_t since, struct error *err)
{
    return db_get_json(
        store_db(err), err,
        "SELECT json_object('tokens', total(json_extract(n.data, '$.saved.tokens')),"
        " 'cost', total(json_extract(n.data, '$.saved.cost')))"
        " FROM note n CROSS JOIN part p ON p.key = n.part CROSS JOIN message m ON m.key = p.message"
        " CROSS JOIN session s ON s.key = n.session WHERE n.handle IS NULL AND instr(n.data, "
        "'\"saved\"')"
        " AND (?1 IS NULL OR s.project_id = ?1) AND m.created >= ?2"
        " AND m.created >= json_extract(s.info, '$.time.created')",
        "sI", project_id, since);
}

json *store_list_handles(const char *session_id, const char *since, struct error *err)
{
    return db_get_json(
        store_db(err), err,
        "SELECT json_group_object(p.id, n.handle) FROM session s"
        " CROSS JOIN note n ON n.session = s.key CROSS JOIN part p ON p.key = n.part"
        " WHERE s.id = ?1 AND n.handle >= ifnull((SELECT handle FROM note WHERE part ="
        " (SELECT key FROM part WHERE session = s.key AND id = ?2)), 0)",
        "ss", session_id, since);
}
