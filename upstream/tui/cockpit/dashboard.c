#include "tui/cockpit/dashboard.h"

#include "base/browser.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/loop.h"
#include "base/path.h"
#include "tui/cockpit/board.h"
#include "tui/dialog/field.h"
#include "tui/dialog/sheet.h"
#include "tui/state/fetch.h"
#include "tui/term/keymap.h"
#include "tui/term/terminal.h"
#include "tui/view/widgets.h"

enum { AGES_MS = 30000, PAGE_ITEMS = 10 };

static struct timer *ages;
static char state_reader; /* owns the requests for the state, apart from all others */

static void age(void *arg)
{
    (void)arg;
    app_paint();
    if (board.items.len > json_count(json_get(board.state, "projects")))
        timer_start(ages, AGES_MS);
}

static void take_state(json *state)
{
    board_set(state);
    alerts_update();
    age(NULL);
}

static void state_arrived(void *owner, struct api_result *result)
{
    (void)owner;
    str_set(&app.outage, result->error);
    if (!result->error)
        take_state(fetch_take(result));
}

static void on_event(void *arg, const json *event)
{
    (void)arg;
    if (json_is(event, "type", "server.connected")) {
        REQUEST_OR_FAIL(&state_reader, state_arrived, NULL, "GET /cockpit");
    } else if (json_is(event, "type", "server.disconnected")) {
        str_set(&app.outage, json_str(event, "properties.message"));
        app_paint();
    } else if (json_is(event, "type", "cockpit.updated")) {
        fetch_drop(&state_reader); /* an answer on its way may be older */
        str_set(&app.outage, NULL);
        take_state(json_copy(json_get(event, "properties")));
    }
}

static void session_arrived(void *owner, struct api_result *result)
{
    (void)owner;
    attach_session(json_str(result->body, "id"),
                   path_name(json_str_or(result->body, "directory", "")));
}

static void enter(const struct item *item, const json *project)
{
    if (item->kind == ITEM_PROJECT)
        REQUEST(&board, session_arrived, json_object(), "POST /cockpit/project/%s/session",
                json_str(project, "id"));
    else if (json_str(item->data, "sessionID"))
        attach_session(json_str(item->data, "sessionID"), board_place_of(item));
    else
        app_notice(ROLE_INFO, "This slot has no session yet");
}

static void start_clarifier(const char *text, const json *project)
{
    REQUEST(&board, session_arrived, json_build("{text:s}", text),
            "POST /cockpit/project/%s/clarify", json_str(project, "id"));
}

static void clarify(const struct item *item, const json *project)
{
    (void)item;
    field_open("What do you want done?", NULL, false, start_clarifier, json_copy(project));
}

static void review(const struct item *item, const json *project)
{
    (void)item;
    REQUEST(&board, session_arrived, json_object(), "POST /cockpit/project/%s/review",
            json_str(project, "id"));
}

static void toggle_loop(const struct item *item, const json *project)
{
    (void)item;
    REQUEST(&board, NULL, json_build("{running:b}", !json_bool(project, "running", false)),
            "POST /cockpit/project/%s/loop", json_str(project, "id"));
}

static void show_issues(const struct item *item, const json *project)
{
    (void)item;
    issues_open(project);
}

static void show_draft(const struct item *item, const json *project)
{
    (void)project;
    VEC_EACH (other, board.items)
        if (!item_draft(item) && item_draft(other))
            item = other;
    if (item_draft(item))
        draft_open(item);
    else
        app_notice(ROLE_INFO, "No issue is drafted; c starts a clarifier");
}

static void open_folder(const struct item *item, const json *project)
{
    const char *path = json_str_or(item->data, "worktree",
                                   json_str_or(item->data, "directory", json_str(project, "path")));

    if (env_get("SSH_CONNECTION") || !path || browser_open(path, NULL) < 0)
        app_notice(ROLE_INFO, "The folder is %s", path ? path : "unknown");
}

static void open_tracker(const struct item *item, const json *project)
{
    link_open(json_str_or(item->data, "pull.url",
                          json_str_or(item->data, "url", json_str(project, "url"))));
}

static void retry(const struct item *item, const json *project)
{
    (void)project;
    if (item->kind == ITEM_SLOT)
        REQUEST(&board, NULL, json_object(), "POST /cockpit/slot/%s/retry", item_id(item));
}

static void draw_question(struct lines *out, const json *data, int width)
{
    put_text(out, STYLE(ROLE_TEXT, ATTR_BOLD), json_str(data, "name"), width, 0);
    put_text(out, STYLE(ROLE_TEXT), json_str(data, "text"), width, 0);
}

static void delete_if_sure(int button, const json *data)
{
    if (button == 1)
        REQUEST(&board, NULL, NULL, "DELETE /cockpit/%s/%s", json_str(data, "kind"),
                json_str(data, "id"));
}

