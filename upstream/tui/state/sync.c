#include "tui/state/sync.h"

#include "base/clock.h"
#include "base/identity.h"
#include "base/path.h"
#include "tui/compose/composer.h"
#include "tui/dialog/layer.h"
#include "tui/dialog/setup.h"
#include "tui/remote.h"
#include "tui/state/chat.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/term/terminal.h"
#include "tui/view/call.h"
#include "tui/view/frame.h"

enum { MAX_NESTING = 32, LONG_TURN_MS = 10000, FRESH_MS = 1000 };

const char *sync_id(void)
{
    return json_str(app.session, "id");
}

const char *sync_folder(void)
{
    const char *own = json_str_or(app.paths, "directory", "");
    const char *chosen = json_str(app.session ? json_get(app.session, "metadata") : app.metadata,
                                  "workspace.directory");

    return chosen && *own && path_within(own, chosen) ? chosen : own;
}

static char *repository; /* the one whose branch, commands and trust were loaded */

static void load_commands(void)
{
    if (repository)
        FETCH(&app.commands, NULL, "GET /ui/commands?workspace=true&directory=%s", repository);
    else
        FETCH(&app.commands, NULL, "GET /ui/commands");
}

static void follow_repository(void)
{
    const char *now =
        json_is(app.paths, "directory", sync_folder()) || !app.paths ? NULL : sync_folder();

    if (str_is(now, repository))
        return;
    str_set(&repository, now);
    load_commands();
    sync_load_changes();
    if (now)
        setup_check_trust();
}

bool sync_is_busy(const char *id)
{
    return id && json_get(app.statuses, id);
}

bool sync_descends(const char *id, const char *ancestor)
{
    for (int i = 0; id && i < MAX_NESTING; i++) {
        if (str_is(id, ancestor))
            return true;
        id = json_str(json_get(app.sessions, id), "parentID");
    }
    return false;
}

const json *sync_ask_of(const char *id)
{
    JSON_EACH (ask, app.asks)
        if (sync_descends(json_str(ask, "sessionID"), id))
            return ask;
    return NULL;
}

json *sync_scope(void)
{
    return json_build("{sessionID:s, metadata:c, model:s, agent:s}", sync_id(),
                      app.session ? NULL : app.metadata, choice_model(), choice_agent());
}

void sync_load_controls(void)
{
    FETCH(&app.controls, sync_scope(), "POST /ui/controls");
    follow_repository();
}

static int64_t changes_loaded_ms;
static bool tool_ran; /* in any session, since all were last idle */

void sync_load_changes(void)
{
    changes_loaded_ms = clock_steady_ms();

    FETCH(&app.vcs, NULL, "GET /vcs?directory=%s", sync_folder());
    /* It walks the work tree, so only while it is on show. */
    if (frame_has_sidebar())
        FETCH(&app.changes, NULL, "GET /vcs/status?directory=%s", sync_folder());
}

static void update_title(void)
{
    const char *title = json_str(app.session, "title");

    terminal_set_title(title && !str_starts(title, "New session - ") ? title : identity()->name);
}

void sync_learn(const json *session)
{
    const char *id = json_str(session, "id");

    if (!id)
        return;
    if (str_is(id, sync_id())) {
        bool changed =
            !json_equal(json_get(session, "metadata"), json_get(app.session, "metadata"));

        if (json_str(session, "agent") &&
            !json_is(app.session, "agent", json_str(session, "agent")))
            choice_follow_agent(json_str(session, "agent"));
        slot_set(&app.session, json_copy(session));
        update_title();
        if (changed)
            sync_load_controls();
    }
    json_set(app.sessions, id, json_copy(session));
}

static void need_session(const char *id);

static void have_session(void *owner, struct api_result *result)
{
    (void)owner;
    if (result->error)
        return;
    sync_learn(result->body);
    need_session(json_str(result->body, "parentID"));
}

static void need_session(const char *id)
{
    if (id && !json_get(app.sessions, id))
        REQUEST_OR_FAIL(&app.sessions, have_session, NULL, "GET /session/%s", id);
}

static void load_session(void)
{
    fetch_drop(&app.todos);
    fetch_drop(&app.queue);
    chat_open();
    sync_load_controls();
    if (!app.session)
        return;
    FETCH(&app.todos, NULL, "GET /session/%s/todo", sync_id());
    FETCH(&app.queue, NULL, "GET /session/%s/queue", sync_id());
    need_session(json_str(app.session, "parentID"));
    sync_load_changes();
}

void sync_show(const json *session)
{
    fetch_drop(&app.session);
    slot_set(&app.session, json_copy(session));
    slot_set(&app.metadata, NULL);
    slot_set(&app.todos, NULL);
    slot_set(&app.queue, NULL);
    if (app.session) {
        json_set(app.sessions, sync_id(), json_copy(app.session));
        choice_follow(app.session);
    }
    composer_stop_rewinding();
    frame_start_session();
    update_title();
    load_session();
    app_paint_now();
}

