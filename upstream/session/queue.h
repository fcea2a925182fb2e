/* The prompts that wait for a session, stored so that none is lost. Each is a prompt body with an
 * `id`. Every change is announced as session.queue {queue}. */
#pragma once

#include "base/json.h"

json *queue_list(const char *session_id, struct error *err);
/* Adds a prompt, or with `must_exist` replaces the one with its id. */
int queue_put(const json *session, const json *prompt, bool must_exist, struct error *err);
int queue_remove(const json *session, const char *id, struct error *err);
