#include "base/clock.h"
#include "base/identity.h"
#include "tui/cockpit/board.h"
#include "tui/text/wrap.h"
#include "tui/view/widgets.h"

enum {
    KEYS_WIDTH = 30,
    KEYS_MIN_COLUMNS = 104,
    STATE_WIDTH = 22,
    PLACE_WIDTH = 18,
    DETAIL_CHARS = 400
};

static const char *const hotkeys[][2] = {
    {"enter", "Open a session"},
    {"c", "Clarify a requirement"},
    {"d", "Show the drafted issue"},
    {"s", "Issues and their status"},
    {"l", "Start or stop the loop"},
    {"r", "Review the changes"},
    {"t", "Try the slot again"},
    {"x", "Dismiss, or give up"},
    {"o", "Open the folder"},
    {"p", "Open in the tracker"},
    {"a", "Add a project"},
    {"u", "Remove the project"},
    {"e", "Edit the config"},
    {"tab", "Next section"},
    {"?", "Help"},
    {"q", "Quit; the engine runs on"},
};

static VEC(int) owners; /* of each row of the list: an item's index, or -1 */
static int top, head_rows, place_width;

void view_help(struct lines *out, const json *unused, int width)
{
    (void)unused, (void)width;
    for (size_t i = 0; i < ARRAY_LEN(hotkeys); i++) {
        struct line *row = lines_push(out);

        line_printf(row, STYLE(ROLE_PRIMARY), "%-6s", hotkeys[i][0]);
        line_str(row, STYLE(ROLE_MUTED), hotkeys[i][1]);
    }
}

static void put_rule(struct lines *out, const char *title, int width)
{
    struct line *row = lines_push(out);

    line_printf(row, STYLE(ROLE_TEXT, ATTR_BOLD), "%s ", title);
    line_repeat(row, STYLE(ROLE_BORDER), "─", width - row->width);
}

static void put_detail(struct lines *out, enum role role, const char *text, int width, size_t most)
{
    struct line margin = {0};
    size_t start = out->len;

    if (str_blank(text))
        return;
    char *line = text_one_line(text, DETAIL_CHARS);

    line_str(&margin, STYLE(ROLE_BORDER), "    │ ");
    wrap_text(out, STYLE(role), slice_of(line), &(struct wrap){width - 2, &margin, &margin});
    if (out->len > start + most) {
        lines_truncate(out, start + most);
        line_str(&out->at[out->len - 1], STYLE(role), "…");
    }
    line_release(&margin);
    free(line);
}

static void put_age(struct buf *out, const json *data)
{
    int minutes = (int)((clock_now_ms() - json_int(data, "since", 0)) / 60000);

    if (minutes < 1)
        buf_add_str(out, "now");
    else if (minutes < 60)
        buf_printf(out, "%2dm", minutes);
    else
        buf_printf(out, minutes < 2880 ? "%2dh" : "%2dd", minutes / (minutes < 2880 ? 60 : 1440));
}

static void put_place(struct line *row, const struct item *item)
{
    line_pad(row, STYLE(ROLE_TEXT), STATE_WIDTH);
    line_str(row, STYLE(ROLE_TEXT, ATTR_BOLD), board_place_of(item));
    line_truncate(row, STATE_WIDTH + place_width);
    line_pad(row, STYLE(ROLE_TEXT), STATE_WIDTH + place_width + 2);
}

static void put_project(struct line *row, struct buf *right, const struct item *item)
{
    const json *project = item->data;
    bool running = json_bool(project, "running", false);
    char *folder = brief_folder(json_str_or(project, "path", ""));

    line_str(row, STYLE(running ? ROLE_SUCCESS : ROLE_MUTED), running ? "● loop on" : "○ loop off");
    put_place(row, item);
    if (json_str(project, "profile"))
        line_printf(row, STYLE(ROLE_SECONDARY), "%s  ", json_str(project, "profile"));
    JSON_EACH (tag, json_get(project, "tags"))
        line_printf(row, STYLE(ROLE_MUTED), "%s  ", json_str_or(tag, NULL, ""));
    buf_add_str(right, json_str_or(project, "repo", folder));
    free(folder);
}

