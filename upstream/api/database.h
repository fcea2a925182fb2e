/* This machine's store, for the command line. No route offers these. */
#pragma once

#include "base/json.h"

NEVER_NULL char *api_database_path(void);
/* The rows of one statement that only reads, each an object. */
json *api_database_query(const char *sql, struct error *err);
