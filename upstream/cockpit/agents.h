/* The agents of this process, as the bus tells of them. */
#pragma once

#include "base/json.h"

void agents_watch(void);
void agents_unwatch(void);
/* Follows up on what the bus has said: reads sessions and replies, and has a clarifier mend its
 * draft. From the loop, before agents_describe. */
void agents_settle(void);
NEVER_NULL json *agents_describe(void);

/* Lists a session that has yet to work. */
void agents_add(const char *session_id);
int agents_dismiss(const char *session_id, struct error *err);
/* Says that its draft has become that issue. */
void agents_mark_filed(const char *session_id, const json *issue);
