/* Sessions, messages and parts in SQLite, each kept as OpenCode's JSON. Their order is the order of
 * first insertion. What is ours alone stands beside them: a note for a part, values for a session.
 *
 * One store serves the process, on the loop thread; it opens on first use. Many processes may share
 * the file. A getter that finds nothing fails with ERROR_NOT_FOUND. */
#pragma once

#include "base/json.h"

void store_close(void);
NEVER_NULL char *store_path(void);
/* The rows of one SQL statement that only reads, each an object. Blobs come in base64. */
json *store_query(const char *sql, struct error *err);

/* Groups writes into one commit. Calls nest; never leave one open across a return to the loop.
 * store_end commits if `rc` is 0 and rolls back otherwise, and returns how that went:
 *
 *     if (store_begin(err) < 0) return -1;
 *     return store_end(write_things(err), err); */
int store_begin(struct error *err);
int store_end(int rc, struct error *err);

/* Each put inserts or replaces by the value's own id. */
int store_put_session(const json *info, struct error *err);
json *store_get_session(const char *id, struct error *err);
/* With all that belongs to it. Child sessions are the caller's to delete. */
int store_delete_session(const char *id, struct error *err);

/* NULL and zero members do not filter. */
struct session_query {
    const char *project_id, *directory, *parent_id, *title_holds;
    const char *path; /* sessions whose path is this or lies below it */
    bool roots_only;
    int64_t updated_since, limit;
};

/* Appends a JSON list, most recently updated first, without parsing anything. */
int store_list_sessions(struct buf *out, const struct session_query *query, struct error *err);

/* Keeps other processes from running the session; fails with ERROR_BUSY if one does. The claim ends
 * with this process, however that ends. */
int store_claim_session(const char *id, struct error *err);
void store_release_session(const char *id);
/* Whether this process or another has claimed the session. */
bool store_session_is_claimed(const char *id);

int store_put_message(const json *info, struct error *err);
int store_put_part(const json *part, struct error *err);
/* {info, parts} */
json *store_get_message(const char *session_id, const char *id, struct error *err);
json *store_get_part(const char *session_id, const char *id, struct error *err);
int store_delete_message(const char *session_id, const char *id, struct error *err);
int store_delete_part(const char *session_id, const char *id, struct error *err);

/* Appends a JSON list of {info, parts}, oldest first, without parsing anything: the last `limit`
 * (0 is all) before the message `before` (NULL is the end). If older ones remain, *cursor gets the
 * id to pass as `before` next; `cursor` may be NULL. */
int store_list_messages(struct buf *out, const char *session_id, const char *before, int64_t limit,
                        char **cursor, struct error *err);

/* Gets one message with its parts, and their notes by part id. All three are freed on return, but
 * members may be detached. Returns -1 to stop with an error. It must not write to the store. */
typedef int (*store_message_fn)(void *arg, json *info, json *parts, json *notes, struct error *err);
/* Visits messages oldest first, starting at `from_id` (NULL is the first). */
int store_each_message(const char *session_id, const char *from_id, store_message_fn visit,
                       void *arg, struct error *err);
/* The id of the session's last message, or of its last with a role. */
char *store_last_message(const char *session_id, const char *role, struct error *err);

/* A part's note is an object that goes when the part goes. Its "handle", if it has one, is a number
 * that is unique in the session. */
int store_put_note(const char *session_id, const char *part_id, const json *note,
                   struct error *err);
json *store_get_note(const char *session_id, const char *part_id, struct error *err);
/* The highest handle in the session, or 0; -1 on failure. */
int64_t store_last_handle(const char *session_id, struct error *err);
/* The id of the part with that handle. */
char *store_find_handle(const char *session_id, int64_t handle, struct error *err);

/* Named values of a session, such as its to-do list. A NULL value removes one. */
int store_put_value(const char *session_id, const char *name, const json *value, struct error *err);
json *store_get_value(const char *session_id, const char *name, struct error *err);
/* All of them, by name. */
json *store_get_values(const char *session_id, struct error *err);

/* Named values of a project, such as its kept permissions. A NULL value removes one. */
int store_put_project_value(const char *project_id, const char *name, const json *value,
                            struct error *err);
json *store_get_project_value(const char *project_id, const char *name, struct error *err);
/* The values with that name, by project id. */
json *store_list_project_values(const char *name, struct error *err);

/* The text parts that hold every word of `text` in any letter case, newest first, each as
 * {sessionID, title, directory, messageID, role, time, partID, snippet}. Of `scope` it heeds
 * project_id, directory and limit. */
json *store_search(const char *text, const struct session_query *scope, struct error *err);

/* Is lent an assistant message's info and its session's. Returns -1 to stop with an error. */
typedef int (*store_reply_fn)(void *arg, const json *session, const json *info, struct error *err);
/* Visits the assistant messages created at or after `since`, session by session, in one project or
 * with NULL in all. */
int store_each_reply(const char *project_id, int64_t since, store_reply_fn visit, void *arg,
                     struct error *err);
/* How often those messages called each tool: {name: count}, the most used first. */
json *store_count_tools(const char *project_id, int64_t since, struct error *err);