static void put_work(struct line *row, struct buf *right, const struct item *item)
{
    const struct standing *standing = item_standing(item);
    const json *data = item->data;

    line_printf(row, STYLE(standing->role), "%s %s", standing->mark, standing->words);
    put_place(row, item);
    if (item->kind == ITEM_SLOT)
        line_printf(row, STYLE(ROLE_SECONDARY), "#%d ", (int)json_int(data, "issue", 0));
    line_str(row, STYLE(ROLE_TEXT), brief_title(data));
    if (json_get(data, "pull"))
        buf_printf(right, "PR %d · ", (int)json_int(data, "pull.number", 0));
    if (json_int(data, "round", 0) > 1)
        buf_printf(right, "round %d/%d · ", (int)json_int(data, "round", 0),
                   (int)json_int(data, "maxRounds", 0));
    if (json_num(data, "cost", 0) > 0)
        buf_printf(right, "%s · ", brief_cost(json_num(data, "cost", 0)).text);
    put_age(right, data);
}

static void put_item(struct lines *out, const struct item *item, int width)
{
    bool selected = item == board_selected();
    struct line *row = list_row(out, selected);
    struct buf right = {0};

    if (item->kind == ITEM_PROJECT)
        put_project(row, &right, item);
    else
        put_work(row, &right, item);
    list_finish_row(row, width < 60 ? NULL : buf_str(&right), width, selected);
    buf_release(&right);
    if (item_draft(item)) {
        buf_printf(&right, "Draft (d shows it): %s", json_str_or(item_draft(item), "title", ""));
        put_detail(out, ROLE_ACCENT, buf_str(&right), width, 1);
        buf_release(&right);
    }
    if (!json_get(item->data, "draft") && (selected || item_standing(item)->needs_user))
        put_detail(out, ROLE_TEXT, json_str(item->data, "question"), width, selected ? 4 : 1);
    put_detail(out, ROLE_TEXT, json_str(item->data, "reason"), width, selected ? 4 : 1);
    put_detail(out, ROLE_ERROR, json_str(item->data, "error"), width, selected ? 4 : 1);
}

static void own_rows(const struct lines *rows, int owner)
{
    while (owners.len < rows->len)
        *VEC_PUSH(owners) = owner;
}

static void put_list(struct lines *out, int width)
{
    static const char *const titles[] = {"Projects", "Agents", "Loop"};
    static const char *const if_empty[] = {"None yet. Press a to add one.",
                                           "None at work. Enter on a project starts one.",
                                           "No issues in flight. l starts a project's loop."};
    size_t next = 0;

    owners.len = 0;
    place_width = 0;
    VEC_EACH (item, board.items)
        place_width = MAX_OF(place_width, text_width(slice_of(board_place_of(item))));
    place_width = MIN_OF(place_width, PLACE_WIDTH);
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        size_t first = next;

        if (kind)
            lines_push(out);
        put_rule(out, titles[kind], width);
        own_rows(out, -1);
        for (; next < board.items.len && board.items.at[next].kind == kind; next++) {
            put_item(out, &board.items.at[next], width);
            own_rows(out, (int)next);
        }
        if (next == first)
            put_text(out, STYLE(ROLE_MUTED), if_empty[kind], width, 2);
    }
}

