/* Sessions, messages and parts: each change is stored, then announced. Values are OpenCode's. */
#pragma once

#include "session/instance.h"

/* `fields` may hold title, parentID, agent, model, metadata and permission. Returns the info. */
json *session_create(const struct instance *instance, const json *fields, struct error *err);

/* Lends the stored info to `change` and keeps what that leaves, all in one transaction, so that
 * changes from elsewhere are never overwritten. Returns the new info. */
json *session_change(const char *id, void (*change)(json *info, const void *arg), const void *arg,
                     struct error *err);
/* Sets the members of `fields`, which it takes; null removes one. NULL only marks it updated. */
int session_set(const char *id, json *fields, struct error *err);
/* The same for what the user did not do, so that the session keeps its place in the list. */
void session_set_quietly(const char *id, json *fields);
/* With its children and saved outputs. Nothing may be running in them. */
int session_delete(const char *id, struct error *err);
/* A new session with the messages before `message_id` (NULL is all), their notes and its values. */
json *session_fork(const struct instance *instance, const char *id, const char *message_id,
                   struct error *err);
/* The infos of a session's children. */
json *session_children(const char *id, struct error *err);
/* One of a session's stored values or, if it has none, `otherwise`, which it takes. */
json *session_value(const char *id, const char *name, json *otherwise, struct error *err);
bool session_is_untitled(const json *info);

/* Announces an event about a session to the listeners of its directory, adding its sessionID to
 * `properties`, which it takes and which may be NULL. */
void session_publish(const json *session, const char *type, json *properties);
/* Tells the user something that is no part of the conversation. `level` is "info", "warning", or
 * "stopped" when a turn ends with its work unfinished. */
void session_notice(const json *session, const char *level, const char *format, ...)
    PRINTF_LIKE(3, 4);

int session_put_message(const json *session, const json *info, struct error *err);
int session_put_part(const json *session, const json *part, struct error *err);
int session_remove_message(const json *session, const char *id, struct error *err);
int session_remove_part(const json *session, const char *message_id, const char *id,
                        struct error *err);
/* A part of that message, not yet stored, with the members of `fields`, which it takes. */
NEVER_NULL json *session_new_part(const json *message, json *fields);
/* Sets the members of `fields`, which it takes, in a part's note; null removes one. */
int session_note(const char *session_id, const char *part_id, json *fields, struct error *err);
