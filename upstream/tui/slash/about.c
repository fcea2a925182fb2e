/* Commands that only tell: help, status, changes and to-dos. */
#include "base/identity.h"
#include "tui/compose/composer.h"
#include "tui/dialog/panel.h"
#include "tui/dialog/picker.h"
#include "tui/dialog/setup.h"
#include "tui/dialog/sheet.h"
#include "tui/slash.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/term/keymap.h"
#include "tui/text/diff.h"
#include "tui/view/widgets.h"

static const char *const keys[][2] = {
    {"input_submit", "Send; while the agent works, queue"},
    {"input_newline", "New line"},
    {"session_interrupt", "Stop the turn; twice when idle, edit your last message"},
    {"history_previous", "Take back a queued message, or recall an earlier one"},
    {"agent_cycle", "Next agent"},
    {"variant_cycle", "Next level of effort"},
    {"input_paste", "Paste an image or text from the clipboard"},
    {"messages_page_up", "Scroll back"},
    {"messages_select", "Select an action, to open it with Enter"},
    {"command_list", "Every command"},
    {"input_clear", "Stop the turn, then clear the draft, then leave"},
};

static json *add_section(json *panel, const char *title)
{
    json *section = json_build("{title:s, rows:[]}", title);

    json_append(json_get(panel, "sections"), section);
    return json_get(section, "rows");
}

static void add_row(json *rows, const char *label, const char *value)
{
    if (!str_blank(label) && value)
        json_append(rows, json_build("{label:s, value:s}", label, value));
}

static void help(const char *arguments)
{
    json *panel = json_build("{sections:[]}"), *commands = slash_commands(),
         *rows = add_section(panel, "Keys");

    (void)arguments;
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        add_row(rows, keymap_hint(keys[i][0]), keys[i][1]);
    rows = add_section(panel, "In a message");
    add_row(rows, "@path:12-18", "Attach a file, some of its lines, or a folder");
    add_row(rows, "!command", "Run it yourself; the model sees it with your next message");
    add_row(rows, "#note", "Add it to the instructions");
    rows = add_section(panel, "Commands");
    JSON_EACH (command, commands) {
        const char *key = json_str_or(command, "key", "");
        char *label =
            xasprintf("/%s %s", json_str(command, "name"), json_str_or(command, "usage", ""));
        char *value =
            xasprintf("%s%s%s", json_str_or(command, "description", ""), *key ? " · " : "", key);

        add_row(rows, label, value);
        free(value);
        free(label);
    }
    sheet_open(&(struct sheet_spec){"Help", panel_draw, panel, .fills_screen = true});
    json_free(commands);
}

static void command_picked(const json *item, const json *context)
{
    (void)context;
    if (json_bool(item, "needsArguments", false)) {
        char *text = xasprintf("%s ", json_str(item, "label"));

        editor_replace(composer_editor(), 0, 0, slice_of(text));
        free(text);
    } else {
        slash_run(json_str(item, "label") + 1, "");
    }
}

static void palette(const char *arguments)
{
    json *commands = slash_commands(), *items = json_array();

    (void)arguments;
    JSON_EACH (command, commands) {
        const char *key = json_str_or(command, "key", ""),
                   *description = json_str_or(command, "description", "");
        char *label = xasprintf("/%s", json_str(command, "name"));
        char *detail = xasprintf("%s%s%s", description, *key ? " · " : "", key);

        json_append(items,
                    json_build("{label:s, detail:s, keywords:s, needsArguments:b}", label, detail,
                               description,
                               json_is(command, "kind", "prompt") && json_get(command, "usage")));
        free(detail);
        free(label);
    }
    picker_open(&(struct picker_spec){"Commands", items, command_picked});
    json_free(commands);
}

static void add_overview(json *panel)
{
    json *rows = add_section(panel, NULL);

    add_row(rows, "Version", identity()->version);
    add_row(rows, "Server", app.url);
    add_row(rows, "Folder", json_str(app.paths, "directory"));
    add_row(rows, "Branch", json_str(app.vcs, "branch"));
    add_row(rows, "Session", sync_id());
    add_row(rows, "Agent", choice_agent());
    add_row(rows, "Model", choice_model());
    add_row(rows, "Effort", choice_variant());
    rows = add_section(panel, "Providers");
    JSON_EACH (provider, json_get(app.providers, "providers")) {
        size_t count = json_count(json_get(provider, "models"));
        char *value = xasprintf("%zu model%s · from %s", count, count == 1 ? "" : "s",
                                json_str_or(provider, "source", "config"));

        add_row(rows, json_str(provider, "id"), value);
        free(value);
    }
    rows = app.warnings.len ? add_section(panel, "Warnings") : NULL;
    for (size_t i = 0; i < app.warnings.len; i++)
        json_append(rows, json_build("{label:s, tone:'warning'}", app.warnings.at[i]));
}

