/* A whole session as one value, OpenCode's {info, messages: [{info, parts}]}: out and in. */
#pragma once

#include "base/json.h"
#include "project/project.h"

json *transfer_export(const char *id, struct error *err);
/* Replaces all that people, models and tools wrote, and keeps the shape, ids, times and counts. */
void transfer_sanitize(json *exported);
void transfer_markdown(struct buf *out, const json *exported);

/* Stores a session under its own ids, all of it or nothing, and moves it to `project` unless that
 * is NULL. Of a session that is there already, only the messages that it lacks are added.
 * `exported` is changed on the way. Returns the stored info. */
json *transfer_import(json *exported, const struct project *project, struct error *err);
/* Removes the session's permission rules but those that deny, as a file from elsewhere must not
 * widen what the agent may do. Returns how many went. */
size_t transfer_drop_grants(json *exported);
