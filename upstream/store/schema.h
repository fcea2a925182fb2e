/* The sessions database, for the files of this folder. */
#pragma once

#include "store/db.h"

/* SQL for the key of the session whose id is bound to ?1. */
#define SESSION_KEY "(SELECT key FROM session WHERE id = ?1)"

/* Opened on first use; store_close closes it. Loop thread only. */
struct db *store_db(struct error *err);
/* What is deleted stays in the search index until all of that is rewritten. This has it done once
 * for a run of deletions: a second after the last, or by store_purge_index_if_due. */
void store_purge_index_soon(void);
void store_purge_index_if_due(void);
/* Puts the kind and id of what was looked for into an ERROR_NOT_FOUND; other errors stay. */
void store_name_missing(struct error *err, const char *what, const char *id);
/* Turns db_run's result into 0 or -1, where no change means that `what` was not found. */
int store_expect_change(int changed, const char *what, const char *id, struct error *err);
