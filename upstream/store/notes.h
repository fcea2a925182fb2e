/* Queries over the notes of many parts. */
#pragma once

#include "base/json.h"

/* {tokens, cost}: the sums of the notes' `saved`, in the scope that store_each_reply would visit.
 */
json *store_sum_savings(const char *project_id, int64_t since, struct error *err);
/* The handles of a session's calls, by part id; if `since` names one of those parts, only its own
 * and the later ones. */
json *store_list_handles(const char *session_id, const char *since, struct error *err);