static void ask_deletion(const char *title, const char *text, const char *kind, const json *what)
{
    static const char *const buttons[] = {"No", "Yes", NULL};
    json *data = json_build("{kind:s, id:s, name:s, text:s}", kind, json_str(what, "id"),
                            json_str_or(what, "name", json_str(what, "title")), text);

    sheet_open(&(struct sheet_spec){title, draw_question, data, .buttons = buttons,
                                    .choose = delete_if_sure});
}

static void dismiss(const struct item *item, const json *project)
{
    (void)project;
    if (item->kind == ITEM_SLOT && !item_has_ended(item))
        ask_deletion("Give this issue up?",
                     "Its agents stop. A worktree with unpushed work is kept.", "slot", item->data);
    else if (item->kind != ITEM_PROJECT)
        REQUEST(&board, NULL, NULL, "DELETE /cockpit/%s/%s",
                item->kind == ITEM_SLOT ? "slot" : "agent", item_id(item));
}

static void remove_project(const struct item *item, const json *project)
{
    (void)item;
    ask_deletion("Remove this project?", "It leaves your config. Its files stay as they are.",
                 "project", project);
}

static const struct action {
    uint32_t key;
    void (*run)(const struct item *item, const json *project);
    bool needs_project;
} actions[] = {
    {KEY_ENTER, enter},       {'c', clarify, true},
    {'r', review, true},      {'l', toggle_loop, true},
    {'s', show_issues, true}, {'u', remove_project, true},
    {'d', show_draft},        {'o', open_folder},
    {'p', open_tracker},      {'t', retry},
    {'x', dismiss},
};

static void add_project(const char *text, const json *context)
{
    char *cwd = path_cwd(NULL), *path = path_resolve(cwd ? cwd : "/", text);

    (void)context;
    REQUEST(&board, NULL, json_build("{path:s}", path), "POST /cockpit/project");
    free(path);
    free(cwd);
}

static void ask_project(void)
{
    char *cwd = path_cwd(NULL);

    field_open("The project's folder", cwd, false, add_project, NULL);
    free(cwd);
}

static void config_edited(void *arg, int status)
{
    (void)arg;
    if (status)
        app_notice(ROLE_ERROR, "The editor ended with status %d", status);
    REQUEST_OR_FAIL(&state_reader, state_arrived, NULL, "GET /cockpit");
}

static void edit_config(void)
{
    const char *folder = json_str_or(app.paths, "config", ".");
    char *with_comments = path_join(folder, "opencode.jsonc"),
         *plain = path_join(folder, "opencode.json");

    folder_make(folder, 0700, NULL);
    terminal_run("${VISUAL:-${EDITOR:-vi}}", file_exists(with_comments) ? with_comments : plain,
                 config_edited, NULL);
    free(with_comments);
    free(plain);
}

static void next_section(const struct item *from)
{
    while (board.selected < (int)board.items.len && board_selected()->kind == from->kind)
        board.selected++;
    board.selected %= (int)board.items.len;
}

static void act(const struct action *action, const struct item *item)
{
    const json *project = board_project_of(item);

    if (action->needs_project && !project)
        app_notice(ROLE_INFO, "This agent works in none of the projects");
    else
        action->run(item, project);
}

static void on_key(struct key key)
{
    const struct item *item = board_selected();

    if (key_plain(key, 'q') || key_does(key, "app_exit"))
        app_quit();
    else if (key_plain(key, '?'))
        sheet_open(&(struct sheet_spec){"Keys", view_help, .hints = HINTS("↑↓", "scroll")});
    else if (key_plain(key, 'a'))
        ask_project();
    else if (key_plain(key, 'e'))
        edit_config();
    else if (item && key_plain(key, KEY_TAB))
        next_section(item);
    for (size_t i = 0; item && i < ARRAY_LEN(actions); i++)
        if (key_plain(key, actions[i].key))
            act(&actions[i], item);
}

static bool on_input(void *self, const struct input *input)
{
    (void)self;
    if (input->kind == INPUT_KEY)
        app_clear_notice();
    if (list_move(input, &board.selected, (int)board.items.len, PAGE_ITEMS))
        return true;
    if (input->kind == INPUT_KEY)
        on_key(input->key);
    else if (input->kind == INPUT_MOUSE && input->mouse == MOUSE_PRESS &&
             view_item_at(input->row) >= 0)
        board.selected = view_item_at(input->row);
    return true;
}

static void draw(void *self, struct canvas *canvas)
{
    (void)self;
    view_draw(canvas);
}

static void on_free(void *self)
{
    (void)self;
    timer_free(ages);
    alerts_release();
    view_release();
    board_release();
}

static void open_dashboard(void)
{
    static const struct layer_kind kind = {PLACE_SCREEN, draw, on_input, on_free};

    ages = timer_new(age, NULL);
    terminal_set_title("Cockpit");
    layer_open(&kind, &board);
    api_subscribe(app.client, on_event, NULL);
}

int dashboard_run(const json *flags, const char *url, struct error *err)
{
    return app_run_alone(flags, url, open_dashboard, err);
}