/* The answers that /status gathers; only the last one opens it. */
static struct {
    json *servers, *languages, *context;
} gathered;

static void add_states(json *panel, const char *title, const json *states)
{
    json *rows = json_first(states) ? add_section(panel, title) : NULL;

    JSON_EACH (state, rows ? states : NULL)
        json_append(rows, json_build("{label:s, value:s, detail:s}",
                                     json_str_or(state, "id", json_key(state)),
                                     json_str_or(state, "status", ""), json_str(state, "error")));
}

static void have_status(void *slot, struct api_result *result)
{
    fetch_store(slot, result);
    if (fetch_waits(&gathered.servers) || fetch_waits(&gathered.languages) ||
        fetch_waits(&gathered.context))
        return;
    json *panel = json_build("{sections:[]}"), *rows = NULL;

    add_overview(panel);
    JSON_EACH (segment, json_get(gathered.context, "segments")) {
        if (!json_is(segment, "kind", "instructions"))
            continue;
        rows = rows ? rows : add_section(panel, "Instructions");
        json_append(rows, json_build("{label:c}", json_get(segment, "origin")));
    }
    add_states(panel, "MCP servers", gathered.servers);
    add_states(panel, "Language servers", gathered.languages);
    sheet_open(&(struct sheet_spec){"Status", panel_draw, panel});
    slot_set(&gathered.servers, NULL);
    slot_set(&gathered.languages, NULL);
    slot_set(&gathered.context, NULL);
}

static void status(const char *arguments)
{
    (void)arguments;
    REQUEST_OR_FAIL(&gathered.servers, have_status, NULL, "GET /mcp?wait=false");
    REQUEST_OR_FAIL(&gathered.languages, have_status, NULL, "GET /lsp");
    REQUEST_OR_FAIL(&gathered.context, have_status, choice_fields(), "POST /context");
}

static void draw_diffs(struct lines *out, const json *diffs, int width)
{
    JSON_EACH (diff, diffs) {
        put_heading(out, json_str(diff, "file"));
        line_printf(&out->at[out->len - 1], STYLE(ROLE_ADDED), "  +%d",
                    (int)json_int(diff, "additions", 0));
        line_printf(&out->at[out->len - 1], STYLE(ROLE_REMOVED), " −%d",
                    (int)json_int(diff, "deletions", 0));
        diff_render(out, slice_of(json_str(diff, "patch")),
                    &(struct diff_view){json_str(diff, "file"), width});
    }
}

static void have_diffs(void *owner, struct api_result *result)
{
    (void)owner;
    if (json_first(result->body))
        sheet_open(&(struct sheet_spec){"Changes in this session", draw_diffs, fetch_take(result),
                                        .fills_screen = true});
    else
        app_notice(ROLE_INFO, "This session has changed no files");
}

static void show_diff(const char *arguments)
{
    (void)arguments;
    REQUEST(&app.session, have_diffs, NULL, "GET /session/%s/diff", sync_id());
}

static void todos(const char *arguments)
{
    if (str_is(arguments, "clear"))
        REQUEST(NULL, NULL, NULL, "DELETE /session/%s/todo", sync_id());
    else if (*arguments)
        app_notice(ROLE_ERROR, "/todos takes nothing, or \"clear\"");
    else if (json_first(app.todos))
        sheet_open(&(struct sheet_spec){"To do", put_todos, json_copy(app.todos)});
    else
        app_notice(ROLE_INFO, "The to-do list is empty");
}

static void trust(const char *arguments)
{
    (void)arguments;
    app_notice(ROLE_MUTED,
               "Settings of the project that wait for trust are shown here, if there are any");
    setup_check_trust();
}

static void servers(const char *arguments)
{
    panel_run("mcp", arguments);
}

const struct slash slash_about[] = {
    {"mcps", "mcp_list", servers, false, "The same as /mcp"},
    {"help", "help_show", help},
    {"status", "status_view", status},
    {"diff", "diff_open", show_diff, true},
    {"todos", NULL, todos, true},
    {"trust", NULL, trust, false, "Review the project's settings that are held back"},
    {NULL, "command_list", palette},
    {0},
};
