/* How things are shown, and scrolling. */
#include "tui/dialog/picker.h"
#include "tui/dialog/sheet.h"
#include "tui/slash.h"
#include "tui/state/fetch.h"
#include "tui/state/prefs.h"
#include "tui/state/sync.h"
#include "tui/term/terminal.h"
#include "tui/text/theme.h"
#include "tui/view/card.h"
#include "tui/view/frame.h"
#include "tui/view/sidebar.h"
#include "tui/view/viewport.h"
#include "tui/view/widgets.h"

enum { FACTS_WIDTH = 50 };

static void restyle(void)
{
    VEC_EACH (card, chat.cards)
        (*card)->depth = DEPTH_UNSET;
    cards_restyle();
}

static void details(const char *arguments)
{
    enum depth depth = cards_depth() == DEPTH_OPEN ? DEPTH_FOLDED : cards_depth() + 1;

    for (enum depth each = DEPTH_FOLDED; each <= DEPTH_OPEN; each++)
        depth = str_is(arguments, depth_names[each]) ? each : depth;
    if (*arguments && !str_is(arguments, depth_names[depth])) {
        app_notice(ROLE_ERROR, "/details takes folded, list or open");
        return;
    }
    prefs_set("depth", json_string(depth_names[depth]));
    restyle();
    app_notice(ROLE_MUTED, "Actions: %s", depth_names[depth]);
}

static bool toggle(const char *key)
{
    prefs_set(key, json_boolean(!json_bool(prefs(), key, false)));
    restyle();
    return json_bool(prefs(), key, false);
}

static void thinking(const char *arguments)
{
    (void)arguments;
    app_notice(ROLE_MUTED, "Reasoning: %s", toggle("thinking") ? "in full" : "one row each");
}

static void timestamps(const char *arguments)
{
    (void)arguments;
    toggle("timestamps");
}

static void draw_facts(struct lines *out, const json *data, int width)
{
    (void)data;
    sidebar_draw_facts(out, MIN_OF(width, FACTS_WIDTH));
}

static void show_facts(void *slot, struct api_result *result)
{
    fetch_store(slot, result);
    sheet_open(&(struct sheet_spec){brief_title(app.session), draw_facts});
}

static void sidebar(const char *arguments)
{
    (void)arguments;
    if (!frame_fits_sidebar()) {
        REQUEST_OR_FAIL(&app.changes, show_facts, NULL, "GET /vcs/status");
        return;
    }
    frame_toggle_sidebar();
    sync_load_changes();
}

static void mouse(const char *arguments)
{
    (void)arguments;
    if (app.mini) {
        app_notice(ROLE_INFO, "Inline, the mouse is always the terminal's");
        return;
    }
    terminal_set_mouse(app.settings.mouse = !app.settings.mouse);
    app_notice(ROLE_MUTED, app.settings.mouse ? "The mouse scrolls, opens and copies"
                                              : "The mouse is the terminal's");
}

static void try_theme(const json *item, const json *before)
{
    struct error err = {0};

    if (theme_select(item ? json_str(item, "label") : json_str(before, NULL), &err) < 0)
        app_notice(ROLE_ERROR, "%s", err.message);
    error_release(&err);
}

static void theme_picked(const json *item, const json *before)
{
    try_theme(item, before);
    prefs_set("theme", json_string(theme_name()));
    if (app.settings.theme_chosen)
        app_notice(ROLE_INFO, "The theme in tui.json applies again at the next start");
}

static void themes(const char *arguments)
{
    struct strv names = {0};
    json *items = json_array();

    theme_list(&names);
    for (size_t i = 0; i < names.len; i++)
        json_append(items, json_build("{label:s, current:b}", names.at[i],
                                      str_is(names.at[i], theme_name())));
    picker_open(&(struct picker_spec){"Themes", items, theme_picked, json_string(theme_name()),
                                      .preview = try_theme, .query = arguments});
    strv_release(&names);
}

/* Inline, scrolling is the terminal's. */
#define SCROLLER(name, rows)                                                                       \
    static void name(const char *arguments)                                                        \
    {                                                                                              \
        (void)arguments;                                                                           \
        if (!app.mini)                                                                             \
            viewport_scroll(rows);                                                                 \
    }

SCROLLER(page_up, -MAX_OF(viewport_height() - 2, 1))
SCROLLER(page_down, MAX_OF(viewport_height() - 2, 1))
SCROLLER(half_up, -viewport_height() / 2)
SCROLLER(half_down, viewport_height() / 2)
SCROLLER(line_up, -1)
SCROLLER(line_down, 1)

static void show_first(void)
{
    if (chat_end())
        viewport_reveal(chat.cards.at[0], 0);
}

static void first(const char *arguments)
{
    (void)arguments;
    if (!app.mini)
        chat_load_older(true, show_first);
}

static void last(const char *arguments)
{
    (void)arguments;
    viewport_follow();
}

static void previous_prompt(const char *arguments)
{
    const struct card *prompt = app.mini ? NULL : chat_prompt_before(viewport_first());

    (void)arguments;
    if (prompt)
        viewport_reveal(prompt, 0);
    else if (!app.mini)
        show_first();
}

static void next_prompt(const char *arguments)
{
    size_t at = app.mini ? chat_end() : viewport_first() + 1;

    (void)arguments;
    while (at < chat_end() && chat.cards.at[at]->kind != CARD_USER)
        at++;
    if (at < chat_end())
        viewport_reveal(chat.cards.at[at], 0);
    else
        viewport_follow();
}

static void last_prompt(const char *arguments)
{
    (void)arguments;
    if (!app.mini && chat_prompt_before(chat_end()))
        viewport_reveal(chat_prompt_before(chat_end()), 0);
}

const struct slash slash_display[] = {
    {"details", "tool_details", details, false, "Show actions folded, as a list, or open",
     "[folded|list|open]"},
    {"thinking", "display_thinking", thinking},
    {"timestamps", NULL, timestamps, false, "Show or hide when messages were sent"},
    {"sidebar", "sidebar_toggle", sidebar, true, "Show or hide the sidebar"},
    {"mouse", NULL, mouse, false, "Leave the mouse to the terminal, or take it back"},
    {"themes", "theme_list", themes},
    {NULL, "messages_page_up", page_up},
    {NULL, "messages_page_down", page_down},
    {NULL, "messages_half_page_up", half_up},
    {NULL, "messages_half_page_down", half_down},
    {NULL, "messages_line_up", line_up},
    {NULL, "messages_line_down", line_down},
    {NULL, "messages_first", first},
    {NULL, "messages_last", last},
    {NULL, "messages_previous", previous_prompt},
    {NULL, "messages_next", next_prompt},
    {NULL, "messages_last_user", last_prompt},
    {0},
};
