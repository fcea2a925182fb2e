#include "session/sessions.h"

#include <time.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/id.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "session/bus.h"
#include "store/store.h"
#include "tool/output.h"
#include "tool/terminals.h"

static const char untitled[] = "New session - ", untitled_child[] = "Child session - ";

void session_publish(const json *session, const char *type, json *properties)
{
    /* Listeners go by these two alone, so the session's project need not be open. */
    struct project place = {.directory = (char *)json_str(session, "directory"),
                            .id = (char *)json_str(session, "projectID")};

    properties = properties ? properties : json_object();
    json_set_str(properties, "sessionID", json_str(session, "id"));
    bus_publish(&place, type, properties);
}

void session_notice(const json *session, const char *level, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *message = xvasprintf(format, args);
    va_end(args);
    log_line(LOG_INFO, "%s: %s", json_str(session, "id"), message);
    session_publish(session, "session.notice", json_build("{level:s, message:s}", level, message));
    free(message);
}

static char *first_title(bool is_child, int64_t now_ms)
{
    time_t seconds = now_ms / 1000;
    struct tm fields;
    char stamp[32];

    strftime(stamp, sizeof(stamp), "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &fields));
    return xasprintf("%s%s.%03dZ", is_child ? untitled_child : untitled, stamp,
                     (int)(now_ms % 1000));
}

bool session_is_untitled(const json *info)
{
    const char *title = json_str(info, "title");

    return (str_starts(title, untitled) || str_starts(title, untitled_child)) &&
           str_ends(title, "Z");
}

static char *slug_for(const char *id)
{
    static const char *const first[] = {"amber", "brisk", "calm",  "deep",  "early", "fair",
                                        "green", "high",  "keen",  "light", "mild",  "north",
                                        "plain", "quiet", "round", "warm"};
    static const char *const second[] = {"aspen", "brook", "cliff", "dune", "elm",   "field",
                                         "grove", "heath", "inlet", "lake", "marsh", "oak",
                                         "peak",  "reef",  "shore", "vale"};
    uint64_t hash = hash_bytes(slice_of(id));

    return xasprintf("%s-%s", first[hash % 16], second[hash / 16 % 16]);
}

json *session_create(const struct instance *instance, const json *fields, struct error *err)
{
    static const char *const given[] = {"parentID", "agent", "model", "metadata", "permission"};
    const struct project *project = instance->project;
    int64_t now = clock_now_ms();
    char *id = id_descending("ses"), *slug = slug_for(id);
    char *title = first_title(json_get(fields, "parentID") != NULL, now);
    json *info = json_build(
        "{id:s, slug:s, projectID:s, directory:s, path:s, title:s, version:s, time:{created:I, "
        "updated:I},"
        "cost:0, tokens:{input:0, output:0, reasoning:0, cache:{read:0, write:0}}}",
        id, slug, project->id, project->directory, path_within(project->root, project->directory),
        json_str_or(fields, "title", title), identity()->version, now, now);

    for (size_t i = 0; i < ARRAY_LEN(given); i++)
        json_add(info, given[i], json_copy(json_get(fields, given[i])));
    free(title);
    free(slug);
    free(id);
    if (store_put_session(info, err) < 0) {
        json_free(info);
        return NULL;
    }
    session_publish(info, "session.created", json_build("{info:r}", info));
    session_publish(info, "session.updated", json_build("{info:r}", info));
    return info;
}

static json *change_at(int64_t now, const char *id, void (*change)(json *info, const void *arg),
                       const void *arg, struct error *err)
{
    if (store_begin(err) < 0)
        return NULL;
    json *info = store_get_session(id, err);

    if (info) {
        /* Strictly later, so that the time also tells whether a copy in memory is stale. */
        int64_t later = json_int(info, "time.updated", 0) + 1;

        change(info, arg);
        json_set_num(json_ensure(info, "time"), "updated", (double)MAX_OF(now, later));
    }
    if (store_end(info ? store_put_session(info, err) : -1, err) < 0) {
        json_free(info);
        return NULL;
    }
    session_publish(info, "session.updated", json_build("{info:r}", info));
    return info;
}

json *session_change(const char *id, void (*change)(json *info, const void *arg), const void *arg,
                     struct error *err)
{
    return change_at(clock_now_ms(), id, change, arg, err);
}

static void set_fields(json *info, const void *fields)
{
    json_update(info, fields);
}

int session_set(const char *id, json *fields, struct error *err)
{
    json *info = session_change(id, set_fields, fields, err);
    int rc = info ? 0 : -1;

    json_free(info);
    json_free(fields);
    return rc;
}

void session_set_quietly(const char *id, json *fields)
{
    json_free(change_at(0, id, set_fields, fields, NULL));
    json_free(fields);
}

json *session_children(const char *id, struct error *err)
{
    struct buf text = {0};
    int rc = store_list_sessions(&text, &(struct session_query){.parent_id = id}, err);
    json *children = rc < 0 ? NULL : json_parse(buf_slice(&text), err);

    buf_release(&text);
    return children;
}

int session_delete(const char *id, struct error *err)
{
    json *info = store_get_session(id, err), *children = info ? session_children(id, err) : NULL;
    int rc = children ? 0 : -1;

    JSON_EACH (child, children)
        rc = rc < 0 ? rc : session_delete(json_str(child, "id"), err);
    if (rc == 0 && (rc = store_delete_session(id, err)) == 0) {
        output_forget(id);
        terminals_close_session(id);
        session_publish(info, "session.deleted", json_build("{info:r}", info));
    }
    json_free(children);
    json_free(info);
    return rc;
}

int session_put_message(const json *session, const json *info, struct error *err)
{
    if (store_put_message(info, err) < 0)
        return -1;
    session_publish(session, "message.updated", json_build("{info:r}", info));
    return 0;
}

int session_put_part(const json *session, const json *part, struct error *err)
{
    if (store_put_part(part, err) < 0)
        return -1;
    session_publish(session, "message.part.updated",
                    json_build("{part:r, time:I}", part, clock_now_ms()));
    return 0;
}

int session_remove_message(const json *session, const char *id, struct error *err)
{
    if (store_delete_message(json_str(session, "id"), id, err) < 0)
        return -1;
    session_publish(session, "message.removed", json_build("{messageID:s}", id));
    return 0;
}

int session_remove_part(const json *session, const char *message_id, const char *id,
                        struct error *err)
{
    if (store_delete_part(json_str(session, "id"), id, err) < 0)
        return -1;
    session_publish(session, "message.part.removed",
                    json_build("{messageID:s, partID:s}", message_id, id));
    return 0;
}

json *session_new_part(const json *message, json *fields)
{
    char *id = id_ascending("prt");
    json *part = json_build("{id:s, sessionID:s, messageID:s}", json_str_or(fields, "id", id),
                            json_str(message, "sessionID"), json_str(message, "id"));

    for (json *member; (member = json_detach(fields, json_first(fields)));) {
        if (json_kind(member) == JSON_NULL || json_get(part, json_key(member)))
            json_free(member);
        else
            json_add(part, json_key(member), member);
    }
    json_free(fields);
    free(id);
    return part;
}

/* Passes on what a getter found, or `otherwise` if it found nothing. Takes all but `err`. */
static json *found_or(json *found, struct error *why_not, json *otherwise, struct error *err)
{
    bool missing = !found && why_not->kind == ERROR_NOT_FOUND;

    if (!found && !missing)
        error_fill(err, why_not->kind, "%s", why_not->message);
    error_release(why_not);
    if (missing)
        return otherwise;
    json_free(otherwise);
    return found;
}

json *session_value(const char *id, const char *name, json *otherwise, struct error *err)
{
    struct error why_not = {0};

    return found_or(store_get_value(id, name, &why_not), &why_not, otherwise, err);
}

int session_note(const char *session_id, const char *part_id, json *fields, struct error *err)
{
    struct error why_not = {0};
    json *note =
        found_or(store_get_note(session_id, part_id, &why_not), &why_not, json_object(), err);
    int rc = -1;

    if (note) {
        json_update(note, fields);
        rc = store_put_note(session_id, part_id, note, err);
    }
    json_free(note);
    json_free(fields);
    return rc;
}
