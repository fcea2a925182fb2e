#include "tui/dialog/sheet.h"

#include <limits.h>

#include "tui/term/scrollback.h"
#include "tui/term/terminal.h"
#include "tui/text/wrap.h"
#include "tui/view/widgets.h"

struct sheet {
    struct sheet_spec spec;
    char *title;
    struct strv hints;
    struct lines rows;
    int width, top, page, button;
};

static void draw_foot(const struct sheet *sheet, struct lines *out, int width)
{
    if (sheet->spec.buttons) {
        put_buttons(out, sheet->spec.buttons, sheet->button, width);
        return;
    }
    struct line *row = lines_push(out);

    put_hints(row, width,
              sheet->hints.len ? (const char *const *)sheet->hints.at
                               : HINTS("↑↓", "scroll", "c", "copy"));
}

static void draw(void *self, struct canvas *canvas)
{
    struct sheet *sheet = self;
    struct lines foot = {0};

    if (sheet->width != canvas->width) {
        lines_release(&sheet->rows);
        sheet->spec.draw(&sheet->rows, sheet->spec.data, sheet->width = canvas->width);
    }
    int count = (int)sheet->rows.len;

    draw_foot(sheet, &foot, canvas->width);
    canvas_title(canvas, sheet->title);
    lines_push(&canvas->rows);
    sheet->page = MAX_OF(canvas->height - 3 - (int)foot.len, 1);
    sheet->top = MAX_OF(MIN_OF(sheet->top, count - sheet->page), 0);
    for (int i = sheet->top;
         i < sheet->top + sheet->page && (i < count || sheet->spec.fills_screen); i++) {
        struct line *row = lines_push(&canvas->rows);

        if (i < count)
            line_append(row, &sheet->rows.at[i]);
    }
    struct line *gap = lines_push(&canvas->rows);

    if (count > sheet->top + sheet->page)
        line_printf(gap, STYLE(ROLE_MUTED), "↓ %d more", count - sheet->top - sheet->page);
    lines_take(&canvas->rows, &foot);
    lines_release(&foot);
}

static void copy_all(const struct sheet *sheet)
{
    struct buf text = {0};

    buf_add_str(&text, json_str(sheet->spec.data, NULL));
    for (size_t i = 0; !json_str(sheet->spec.data, NULL) && i < sheet->rows.len; i++) {
        line_copy_text(&text, &sheet->rows.at[i], 0, sheet->rows.at[i].width);
        buf_add_char(&text, '\n');
    }
    copy_text(buf_slice(&text));
    buf_release(&text);
}

static void confirm(struct sheet *sheet)
{
    struct sheet_spec spec = sheet->spec;
    int button = sheet->button;

    sheet->spec.data = NULL;
    layer_close(sheet);
    if (spec.choose)
        spec.choose(button, spec.data);
    json_free(spec.data);
}

bool scroll_by_input(const struct input *input, int *top, int page)
{
    struct key key = input->key;

    if (input->kind == INPUT_MOUSE && input->mouse >= MOUSE_WHEEL_UP)
        *top += app.settings.scroll_speed * (input->mouse == MOUSE_WHEEL_UP ? -1 : 1);
    else if (input->kind != INPUT_KEY)
        return false;
    else if (key_plain(key, KEY_UP) || key_plain(key, KEY_DOWN))
        *top += key.code == KEY_UP ? -1 : 1;
    else if (key_plain(key, KEY_PAGE_UP) || key_plain(key, KEY_PAGE_DOWN))
        *top += key.code == KEY_PAGE_UP ? -page : page;
    else if (key_plain(key, KEY_HOME) || key_plain(key, KEY_END))
        *top = key.code == KEY_HOME ? 0 : INT_MAX / 2;
    else
        return false;
    return true;
}

static bool on_input(void *self, const struct input *input)
{
    struct sheet *sheet = self;
    struct key key = input->key;
    int buttons = 0;

    while (sheet->spec.buttons && sheet->spec.buttons[buttons])
        buttons++;
    if ((input->kind == INPUT_KEY && sheet->spec.key &&
         sheet->spec.key(sheet, key, sheet->spec.data)) ||
        scroll_by_input(input, &sheet->top, sheet->page))
        return true;
    if (input->kind != INPUT_KEY)
        return false;
    if (key_plain(key, KEY_ENTER))
        confirm(sheet);
    else if (buttons && key_is_text(key))
        sheet->button = 0; /* Tab, a message and Enter were meant for the composer */
    else if (buttons)
        return buttons_key(key, &sheet->button, buttons);
    else if (key_plain(key, 'j') || key_plain(key, 'k') || key_plain(key, ' '))
        sheet->top += key.code == ' ' ? sheet->page : key.code == 'j' ? 1 : -1;
    else if (key_plain(key, 'c'))
        copy_all(sheet);
    else if (key_plain(key, 'q'))
        layer_close(sheet);
    else
        return false;
    return true;
}

static void on_free(void *self)
{
    struct sheet *sheet = self;

    if (sheet->spec.closed)
        sheet->spec.closed();
    json_free(sheet->spec.data);
    lines_release(&sheet->rows);
    strv_release(&sheet->hints);
    free(sheet->title);
    free(sheet);
}

static void print(const struct sheet_spec *spec)
{
    struct lines rows = {0}, body = {0};

    lines_push(&rows);
    line_str(lines_push(&rows), STYLE(ROLE_TEXT, ATTR_BOLD), spec->title);
    spec->draw(&body, spec->data, MAX_OF(terminal_columns() - 1, 6));
    lines_take(&rows, &body);
    for (size_t i = 0; i < rows.len; i++)
        scrollback_commit(&rows.at[i]);
    lines_release(&body);
    lines_release(&rows);
    json_free(spec->data);
    app_paint_now();
}

struct sheet *sheet_open(const struct sheet_spec *spec)
{
    static const struct layer_kind boxed = {PLACE_DIALOG, draw, on_input, on_free};
    static const struct layer_kind filling = {PLACE_SCREEN, draw, on_input, on_free};

    if (app.mini && !spec->key && !spec->buttons) {
        print(spec);
        return NULL;
    }
    struct sheet *sheet = xmalloc(sizeof(*sheet));

    *sheet = (struct sheet){*spec, xstrdup(spec->title)};
    for (const char *const *hint = spec->hints; hint && *hint; hint++)
        strv_add(&sheet->hints, *hint);
    layer_open(spec->fills_screen ? &filling : &boxed, sheet);
    return sheet;
}

void sheet_update(struct sheet *sheet, json *data)
{
    slot_set(&sheet->spec.data, data);
    sheet->width = 0;
}

static void draw_text(struct lines *out, const json *text, int width)
{
    wrap_text(out, STYLE(ROLE_TEXT), slice_of(json_str(text, NULL)), &(struct wrap){width});
}

void sheet_show_text(const char *title, const char *text)
{
    sheet_open(&(struct sheet_spec){title, draw_text, json_string(text), .fills_screen = true});
}
