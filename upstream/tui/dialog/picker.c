#include "tui/dialog/picker.h"

#include "tui/edit/editor.h"
#include "tui/edit/filter.h"
#include "tui/term/keymap.h"
#include "tui/view/widgets.h"

enum { MAX_LIST_ROWS = 18, PREVIEW_ROWS = 4, ROOMY_ROWS = 12 };

struct picker {
    struct picker_spec spec;
    char *title, *intro;
    struct strv hints, labels;
    struct editor *filter;
    VEC(const json *) items;
    size_t *order;
    int count, selected, top; /* among those that match */
    int list_row, list_rows;  /* as last drawn */
    bool has_previews, chosen;
};

static const json *item_at(const struct picker *picker, int index)
{
    return index >= 0 && index < picker->count ? picker->items.at[picker->order[index]] : NULL;
}

static void apply_filter(struct picker *picker)
{
    picker->count = (int)filter_rank(picker->order, (const char *const *)picker->labels.at,
                                     picker->labels.len, editor_text(picker->filter));
    picker->selected = picker->top = 0;
}

void picker_fill(struct picker *picker, json *items)
{
    json *old = picker->spec.items;
    const json *kept = json_get(item_at(picker, picker->selected), "value");
    int rows_above = picker->selected - picker->top;

    picker->spec.items = items;
    picker->items.len = 0;
    strv_release(&picker->labels);
    JSON_EACH (item, items) {
        const char *label = json_str_or(item, "label", ""), *keywords = json_str(item, "keywords");

        *VEC_PUSH(picker->items) = item;
        strv_take(&picker->labels, keywords ? xasprintf("%s %s", label, keywords) : xstrdup(label));
        picker->has_previews |= json_str(item, "preview") != NULL;
    }
    picker->order = xrealloc(picker->order, (picker->items.len + 1) * sizeof(*picker->order));
    apply_filter(picker);
    for (int i = picker->count; i--;) {
        const json *item = item_at(picker, i);

        if (kept ? json_equal(kept, json_get(item, "value"))
                 : json_bool(item, "current", false) && !*editor_text(picker->filter))
            picker->selected = i;
    }
    if (kept)
        picker->top = MAX_OF(picker->selected - rows_above, 0);
    json_free(old);
}

static void draw_item(const struct picker *picker, struct canvas *canvas, int index)
{
    const json *item = item_at(picker, index);
    bool selected = index == picker->selected, current = json_bool(item, "current", false);
    struct line *row = list_row(&canvas->rows, selected);

    filter_show(row, STYLE(tone_role(json_str(item, "tone"), current ? ROLE_PRIMARY : ROLE_TEXT)),
                json_str_or(item, "label", ""), editor_text(picker->filter));
    line_str(row, STYLE(ROLE_PRIMARY), current ? " ●" : "");
    list_finish_row(row, json_str(item, "detail"), canvas->width, selected);
}

static void draw_preview(const struct picker *picker, struct canvas *canvas)
{
    size_t end = canvas->rows.len + 1 + PREVIEW_ROWS;

    line_repeat(lines_push(&canvas->rows), STYLE(ROLE_BORDER), "─", canvas->width);
    put_text(&canvas->rows, STYLE(ROLE_MUTED),
             json_str(item_at(picker, picker->selected), "preview"), canvas->width, 0);
    while (canvas->rows.len < end)
        lines_push(&canvas->rows);
    lines_truncate(&canvas->rows, end);
}

