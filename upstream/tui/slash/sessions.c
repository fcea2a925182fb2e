/* Starting, finding, naming and leaving sessions, and looking in on subagents. */
#include "base/clock.h"
#include "base/codec.h"
#include "tui/dialog/field.h"
#include "tui/dialog/picker.h"
#include "tui/slash.h"
#include "tui/state/fetch.h"
#include "tui/state/prefs.h"
#include "tui/state/sync.h"
#include "tui/term/keymap.h"
#include "tui/view/widgets.h"

enum { CONFIRM_MS = 3000 };

#define LIST_SESSIONS "GET /session?roots=true&limit=2000"

/* Whether the user has just been warned about `subject`; if not, this is the warning. */
static bool confirms(const char *subject)
{
    static uint64_t warned;
    static int64_t warned_ms;
    uint64_t hash = hash_bytes(slice_of(subject));
    bool again = warned == hash && clock_steady_ms() - warned_ms < CONFIRM_MS;

    warned = again ? 0 : hash;
    warned_ms = clock_steady_ms();
    return again;
}

static void start_draft(void *owner, struct api_result *result)
{
    (void)owner;
    sync_show(NULL);
    slot_set(&app.metadata, json_copy(json_get(result->body, "metadata")));
    sync_load_controls();
}

static void new_session(const char *arguments)
{
    if (*arguments)
        REQUEST(&app.session, start_draft, json_build("{arguments:s}", arguments),
                "POST /ui/command/new");
    else
        sync_show(NULL);
}

/* The pinned ones among `sessions`, in the order in which they were pinned. */
static json *pinned_of(const json *sessions)
{
    json *pinned = json_array();

    JSON_EACH (id, json_get(prefs(), "pinned"))
        JSON_EACH (session, sessions)
            if (json_is(session, "id", json_str(id, NULL)) && !json_at(session, "time.archived"))
                json_append(pinned, json_copy(session));
    return pinned;
}

/* `slot` is its number among the pinned, or 0. */
static json *session_item(const json *session, int slot)
{
    const char *id = json_str(session, "id");
    struct brief when = brief_time(json_int(session, "time.updated", 0));
    bool waits = sync_ask_of(id), works = sync_is_busy(id);
    const char *state = waits ? "waiting for you" : works ? "working" : when.text;
    char *detail = slot ? xasprintf("★ %d · %s", slot, state) : xstrdup(state);
    json *item =
        json_build("{label:s, detail:s, tone:s, current:b, value:s}", brief_title(session), detail,
                   waits   ? "warning"
                   : works ? "good"
                           : NULL,
                   str_is(id, sync_id()), id);

    free(detail);
    return item;
}

static void reload_sessions(struct picker *picker);
static bool outdated; /* the list that is on its way */

static void fill_sessions(void *picker, struct api_result *result)
{
    json *items = json_array(), *pinned = pinned_of(result->body);
    int slot = 0;

    JSON_EACH (session, pinned)
        json_append(items, session_item(session, ++slot));
    JSON_EACH (session, result->body)
        if (!json_at(session, "time.archived") && !prefs_lists("pinned", json_str(session, "id")))
            json_append(items, session_item(session, 0));
    picker_fill(picker, items);
    json_free(pinned);
    if (outdated)
        reload_sessions(picker);
}

static int wanted_slot;

static void show_pinned(void *owner, struct api_result *result)
{
    json *pinned = pinned_of(result->body);
    const json *session = list_item(pinned, wanted_slot - 1);

    (void)owner;
    if (!session)
        app_notice(ROLE_INFO, "No session is pinned as %d; %s in /sessions pins one", wanted_slot,
                   keymap_hint("session_pin_toggle"));
    else if (!json_is(session, "id", sync_id()))
        sync_show(session);
    json_free(pinned);
}

#define SWITCHER(slot)                                                                             \
    static void switch_##slot(const char *arguments)                                               \
    {                                                                                              \
        (void)arguments;                                                                           \
        wanted_slot = slot;                                                                        \
        REQUEST(&wanted_slot, show_pinned, NULL, LIST_SESSIONS);                                   \
    }

SWITCHER(1)
SWITCHER(2)
SWITCHER(3)
SWITCHER(4)
SWITCHER(5)
SWITCHER(6)
SWITCHER(7)
SWITCHER(8)
SWITCHER(9)

static void reload_sessions(struct picker *picker)
{
    if (!(outdated = fetch_waits(picker)))
        REQUEST(picker, fill_sessions, NULL, LIST_SESSIONS);
}

/* Whether a row's title, state or place may have changed. */
static bool changes_sessions(const char *type)
{
    static const char *const types[] = {"session.created", "session.updated", "session.deleted",
                                        "session.status", NULL};

    return str_among(type, types) || str_starts(type, "permission.") ||
           str_starts(type, "question.");
}

static void follow_sessions(struct picker *picker, const char *type)
{
    if (changes_sessions(type))
        reload_sessions(picker);
}

static void session_picked(const json *item, const json *context)
{
    (void)context;
    if (!json_is(item, "value", sync_id()))
        sync_show_id(json_str(item, "value"));
}

static void set_title(const char *title, const json *id)
{
    REQUEST(NULL, NULL, json_build("{title:s}", title), "PATCH /session/%s", json_str(id, NULL));
}

static void list_sessions(const char *arguments);

static void set_title_in_list(const char *title, const json *id)
{
    set_title(title, id);
    list_sessions("");
}

