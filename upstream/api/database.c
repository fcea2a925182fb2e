#include "api/database.h"

#include "store/store.h"

char *api_database_path(void)
{
    return store_path();
}

json *api_database_query(const char *sql, struct error *err)
{
    return store_query(sql, err);
}