static void draw(void *self, struct canvas *canvas)
{
    struct picker *picker = self;
    struct lines *out = &canvas->rows;
    struct editor_view view = {canvas->width, 1, "Type to filter"};
    bool roomy = canvas->height >= ROOMY_ROWS, previews = roomy && picker->has_previews;
    bool hints = roomy && picker->hints.len;

    canvas_title(canvas, picker->title);
    if (roomy && picker->intro)
        put_text(out, STYLE(ROLE_MUTED), picker->intro, canvas->width, 0);
    canvas->caret_row = (int)out->len;
    editor_layout(picker->filter, out, &view);
    canvas->caret_column = view.caret_column;
    if (roomy)
        lines_push(out);
    int room = canvas->height - (int)out->len - (previews ? PREVIEW_ROWS + 1 : 0) - hints;

    picker->list_row = (int)out->len;
    picker->list_rows = MAX_OF(MIN_OF(room - 1, MAX_LIST_ROWS), 1);
    picker->top = list_scroll(picker->top, picker->selected, picker->list_rows);
    for (int i = picker->top; i < MIN_OF(picker->count, picker->top + picker->list_rows); i++)
        draw_item(picker, canvas, i);
    if (!picker->count)
        line_str(lines_push(out), STYLE(ROLE_MUTED),
                 !picker->spec.items ? "  Loading…"
                 : picker->items.len ? "  Nothing matches"
                                     : "  There are none");
    if (picker->count > picker->list_rows && room > 1)
        line_printf(lines_push(out), STYLE(ROLE_MUTED), "  %d of %d", picker->selected + 1,
                    picker->count);
    else if (hints && !previews)
        lines_push(out);
    if (previews)
        draw_preview(picker, canvas);
    if (hints)
        put_hints(lines_push(out), canvas->width, (const char *const *)picker->hints.at);
}

static void choose(struct picker *picker)
{
    json *item = json_copy(item_at(picker, picker->selected)),
         *context = json_copy(picker->spec.context);
    void (*chosen)(const json *, const json *) = picker->spec.choose;

    if (item) {
        picker->chosen = true;
        layer_close(picker);
        chosen(item, context);
    }
    json_free(item);
    json_free(context);
}

static bool edit_filter(struct picker *picker, const struct input *input)
{
    char *before = xstrdup(editor_text(picker->filter));
    bool taken = input->kind == INPUT_PASTE ||
                 (input->kind == INPUT_KEY && editor_key(picker->filter, input->key));

    if (input->kind == INPUT_PASTE)
        editor_insert(picker->filter, input->text);
    if (!str_is(before, editor_text(picker->filter)))
        apply_filter(picker);
    free(before);
    return taken;
}

static bool on_input(void *self, const struct input *input)
{
    struct picker *picker = self;
    bool is_key = input->kind == INPUT_KEY;
    int row = input->row - picker->list_row;

    if (is_key && picker->spec.key &&
        picker->spec.key(picker, input->key, item_at(picker, picker->selected)))
        return true;
    if (input->kind == INPUT_MOUSE && input->mouse == MOUSE_PRESS && row >= 0 &&
        row < picker->list_rows && item_at(picker, picker->top + row)) {
        picker->selected = picker->top + row;
        choose(picker);
    } else if (is_key && key_does(input->key, "dialog.select.submit")) {
        choose(picker);
    } else if (!list_move(input, &picker->selected, picker->count, picker->list_rows) &&
               !edit_filter(picker, input)) {
        return false;
    } else if (picker->spec.preview && picker->count) {
        picker->spec.preview(item_at(picker, picker->selected), picker->spec.context);
    }
    return true;
}

static void on_free(void *self)
{
    struct picker *picker = self;

    if (picker->spec.preview && !picker->chosen)
        picker->spec.preview(NULL, picker->spec.context);
    json_free(picker->spec.items);
    json_free(picker->spec.context);
    editor_free(picker->filter);
    strv_release(&picker->hints);
    strv_release(&picker->labels);
    free(picker->items.at);
    free(picker->order);
    free(picker->title);
    free(picker->intro);
    free(picker);
}

static void on_event(void *self, const char *type, const json *properties)
{
    struct picker *picker = self;

    (void)properties;
    if (picker->spec.event)
        picker->spec.event(picker, type);
}

struct picker *picker_open(const struct picker_spec *spec)
{
    static const struct layer_kind kind = {PLACE_DIALOG, draw, on_input, on_free, on_event};
    struct picker *picker = xmalloc(sizeof(*picker));

    *picker = (struct picker){*spec, xstrdup(spec->title), xstrdup(spec->intro),
                              .filter = editor_new(EDITOR_ONE_LINE)};
    for (const char *const *hint = spec->hints; hint && *hint; hint++)
        strv_add(&picker->hints, *hint);
    editor_set(picker->filter, spec->query);
    picker->spec.items = NULL;
    picker_fill(picker, spec->items);
    layer_open(&kind, picker);
    return picker;
}