static void put_head(struct lines *out, int width)
{
    struct line *row = lines_push(out), tally = {0};
    int working = 0, calling = 0;

    VEC_EACH (item, board.items) {
        working += json_is(item->data, "state", "working");
        calling += item_standing(item)->needs_user;
    }
    line_printf(row, STYLE(ROLE_PRIMARY, ATTR_BOLD), "%s cockpit", identity()->name);
    if (width >= 72)
        line_printf(row, STYLE(ROLE_MUTED), "  %s", app.url);
    if (calling)
        line_printf(&tally, STYLE(ROLE_WARNING, ATTR_BOLD), "%d need%s you  ", calling,
                    calling == 1 ? "s" : "");
    line_printf(&tally, STYLE(ROLE_MUTED), "%d working", working);
    line_align_right(row, &tally, width);
    line_release(&tally);
    if (app.outage)
        line_printf(lines_push(out), STYLE(ROLE_ERROR), "No connection to the engine: %s",
                    app.outage);
    JSON_EACH (tracker, json_get(board.state, "trackers"))
        if (json_str(tracker, "error"))
            line_printf(lines_push(out), STYLE(ROLE_ERROR), "Tracker %s: %s",
                        json_str_or(tracker, "name", ""), json_str(tracker, "error"));
    JSON_EACH (warning, json_get(board.state, "warnings"))
        line_str(lines_push(out), STYLE(ROLE_WARNING), json_str(warning, NULL));
    lines_truncate(out, MIN_OF(out->len, 4));
    for (size_t i = 0; i < out->len; i++)
        line_truncate(&out->at[i], width);
    lines_push(out);
}

static void put_foot(struct line *row, int width)
{
    const struct item *item = board_selected();

    if (!item)
        put_hints(row, width, HINTS("?", "help", "a", "add a project", "e", "config", "q", "quit"));
    else if (item->kind == ITEM_PROJECT)
        put_hints(row, width,
                  HINTS("?", "help", "enter", "new session", "c", "clarify", "l", "loop", "s",
                        "issues", "r", "review", "q", "quit"));
    else
        put_hints(row, width,
                  HINTS("?", "help", "enter", "attach", item_draft(item) ? "d" : "", "draft",
                        item->kind == ITEM_SLOT ? "t" : "", "try again", "x",
                        item->kind == ITEM_SLOT && !item_has_ended(item) ? "give up" : "dismiss",
                        "q", "quit"));
}

/* Shows all rows of the selected item, and the heading above it. */
static void follow_selection(int count, int page)
{
    for (int row = (int)owners.len; row--;)
        if (owners.at[row] == board.selected)
            top = list_scroll(top, row, page);
    if (page > 2 && top && top < (int)owners.len && owners.at[top] == board.selected &&
        owners.at[top - 1] < 0)
        top--;
    top = MAX_OF(MIN_OF(top, count - page), 0);
}

void view_draw(struct canvas *canvas)
{
    bool has_keys = canvas->width >= KEYS_MIN_COLUMNS;
    int width = canvas->width - (has_keys ? KEYS_WIDTH + 3 : 0);
    struct lines list = {0}, keys = {0};

    put_head(&canvas->rows, canvas->width);
    head_rows = (int)canvas->rows.len;
    if (board.state)
        put_list(&list, width);
    if (has_keys) {
        put_rule(&keys, "Keys", KEYS_WIDTH);
        view_help(&keys, NULL, KEYS_WIDTH);
    }
    int page = MAX_OF(canvas->height - head_rows - 2, 1);

    follow_selection((int)list.len, page);
    for (int i = 0; i < page; i++) {
        struct line *row = lines_push(&canvas->rows);

        if (top + i < (int)list.len)
            line_append_part(row, &list.at[top + i], 0, width);
        if (i < (int)keys.len) {
            line_pad(row, STYLE(ROLE_TEXT), width + 3);
            line_append(row, &keys.at[i]);
        }
    }
    line_str(lines_push(&canvas->rows), STYLE(ROLE_MUTED),
             top + page < (int)list.len ? "↓ more" : NULL);
    put_foot(lines_push(&canvas->rows), canvas->width);
    lines_release(&list);
    lines_release(&keys);
}

int view_item_at(int row)
{
    size_t at = (size_t)top + (size_t)(row - head_rows);

    return row >= head_rows && at < owners.len && owners.at[at] < (int)board.items.len
               ? owners.at[at]
               : -1;
}

void view_release(void)
{
    free(owners.at);
    memset(&owners, 0, sizeof(owners));
}
