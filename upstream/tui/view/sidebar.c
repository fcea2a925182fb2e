#include "tui/view/sidebar.h"

#include "base/identity.h"
#include "tui/state/chat.h"
#include "tui/state/sync.h"
#include "tui/term/keymap.h"
#include "tui/view/dock.h"
#include "tui/view/widgets.h"

enum { MAX_FILES = 8, MAX_TITLE_ROWS = 3 };

static void draw_context(struct lines *out, int width)
{
    double share = dock_context_share(), cost = json_num(app.session, "cost", 0);

    if (!chat_tokens())
        return;
    put_heading(out, "Context");
    if (share > 0)
        put_meter(lines_push(out), share > 0.8 ? ROLE_WARNING : ROLE_PRIMARY, share, width);
    dock_put_context(lines_push(out));
    line_printf(lines_push(out), STYLE(ROLE_MUTED), "%s spent", brief_cost(cost).text);
}

static void draw_changes(struct lines *out, int width)
{
    size_t count = json_count(app.changes), shown = 0;

    if (!json_str(app.vcs, "branch") && !count)
        return;
    put_heading(out, "Changes");
    if (json_str(app.vcs, "branch"))
        line_printf(&out->at[out->len - 1], STYLE(ROLE_MUTED), " on %s",
                    json_str(app.vcs, "branch"));
    if (app.changes && !count)
        line_str(lines_push(out), STYLE(ROLE_MUTED), "none");
    JSON_EACH (change, app.changes) {
        if (shown++ == MAX_FILES) {
            line_printf(lines_push(out), STYLE(ROLE_MUTED), "and %zu more", count - MAX_FILES);
            break;
        }
        struct line *row = lines_push(out), right = {0};
        const char *path = json_str_or(change, "file", "");

        if (json_int(change, "additions", 0))
            line_printf(&right, STYLE(ROLE_ADDED), "+%d", (int)json_int(change, "additions", 0));
        if (json_int(change, "deletions", 0))
            line_printf(&right, STYLE(ROLE_REMOVED), " −%d", (int)json_int(change, "deletions", 0));
        while ((int)strlen(path) + right.width + 3 > width && strchr(path, '/')) {
            path = strchr(path, '/') + 1;
            line_str(row, STYLE(ROLE_MUTED), row->width ? "" : "…/");
        }
        line_str(row, STYLE(ROLE_MUTED), path);
        line_align_right(row, &right, width);
        line_release(&right);
    }
}

static void draw_subagents(struct lines *out)
{
    bool any = false;

    JSON_EACH (status, app.statuses) {
        const json *session = json_get(app.sessions, json_key(status));

        if (!json_is(session, "parentID", sync_id()))
            continue;
        if (!any)
            put_heading(out, "Subagents");
        any = true;
        line_printf(lines_push(out), STYLE(ROLE_MUTED), "◌ %s", brief_title(session));
    }
}

void sidebar_draw_facts(struct lines *out, int width)
{
    draw_context(out, width);
    draw_changes(out, width);
    draw_subagents(out);
    if (json_first(app.todos)) {
        put_heading(out, "To do");
        put_todos(out, app.todos, width);
    }
}

void sidebar_draw(struct lines *out, int width, int height)
{
    put_text(out, STYLE(ROLE_TEXT, ATTR_BOLD), brief_title(app.session), width, 0);
    lines_truncate(out, MIN_OF(out->len, MAX_TITLE_ROWS));
    sidebar_draw_facts(out, width);
    while ((int)out->len < height - 1)
        lines_push(out);
    line_printf(lines_push(out), STYLE(ROLE_MUTED), "%s %s", identity()->name, identity()->version);
    for (size_t i = 0; i < out->len; i++)
        line_truncate(&out->at[i], width);
}

/* Letters of four by seven dots; each hex digit is a row, from the top. */
static const uint32_t letters[26] = {
    0x0F1F9F0, 0x8F999F0, 0x0F888F0, 0x1F999F0, 0x0F9F8F0, 0x34F4440, 0x0F99F1F,
    0x8F99990, 0x20622F0, 0x101119F, 0x89AEA90, 0x62222F0, 0x09FF990, 0x0E99990,
    0x0F999F0, 0x0F999F8, 0x0F999F1, 0x0F98880, 0x0F8F1F0, 0x4F44470, 0x09999F0,
    0x0999960, 0x099FF90, 0x0966690, 0x0999F1F, 0x0F168F0,
};

static void draw_wordmark(struct lines *out, const char *name)
{
    static const char *const blocks[] = {" ", "▄", "▀", "█"};

    for (int row = 0; row < 4; row++) {
        struct line *line = lines_push(out);

        for (const char *at = name; *at; at++) {
            uint32_t dots =
                (*at >= 'a' && *at <= 'z' ? letters[*at - 'a'] : 0) << 4 >> (24 - 8 * row);

            for (int bit = 3; bit >= 0; bit--)
                line_str(line, STYLE(at[1] ? ROLE_TEXT : ROLE_PRIMARY),
                         blocks[(dots >> (bit + 4) & 1) << 1 | (dots >> bit & 1)]);
            line_str(line, STYLE(ROLE_TEXT), at[1] ? " " : "");
        }
    }
}

void home_draw(struct lines *out, int width, int height)
{
    const char *const tips[][2] = {
        {keymap_hint("agent_cycle"), "switch agent"},
        {keymap_hint("model_list"), "choose the model"},
        {keymap_hint("session_list"), "earlier sessions"},
        {"/help", "commands and keys"},
    };

    if (height >= 6 && (int)strlen(identity()->name) * 5 <= width)
        draw_wordmark(out, identity()->name);
    line_printf(lines_push(out), STYLE(ROLE_MUTED), "%s %s", identity()->name, identity()->version);
    if (height < 12)
        return;
    lines_push(out);
    for (size_t i = 0; i < ARRAY_LEN(tips); i++) {
        if (!*tips[i][0])
            continue;
        struct line *row = lines_push(out);

        line_printf(row, STYLE(ROLE_TEXT), "%-10s ", tips[i][0]);
        line_str(row, STYLE(ROLE_MUTED), tips[i][1]);
    }
}
