#include "base/id.h"
#include "base/map.h"
#include "base/text.h"
#include "session/revert_part.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "store/store.h"
#include "tool/output.h"

struct fork {
    struct revert_point until;
    json *messages; /* [info, parts, notes] each */
};

static int collect(void *arg, json *info, json *parts, json *notes, struct error *err)
{
    struct fork *fork = arg;

    (void)err;
    if (revert_point_keeps(&fork->until, info, parts, notes))
        json_append(fork->messages, json_build("{info:c, parts:c, notes:c}", info, parts, notes));
    return 0;
}

static void rename_reference(json *object, const char *key, const struct map *new_ids)
{
    const char *id = map_get(new_ids, json_str(object, key));

    if (id)
        json_set_str(object, key, id);
}

/* Deleting a session removes its saved outputs, so the fork needs its own. */
static int share_output(json *part, struct error *err)
{
    json *metadata = json_at(part, "state.metadata");
    char *saved = output_saved_path(json_str(metadata, "outputPath"));
    char *shared = saved ? output_share(json_str(part, "sessionID"), saved, err) : NULL;
    int rc = saved && !shared ? -1 : 0;

    if (shared)
        json_set_str(metadata, "outputPath", shared);
    free(shared);
    free(saved);
    return rc;
}

static int copy_part(const json *info, json *old, const json *note, const struct map *new_ids,
                     struct error *err)
{
    json_set(old, "id", NULL);
    rename_reference(old, "tail_start_id", new_ids);
    json *part = session_new_part(info, json_copy(old));
    int rc = share_output(part, err) < 0 ? -1 : store_put_part(part, err);

    if (rc == 0 && note)
        rc = store_put_note(json_str(info, "sessionID"), json_str(part, "id"), note, err);
    json_free(part);
    return rc;
}

static int copy_messages(const char *session_id, const json *messages, struct error *err)
{
    struct map new_ids = {0};
    int rc = 0;

    JSON_EACH (message, messages) {
        json *info = json_get(message, "info");

        map_put(&new_ids, json_str(info, "id"), id_ascending("msg"));
        rename_reference(info, "id", &new_ids);
        rename_reference(info, "parentID", &new_ids);
        json_set_str(info, "sessionID", session_id);
        rc = rc < 0 ? rc : store_put_message(info, err);
        JSON_EACH (part, json_get(message, "parts")) {
            const json *note = json_get(json_get(message, "notes"), json_str(part, "id"));

            rc = rc < 0 ? rc : copy_part(info, part, note, &new_ids, err);
        }
    }
    map_release(&new_ids, free);
    return rc;
}

static int copy_values(const char *from, const char *to, struct error *err)
{
    json *values = store_get_values(from, err);
    int rc = values ? 0 : -1;

    JSON_EACH (value, values)
        if (rc == 0 && (str_is(json_key(value), "preamble") || str_is(json_key(value), "todos")))
            rc = store_put_value(to, json_key(value), value, err);
    json_free(values);
    return rc;
}

static char *fork_title(const char *title)
{
    const char *mark = strrchr(title, '(');
    char *end = NULL;
    long number = str_starts(mark, "(fork #") ? strtol(mark + strlen("(fork #"), &end, 10) : 0;

    if (number > 0 && number < INT32_MAX && str_is(end, ")"))
        return xasprintf("%.*s(fork #%ld)", (int)(mark - title), title, number + 1);
    return xasprintf("%s (fork #1)", title);
}

static json *make_copy(const struct instance *instance, json *original, const struct fork *fork,
                       struct error *err)
{
    char *title = fork_title(json_str_or(original, "title", ""));

    json_set_str(original, "title", title);
    json_set(original, "parentID", NULL);
    free(title);
    if (store_begin(err) < 0)
        return NULL;
    json *copy = session_create(instance, original, err);
    const char *id = json_str(copy, "id");
    bool failed = !copy || copy_messages(id, fork->messages, err) < 0 ||
                  copy_values(json_str(original, "id"), id, err) < 0 ||
                  (fork->until.reached && todos_rebuild(copy, err) < 0);

    if (store_end(failed ? -1 : 0, err) == 0)
        return copy;
    if (copy)
        output_forget(id);
    json_free(copy);
    return NULL;
}

json *session_fork(const struct instance *instance, const char *id, const char *message_id,
                   struct error *err)
{
    json *original = store_get_session(id, err), *copy = NULL;
    /* What was undone is not part of the conversation any more. */
    struct fork fork = {message_id ? (struct revert_point){message_id} : revert_point_of(original),
                        json_array()};

    if (original && store_each_message(id, NULL, collect, &fork, err) == 0) {
        if (message_id && !fork.until.reached)
            error_fill(err, ERROR_NOT_FOUND, "session %s has no message %s", id, message_id);
        else
            copy = make_copy(instance, original, &fork, err);
    }
    json_free(fork.messages);
    json_free(original);
    return copy;
}