static bool session_key(struct picker *picker, struct key key, const json *item)
{
    const char *id = json_str(item, "value");

    if (id && key_does(key, "session_rename")) {
        field_open("Rename the session", json_str(item, "label"), false, set_title_in_list,
                   json_string(id));
        layer_close(picker);
    } else if (id && key_does(key, "session_pin_toggle")) {
        prefs_toggle("pinned", id);
        reload_sessions(picker);
    } else if (!id || !key_does(key, "session_delete")) {
        return false;
    } else if (confirms(id)) {
        app_clear_notice();
        REQUEST(NULL, NULL, NULL, "DELETE /session/%s", id);
    } else {
        app_notice(ROLE_WARNING, "Press %s again to delete \"%s\" for good",
                   keymap_hint("session_delete"), json_str(item, "label"));
    }
    return true;
}

static void list_sessions(const char *arguments)
{
    reload_sessions(picker_open(&(struct picker_spec){
        "Sessions", NULL, session_picked, .key = session_key, .query = arguments,
        .event = follow_sessions,
        .hints = HINTS(keymap_hint("session_rename"), "rename", keymap_hint("session_pin_toggle"),
                       "pin", keymap_hint("session_delete"), "delete")}));
}

static void rename_session(const char *arguments)
{
    if (*arguments)
        set_title(arguments, json_get(app.session, "id"));
    else
        field_open("Rename the session", brief_title(app.session), false, set_title,
                   json_string(sync_id()));
}

static void interrupt(const char *arguments)
{
    (void)arguments;
    REQUEST(NULL, NULL, NULL, "POST /session/%s/abort", sync_id());
}

static void leave(const char *arguments)
{
    size_t elsewhere = json_count(app.statuses) - sync_is_busy(sync_id());

    (void)arguments;
    if (!app.url && elsewhere && !confirms("exit"))
        app_notice(ROLE_WARNING,
                   "Other sessions are at work and would be stopped; do that again to leave");
    else
        app_quit();
}

static void fill_children(void *picker, struct api_result *result)
{
    json *items = json_array();

    JSON_EACH (child, result->body) {
        const char *id = json_str(child, "id");

        json_append(items, json_build("{label:s, detail:s, tone:s, value:s}", brief_title(child),
                                      sync_is_busy(id) ? "working" : "done",
                                      sync_is_busy(id) ? "good" : NULL, id));
    }
    picker_fill(picker, items);
}

static void reload_children(struct picker *picker)
{
    REQUEST(picker, fill_children, NULL, "GET /session/%s/children", sync_id());
}

static void follow_children(struct picker *picker, const char *type)
{
    if (changes_sessions(type))
        reload_children(picker);
}

static bool child_key(struct picker *picker, struct key key, const json *item)
{
    (void)picker;
    if (!item || !key_does(key, "session_delete"))
        return false;
    REQUEST(NULL, NULL, NULL, "POST /session/%s/abort", json_str(item, "value"));
    return true;
}

static void list_children(const char *arguments)
{
    (void)arguments;
    reload_children(picker_open(&(struct picker_spec){
        "Subagents", NULL, session_picked, .key = child_key, .event = follow_children,
        .hints = HINTS("enter", "open", keymap_hint("session_delete"), "stop")}));
}

static void show_sibling(const json *siblings, int step)
{
    int count = (int)json_count(siblings), index = 0;

    while (index < count && !json_is(list_item(siblings, index), "id", sync_id()))
        index++;
    if (count > 1)
        sync_show(list_item(siblings, (index + step + count) % count));
}

static void show_next(void *owner, struct api_result *result)
{
    (void)owner;
    show_sibling(result->body, 1);
}

static void show_previous(void *owner, struct api_result *result)
{
    (void)owner;
    show_sibling(result->body, -1);
}

static void cycle(fetch_fn show)
{
    if (json_str(app.session, "parentID"))
        REQUEST(&app.session, show, NULL, "GET /session/%s/children",
                json_str(app.session, "parentID"));
}

static void next_child(const char *arguments)
{
    (void)arguments;
    cycle(show_next);
}

static void previous_child(const char *arguments)
{
    (void)arguments;
    cycle(show_previous);
}

static void show_parent(const char *arguments)
{
    (void)arguments;
    if (json_str(app.session, "parentID"))
        sync_show_id(json_str(app.session, "parentID"));
}

const struct slash slash_sessions[] = {
    {"new", "session_new", new_session},
    {"sessions", "session_list", list_sessions},
    {"rename", "session_rename", rename_session, true},
    {"subagents", "session_child_first", list_children, true, "Open or stop a subagent"},
    {"exit", "app_exit", leave},
    {NULL, "session_interrupt", interrupt, true},
    {NULL, "session_parent", show_parent, true},
    {NULL, "session_child_cycle", next_child, true},
    {NULL, "session_child_cycle_reverse", previous_child, true},
    {NULL, "session_quick_switch_1", switch_1},
    {NULL, "session_quick_switch_2", switch_2},
    {NULL, "session_quick_switch_3", switch_3},
    {NULL, "session_quick_switch_4", switch_4},
    {NULL, "session_quick_switch_5", switch_5},
    {NULL, "session_quick_switch_6", switch_6},
    {NULL, "session_quick_switch_7", switch_7},
    {NULL, "session_quick_switch_8", switch_8},
    {NULL, "session_quick_switch_9", switch_9},
    {0},
};
