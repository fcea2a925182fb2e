#include "session/queue.h"

#include "session/sessions.h"
#include "store/store.h"

enum { MAX_QUEUED = 100 };

json *queue_list(const char *session_id, struct error *err)
{
    return session_value(session_id, "queue", json_array(), err);
}

static int rewrite(const json *session, const json *old, const char *id, const json *prompt,
                   bool must_exist, struct error *err)
{
    json *queue = json_array();
    bool found = false;
    int rc;

    JSON_EACH (each, old) {
        found |= json_is(each, "id", id);
        json_append(queue, json_lend(json_is(each, "id", id) ? prompt : each));
    }
    if (!found)
        json_append(queue, json_lend(prompt));
    if (!found && must_exist)
        rc = error_set_kind(err, ERROR_NOT_FOUND, "no prompt %s is waiting", id);
    else if (json_count(queue) > MAX_QUEUED)
        rc = error_set_kind(err, ERROR_BUSY, "%d prompts are waiting already", MAX_QUEUED);
    else
        rc = store_put_value(json_str(session, "id"), "queue", json_first(queue) ? queue : NULL,
                             err);
    if (rc == 0)
        session_publish(session, "session.queue", json_build("{queue:r}", queue));
    json_free(queue);
    return rc;
}

static int change(const json *session, const char *id, const json *prompt, bool must_exist,
                  struct error *err)
{
    if (store_begin(err) < 0)
        return -1;
    json *old = queue_list(json_str(session, "id"), err);
    int rc = store_end(old ? rewrite(session, old, id, prompt, must_exist, err) : -1, err);

    json_free(old);
    return rc;
}

int queue_put(const json *session, const json *prompt, bool must_exist, struct error *err)
{
    return change(session, json_str(prompt, "id"), prompt, must_exist, err);
}

int queue_remove(const json *session, const char *id, struct error *err)
{
    return change(session, id, NULL, true, err);
}
