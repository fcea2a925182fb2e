/* The little that a transport reads of a request's target, its path and query. */
#pragma once

#include "base/error.h"

#define SERVER_MAX_BODY_BYTES ((size_t)64 << 20)

/* A query parameter, decoded, or NULL. A "+" is a space unless `is_base64`. */
char *target_parameter(const char *target, const char *name, bool is_base64);

/* Whether the request is for GET /event or GET /global/event. */
bool target_is_stream(const char *method, const char *target);
/* Sets *scope to the directory whose events it asks for, or to NULL for all of them. `directory`
 * applies unless the query names one. */
int target_stream_scope(char **scope, const char *target, const char *directory, struct error *err);
