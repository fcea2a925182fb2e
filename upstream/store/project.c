#include "store/project.h"

#include "store/schema.h"

json *store_projects_without_value(const char *name, struct error *err)
{
    return db_get_json(store_db(err), err,
                       "SELECT json_group_object(project_id, directory) FROM"
                       " (SELECT project_id, directory, max(updated) FROM session"
                       " WHERE project_id IS NOT NULL AND project_id NOT IN"
                       " (SELECT project_id FROM project_value WHERE name = ?1)"
                       " GROUP BY project_id)",
                       "s", name);
}
