#include "tui/view/widgets.h"

#include <stdio.h>
#include <time.h>

#include "base/path.h"
#include "tui/app.h"
#include "tui/term/clipboard.h"
#include "tui/term/keymap.h"
#include "tui/text/grapheme.h"
#include "tui/text/wrap.h"

PRINTF_LIKE(1, 2) static struct brief briefly(const char *format, ...)
{
    struct brief brief;
    va_list args;

    va_start(args, format);
    vsnprintf(brief.text, sizeof(brief.text), format, args);
    va_end(args);
    return brief;
}

struct brief brief_count(int64_t count)
{
    double amount = (double)count;

    if (count < 1000)
        return briefly("%d", (int)count);
    if (count < 999500)
        return briefly(count < 99950 ? "%.1fk" : "%.0fk", amount / 1e3);
    return briefly("%.1fM", amount / 1e6);
}

struct brief brief_duration(int64_t ms)
{
    int seconds = (int)(MAX_OF(ms, 0) / 1000);

    if (seconds < 10)
        return briefly("%.1fs", (double)MAX_OF(ms, 0) / 1000);
    if (seconds < 60)
        return briefly("%ds", seconds);
    if (seconds < 3600)
        return briefly("%dm %02ds", seconds / 60, seconds % 60);
    return briefly("%dh %02dm", seconds / 3600, seconds / 60 % 60);
}

struct brief brief_cost(double dollars)
{
    return briefly(dollars > 0 && dollars < 0.01 ? "$%.4f" : "$%.2f", dollars);
}

struct brief brief_time(int64_t unix_ms)
{
    time_t then = (time_t)(unix_ms / 1000), now = time(NULL);
    struct tm at = {0}, today = {0};
    struct brief brief = {0};

    localtime_r(&then, &at);
    localtime_r(&now, &today);
    if (at.tm_year != today.tm_year)
        strftime(brief.text, sizeof(brief.text), "%b %e %Y", &at);
    else
        strftime(brief.text, sizeof(brief.text), at.tm_yday == today.tm_yday ? "%H:%M" : "%b %e",
                 &at);
    return brief;
}

char *brief_folder(const char *path)
{
    const char *home = json_str(app.paths, "home");
    const char *below = home && home[0] && home[1] ? path_within(home, path) : NULL;

    return below ? xasprintf("~%s%s", *below ? "/" : "", below) : xasprintf("%s", path);
}

const char *brief_title(const json *session)
{
    const char *title = json_str(session, "title");

    return !title || str_starts(title, "New session - ") ? "New session" : title;
}

enum role tone_role(const char *tone, enum role otherwise)
{
    return str_is(tone, "good")      ? ROLE_SUCCESS
           : str_is(tone, "warning") ? ROLE_WARNING
           : str_is(tone, "bad")     ? ROLE_ERROR
           : str_is(tone, "muted")   ? ROLE_MUTED
                                     : otherwise;
}

void put_text(struct lines *out, struct style style, const char *text, int width, int indent)
{
    struct line margin = {0};

    line_pad(&margin, STYLE(ROLE_TEXT, ATTR_FRAME), indent);
    wrap_text(out, style, slice_of(text), &(struct wrap){width, &margin, &margin});
    line_release(&margin);
}

void put_heading(struct lines *out, const char *text)
{
    if (out->len)
        lines_push(out);
    line_str(lines_push(out), STYLE(ROLE_TEXT, ATTR_BOLD), text);
}

void put_hints(struct line *line, int width, const char *const *pairs)
{
    for (int gap = 0; *pairs; pairs += 2) {
        int needed = gap + text_width(slice_of(pairs[0])) + 1 + text_width(slice_of(pairs[1]));

        if (!*pairs[0] || line->width + needed > width)
            continue;
        line_printf(line, STYLE(ROLE_TEXT), "%*s%s", gap, "", pairs[0]);
        line_printf(line, STYLE(ROLE_MUTED), " %s", pairs[1]);
        gap = 2;
    }
}

void put_meter(struct line *line, enum role role, double share, int width)
{
    int filled = share > 0 ? MAX_OF((int)(MIN_OF(share, 1) * width + 0.5), 1) : 0;

    line_repeat(line, STYLE(role), "━", filled);
    line_repeat(line, STYLE(ROLE_BORDER), "─", width - filled);
}