static void show_result(void *owner, struct api_result *result)
{
    (void)owner;
    sync_show(result->body);
}

void sync_show_id(const char *id)
{
    REQUEST(&app.session, show_result, NULL, "GET /session/%s", id);
}

void sync_adopt(const json *session)
{
    slot_set(&app.session, json_copy(session));
    slot_set(&app.metadata, NULL);
    sync_learn(session);
    sync_load_changes();
}

void sync_forget_ask(const char *id)
{
    JSON_EACH (ask, app.asks) {
        if (json_is(ask, "id", id)) {
            json_free(json_detach(app.asks, ask));
            return;
        }
    }
}

static void add_ask(const json *ask)
{
    const char *id = json_str(ask, "id");
    bool is_question = json_get(ask, "questions");

    if (!is_question && json_get(app.flags, "auto")) {
        REQUEST(NULL, NULL, json_build("{reply:'once'}"), "POST /permission/%s/reply", id);
        return;
    }
    sync_forget_ask(id);
    json_append(app.asks, json_copy(ask));
    need_session(json_str(ask, "sessionID"));
    terminal_notify(is_question ? "The agent has a question" : "The agent needs permission");
}

static void have_asks(void *owner, struct api_result *result)
{
    (void)owner;
    JSON_EACH (ask, result->error ? NULL : result->body)
        add_ask(ask);
}

static void set_status(const char *id, const json *status)
{
    int64_t since = json_int(json_get(app.statuses, id), "since", clock_now_ms());
    json *kept = json_is(status, "type", "idle") ? NULL : json_copy(status);
    bool ended = !kept && sync_is_busy(id);

    /* The user's own edits show when a turn begins, so its end need only look for a tool's. */
    if (kept && !sync_is_busy(id) && str_is(id, sync_id()) &&
        clock_steady_ms() - changes_loaded_ms > FRESH_MS)
        sync_load_changes();
    if (kept)
        json_set_num(kept, "since", (double)since);

    json_set(app.statuses, id, kept);
    need_session(id);
    if (!ended)
        return;
    json_set(app.activities, id, NULL);
    if (json_get(json_get(app.sessions, id), "parentID"))
        return;
    if (tool_ran)
        sync_load_changes();
    tool_ran = tool_ran && json_first(app.statuses);
    sync_load_controls();
    if (!terminal_focused() || clock_now_ms() - since > LONG_TURN_MS)
        terminal_notify("The agent has finished");
}

static void have_statuses(void *owner, struct api_result *result)
{
    (void)owner;
    if (result->error)
        return;
    JSON_EACH (status, result->body)
        set_status(json_key(status), status);
}

void sync_load_asks(void)
{
    REQUEST_OR_FAIL(&app.asks, have_asks, NULL, "GET /permission");
    REQUEST_OR_FAIL(&app.asks, have_asks, NULL, "GET /question");
}

static void load_activity(void)
{
    slot_set(&app.asks, json_array());
    slot_set(&app.statuses, json_object());
    REQUEST_OR_FAIL(&app.statuses, have_statuses, NULL, "GET /session/status");
    sync_load_asks();
}

static void have_warnings(void *owner, struct api_result *result)
{
    const char *first = NULL;
    size_t count = 0;

    (void)owner;
    JSON_EACH (warning, result->error ? NULL : result->body)
        if (strv_add_once(&app.warnings, json_str_or(warning, NULL, "")) && !count++)
            first = json_str(warning, NULL);
    if (count)
        app_notice(ROLE_WARNING, "%s%s", first, count > 1 ? " (more under /status)" : "");
}

static void have_providers(void *slot, struct api_result *result)
{
    fetch_store(slot, result);
    if (result->error)
        app_notice(ROLE_ERROR, "%s", result->error);
    else if (!choice_settle())
        setup_welcome();
    sync_load_controls();
}

static void load_extras(void)
{
    load_commands();
    REQUEST_OR_FAIL(&app.warnings, have_warnings, NULL, "GET /config/warnings");
    fetch_drop(&app.providers);
    REQUEST_OR_FAIL(&app.providers, have_providers, NULL, "GET /config/providers");
    sync_load_changes();
}

void sync_reload_project(void)
{
    FETCH(&app.config, NULL, "GET /config");
    FETCH(&app.agents, NULL, "GET /agent");
    load_extras();
}

static void on_connected(void)
{
    if (!app.outage)
        return;
    str_set(&app.outage, NULL);
    sync_reload_project();
    load_activity();
    if (app.session)
        REQUEST_OR_FAIL(&app.sessions, have_session, NULL, "GET /session/%s", sync_id());
    load_session();
}

