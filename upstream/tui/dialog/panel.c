#include "tui/dialog/panel.h"

#include <stdio.h>

#include "base/loop.h"
#include "tui/compose/outbox.h"
#include "tui/dialog/field.h"
#include "tui/dialog/picker.h"
#include "tui/dialog/sheet.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/text/grapheme.h"
#include "tui/text/wrap.h"
#include "tui/view/widgets.h"

enum { METER_WIDTH = 20, MIN_POLL_MS = 100 };

/* One command at a time is on show. */
static struct {
    char name[128];
    struct sheet *sheet;
    json *poll, *actions;
    struct timer *timer;
} shown;

static void draw_row(struct lines *out, const json *row, int label_width, int width)
{
    enum role role = tone_role(json_str(row, "tone"), ROLE_TEXT);
    bool has_value = json_get(row, "value") || json_get(row, "bar");
    struct line label = {0}, margin = {0}, value = {0};

    line_str(has_value ? &label : &value, STYLE(has_value ? ROLE_MUTED : role),
             json_str(row, "label"));
    if (label.width > label_width) {
        wrap_line(out, &label, &(struct wrap){width});
        line_clear(&label);
    }
    line_pad(&label, STYLE(ROLE_TEXT), has_value ? label_width + 2 : 0);
    line_pad(&margin, STYLE(ROLE_TEXT), label.width);
    if (json_get(row, "bar")) {
        put_meter(&value, role == ROLE_TEXT ? ROLE_PRIMARY : role, json_num(row, "bar", 0),
                  MIN_OF(METER_WIDTH, width / 3));
        line_str(&value, STYLE(ROLE_TEXT), " ");
    }
    line_str(&value, STYLE(role), json_str(row, "value"));
    wrap_line(out, &value, &(struct wrap){width, &label, &margin});
    put_text(out, STYLE(ROLE_MUTED), json_str(row, "detail"), width, MAX_OF(margin.width, 2));
    line_release(&label);
    line_release(&margin);
    line_release(&value);
}

void panel_draw(struct lines *out, const json *panel, int width)
{
    JSON_EACH (section, json_get(panel, "sections")) {
        int label_width = 0;

        if (json_str(section, "title"))
            put_heading(out, json_str(section, "title"));
        else if (out->len)
            lines_push(out);
        JSON_EACH (row, json_get(section, "rows")) {
            int own = text_width(slice_of(json_str(row, "label")));

            if ((json_get(row, "value") || json_get(row, "bar")) && own <= width / 3)
                label_width = MAX_OF(label_width, own);
        }
        JSON_EACH (row, json_get(section, "rows"))
            draw_row(out, row, label_width, width);
    }
}

static void on_closed(void)
{
    fetch_drop(&shown.sheet);
    timer_free(shown.timer);
    slot_set(&shown.poll, NULL);
    slot_set(&shown.actions, NULL);
    shown.timer = NULL;
    shown.sheet = NULL;
}

static void on_picked(const json *item, const json *name)
{
    panel_run(json_str(name, NULL), json_str_or(item, "arguments", ""));
}

static void on_typed(const char *text, const json *context)
{
    char *arguments = xasprintf("%s %s", json_str_or(context, "arguments", ""), text);

    panel_run(json_str(context, "name"), arguments);
    free(arguments);
}

static bool on_key(struct sheet *sheet, struct key key, const json *panel)
{
    (void)sheet;
    JSON_EACH (action, json_get(panel, "actions")) {
        const json *input = json_get(action, "input");
        struct key wanted;

        if (!key_parse(&wanted, slice_of(json_str(action, "key"))) || wanted.code != key.code ||
            wanted.mods != key.mods)
            continue;
        if (input)
            field_open(
                json_str_or(input, "label", ""), json_str(input, "value"),
                json_bool(input, "masked", false), on_typed,
                json_build("{name:s, arguments:c}", shown.name, json_get(action, "arguments")));
        else
            panel_run(shown.name, json_str_or(action, "arguments", ""));
        return true;
    }
    return false;
}

static void on_reply(void *owner, struct api_result *result);

static void ask(void *owner, const char *arguments)
{
    json *scope = sync_scope();

    json_set_str(scope, "arguments", arguments);
    REQUEST(owner, on_reply, scope, "POST /ui/command/%s", shown.name);
}

static void poll_again(void *arg)
{
    (void)arg;
    ask(&shown.sheet, json_str_or(shown.poll, "arguments", ""));
}

static void open_sheet(const json *panel)
{
    bool is_active = json_first(json_get(panel, "actions")) || json_get(panel, "poll");
    struct strv hints = {0};

    JSON_EACH (action, json_get(panel, "actions")) {
        strv_add(&hints, json_str_or(action, "key", ""));
        strv_add(&hints, json_str_or(action, "label", ""));
    }
    shown.sheet = sheet_open(
        &(struct sheet_spec){json_str_or(panel, "title", ""), panel_draw, json_copy(panel),
                             .key = is_active ? on_key : NULL,
                             .hints = (const char *const *)hints.at, .closed = on_closed});
    strv_release(&hints);
}

static void show_panel(const json *panel)
{
    if (shown.sheet && panel && json_equal(shown.actions, json_get(panel, "actions"))) {
        sheet_update(shown.sheet, json_copy(panel));
    } else {
        layer_close(shown.sheet);
        if (panel)
            open_sheet(panel);
    }
    if (!shown.sheet)
        return;
    slot_set(&shown.actions, json_copy(json_get(panel, "actions")));
    slot_set(&shown.poll, json_copy(json_get(panel, "poll")));
    shown.timer = shown.timer ? shown.timer : timer_new(poll_again, NULL);
    timer_stop(shown.timer);
    if (shown.poll)
        timer_start(shown.timer, MAX_OF(json_int(shown.poll, "ms", 0), MIN_POLL_MS));
}

static void on_reply(void *owner, struct api_result *result)
{
    const json *reply = result->body, *picker = json_get(reply, "picker");

    (void)owner;
    if (json_get(reply, "metadata") && !app.session)
        slot_set(&app.metadata, json_copy(json_get(reply, "metadata")));
    if (json_str(reply, "notice.text"))
        app_notice(tone_role(json_str(reply, "notice.tone"), ROLE_INFO), "%s",
                   json_str(reply, "notice.text"));
    show_panel(json_get(reply, "panel"));
    if (picker)
        picker_open(&(struct picker_spec){
            json_str_or(picker, "title", ""),
            json_get(picker, "items") ? json_copy(json_get(picker, "items")) : json_array(),
            on_picked, json_string(shown.name)});
    if (json_str(reply, "prompt"))
        outbox_prompt(json_build("[{type:'text', text:s}]", json_str(reply, "prompt")), NULL);
    sync_load_controls();
}

void panel_run(const char *name, const char *arguments)
{
    if (name != shown.name)
        snprintf(shown.name, sizeof(shown.name), "%s", name);
    fetch_drop(&shown.sheet);
    ask(&shown, arguments);
}