void put_todos(struct lines *out, const json *todos, int width)
{
    JSON_EACH (todo, todos) {
        bool done = json_is(todo, "status", "completed"),
             dropped = json_is(todo, "status", "cancelled");
        bool active = json_is(todo, "status", "in_progress");
        struct line mark = {0}, margin = {0};

        line_str(&mark,
                 STYLE(done     ? ROLE_SUCCESS
                       : active ? ROLE_WARNING
                                : ROLE_MUTED),
                 done      ? "✓ "
                 : dropped ? "✗ "
                 : active  ? "◐ "
                           : "○ ");
        line_pad(&margin, STYLE(ROLE_TEXT), mark.width);
        wrap_text(out, STYLE(done || dropped ? ROLE_MUTED : ROLE_TEXT, dropped ? ATTR_STRIKE : 0),
                  slice_of(json_str(todo, "content")), &(struct wrap){width, &mark, &margin});
        line_release(&mark);
        line_release(&margin);
    }
}

void put_behind(struct lines *out, struct lines *rows, struct style style, const char *prefix)
{
    style.attrs |= ATTR_FRAME;
    for (size_t i = 0; i < rows->len; i++) {
        struct line *row = lines_push(out);

        line_str(row, style, prefix);
        line_append(row, &rows->at[i]);
        row->joint = rows->at[i].joint;
    }
    lines_release(rows);
}

void put_buttons(struct lines *out, const char *const *labels, int chosen, int width)
{
    struct line *row = lines_push(out);

    for (int i = 0; labels[i]; i++) {
        if (row->width && row->width + text_width(slice_of(labels[i])) + 3 > width)
            row = lines_push(out);
        if (i == chosen)
            line_printf(row, STYLE(ROLE_TEXT, ATTR_BOLD, GROUND_SELECTED), "› %s ", labels[i]);
        else
            line_printf(row, STYLE(ROLE_TEXT), "  %s ", labels[i]);
        if (labels[i + 1] && row->width < width)
            line_str(row, STYLE(ROLE_TEXT), " ");
    }
}

bool buttons_key(struct key key, int *chosen, int count)
{
    bool back = key_plain(key, KEY_LEFT) || (key.code == KEY_TAB && key.mods == MOD_SHIFT);

    if (!back && !key_plain(key, KEY_RIGHT) && !key_plain(key, KEY_TAB))
        return false;
    *chosen = (*chosen + (back ? count - 1 : 1)) % count;
    return true;
}

const json *list_item(const json *list, int index)
{
    JSON_EACH (item, list)
        if (!index--)
            return item;
    return NULL;
}

int list_scroll(int top, int selected, int rows)
{
    return MAX_OF(MAX_OF(MIN_OF(top, selected), selected - rows + 1), 0);
}

bool list_move(const struct input *input, int *selected, int count, int page)
{
    bool is_key = input->kind == INPUT_KEY, is_mouse = input->kind == INPUT_MOUSE;
    int to;

    if (is_key && key_does(input->key, "dialog.select.prev"))
        to = *selected ? *selected - 1 : count - 1;
    else if (is_key && key_does(input->key, "dialog.select.next"))
        to = *selected + 1 < count ? *selected + 1 : 0;
    else if (is_key && key_does(input->key, "dialog.select.page_up"))
        to = *selected - page;
    else if (is_key && key_does(input->key, "dialog.select.page_down"))
        to = *selected + page;
    else if (is_mouse && (input->mouse == MOUSE_WHEEL_UP || input->mouse == MOUSE_WHEEL_DOWN))
        to = *selected + (input->mouse == MOUSE_WHEEL_UP ? -1 : 1);
    else
        return false;
    *selected = MAX_OF(MIN_OF(to, count - 1), 0);
    return true;
}

struct line *list_row(struct lines *out, bool selected)
{
    struct line *row = lines_push(out);

    line_str(row, STYLE(ROLE_PRIMARY, ATTR_BOLD), selected ? "› " : "  ");
    return row;
}

void list_finish_row(struct line *row, const char *right, int width, bool selected)
{
    struct line tail = {0};

    if (!str_blank(right)) {
        line_str(&tail, STYLE(ROLE_MUTED), right);
        line_truncate(&tail, MAX_OF(width - row->width - 2, width / 3));
        line_str(&tail, STYLE(ROLE_MUTED), " ");
    }
    line_align_right(row, &tail, width);
    if (selected)
        line_underlay(row, GROUND_SELECTED);
    line_release(&tail);
}

static void copied(void *arg, bool confirmed)
{
    (void)arg;
    if (!app.done)
        app_notice(confirmed ? ROLE_SUCCESS : ROLE_INFO,
                   confirmed ? "Copied" : "Sent to the terminal's clipboard, if it allows that");
}

void copy_text(struct slice text)
{
    clipboard_copy(text, copied, NULL);
}