/* One that ended a step comes again with its message, and is shown there. */
static void on_error(const json *error)
{
    const struct card *last = chat.cards.len ? chat.cards.at[chat.cards.len - 1] : NULL;
    bool of_step = last && last->kind == CARD_ENDING &&
                   (!json_at(last->data, "time.completed") ||
                    json_equal(json_get(last->data, "error"), error));

    if (!of_step && !json_is(error, "name", "MessageAbortedError"))
        chat_note("error", json_str_or(error, "data.message", "The turn failed"));
}

static bool has_edited(const json *part)
{
    return json_is(part, "state.status", "completed") &&
           (json_is(part, "tool", "edit") || json_is(part, "tool", "write") ||
            json_is(part, "tool", "apply_patch"));
}

static void on_own_event(const char *type, const json *properties)
{
    if (has_edited(json_get(properties, "part")) && frame_has_sidebar())
        sync_load_changes();
    if (str_is(type, "todo.updated"))
        slot_set(&app.todos, json_copy(json_get(properties, "todos")));
    else if (str_is(type, "session.queue"))
        slot_set(&app.queue, json_copy(json_get(properties, "queue")));
    else if (str_is(type, "session.error"))
        on_error(json_get(properties, "error"));
    else
        chat_event(type, properties);
}

static void on_other_part(const char *session_id, const json *part)
{
    if (!json_is(part, "type", "tool") || !sync_descends(session_id, sync_id()))
        return;
    char *label = call_label(part);

    json_set_str(app.activities, session_id, label);
    free(label);
}

static void on_deleted(const char *id)
{
    if (!id)
        return;
    json_set(app.sessions, id, NULL);
    if (str_is(id, sync_id()))
        sync_show(NULL);
}

static void paint_after(const char *type)
{
    static int64_t streaming_since_ms;

    if (str_is(type, "message.part.delta")) {
        streaming_since_ms = streaming_since_ms ? streaming_since_ms : clock_steady_ms();
        app_paint_streamed(streaming_since_ms);
        return;
    }
    if (str_starts(type, "message."))
        streaming_since_ms = 0;
    app_paint();
}

static void on_event(void *arg, const json *event)
{
    const char *type = json_str_or(event, "type", "");
    const json *properties = json_get(event, "properties");
    const char *id = json_str(properties, "sessionID");

    (void)arg;
    tool_ran = tool_ran || json_is(properties, "part.type", "tool");
    if (str_starts(type, "message.") && !str_is(id, sync_id())) {
        on_other_part(id, json_get(properties, "part"));
        if (!sync_descends(id, sync_id()))
            return;
    } else if (str_is(type, "server.heartbeat")) {
        return;
    } else if (str_is(type, "session.status") && id) {
        set_status(id, json_get(properties, "status"));
    } else if (str_is(type, "session.created") || str_is(type, "session.updated")) {
        sync_learn(json_get(properties, "info"));
    } else if (str_is(type, "session.deleted")) {
        on_deleted(json_str(properties, "info.id"));
    } else if (str_ends(type, ".asked")) {
        add_ask(properties);
    } else if (json_get(properties, "requestID")) {
        sync_forget_ask(json_str(properties, "requestID"));
    } else if (str_starts(type, "tui.")) {
        remote_obey(type, properties);
    } else if (str_is(type, "server.connected")) {
        on_connected();
    } else if (str_is(type, "server.disconnected")) {
        str_set(&app.outage, json_str_or(properties, "message", "the server is gone"));
    } else if (str_ends(type, ".disposed")) {
        sync_reload_project();
    } else if (str_is(type, "mcp.tools.changed")) {
        load_commands();
    } else if (str_is(type, "vcs.branch.updated")) {
        sync_load_changes();
    } else if (id && str_is(id, sync_id())) {
        on_own_event(type, properties);
    }
    layer_pass_event(type, properties);
    paint_after(type);
}

void sync_start(void)
{
    slot_set(&app.sessions, json_object());
    slot_set(&app.activities, json_object());
    api_subscribe(app.client, on_event, NULL);
    load_activity();
    load_extras();
    setup_check_trust();
}

void sync_release(void)
{
    json **slots[] = {&app.paths,      &app.config, &app.agents,  &app.commands,
                      &app.providers,  &app.vcs,    &app.changes, &app.sessions,
                      &app.statuses,   &app.asks,   &app.session, &app.metadata,
                      &app.activities, &app.todos,  &app.queue,   &app.controls};

    for (size_t i = 0; i < ARRAY_LEN(slots); i++)
        slot_set(slots[i], NULL);
    strv_release(&app.warnings);
    str_set(&app.outage, NULL);
    str_set(&repository, NULL);
    chat_release();
}
