#include "tui/view/frame.h"

#include "tui/compose/complete.h"
#include "tui/compose/composer.h"
#include "tui/state/prefs.h"
#include "tui/term/screen.h"
#include "tui/term/terminal.h"
#include "tui/text/theme.h"
#include "tui/view/card.h"
#include "tui/view/dock.h"
#include "tui/view/sidebar.h"
#include "tui/view/viewport.h"
#include "tui/view/widgets.h"

enum {
    SIDEBAR_WIDTH = 38,
    WIDE_COLUMNS = 120,
    TALL_ROWS = 32,
    SIDEBAR_MIN_COLUMNS = 70,
    DIALOG_WIDTH = 84,
    PADDING = 2
};

/* Where things were last drawn, for the mouse. */
static struct area conversation, input_area;
static bool had_sidebar, was_tall;
/* What surrounds the conversation is kept for the frames in which only that moves. */
static struct dock dock;
static struct lines sidebar;

bool frame_fits_sidebar(void)
{
    return !app.mini && terminal_columns() >= SIDEBAR_MIN_COLUMNS;
}

bool frame_has_sidebar(void)
{
    int columns = terminal_columns();

    if (!frame_fits_sidebar() || !app.session)
        return false;
    return json_bool(prefs(), columns >= WIDE_COLUMNS ? "sidebar" : "narrowSidebar",
                     columns >= WIDE_COLUMNS);
}

bool frame_is_tall(void)
{
    return !app.mini && terminal_rows() >= TALL_ROWS;
}

void frame_toggle_sidebar(void)
{
    prefs_set(terminal_columns() >= WIDE_COLUMNS ? "sidebar" : "narrowSidebar",
              json_boolean(!frame_has_sidebar()));
}

static void put_rows(const struct lines *rows, struct area area, enum ground ground)
{
    for (int i = 0; i < area.height; i++)
        screen_put(area.top + i, area.left, area.width, i < (int)rows->len ? &rows->at[i] : NULL,
                   ground);
}

static void put_canvas(const struct canvas *canvas, struct area area, enum ground ground)
{
    put_rows(&canvas->rows, area, ground);
    if (canvas->caret_row >= 0)
        screen_cursor(area.top + canvas->caret_row, area.left + canvas->caret_column);
}

static void paint_home(struct area area)
{
    struct lines rows = {0};
    int width = 0;

    home_draw(&rows, area.width, area.height);
    for (size_t i = 0; i < rows.len; i++)
        width = MIN_OF(MAX_OF(width, rows.at[i].width), area.width);
    int height = MIN_OF((int)rows.len, area.height);

    put_rows(&rows,
             (struct area){area.top + (area.height - height + 1) / 2,
                           area.left + (area.width - width) / 2, height, width},
             GROUND_NONE);
    lines_release(&rows);
}

static void draw_sidebar(int height)
{
    struct lines rows = {0}, padded = {0};

    sidebar_draw(&rows, SIDEBAR_WIDTH - 2 * PADDING, height - 2);
    lines_push(&padded);
    lines_take(&padded, &rows);
    while ((int)padded.len < height)
        lines_push(&padded);
    /* Where the terminal has no colours for a ground, a rule sets it apart. */
    put_behind(&sidebar, &padded, STYLE(ROLE_BORDER),
               theme_is_blank(STYLE(ROLE_TEXT, 0, GROUND_PANEL)) ? "│ " : "  ");
    VEC_EACH (row, sidebar) {
        line_pad(row, STYLE(ROLE_TEXT), SIDEBAR_WIDTH);
        line_underlay(row, GROUND_PANEL);
    }
}

static void paint_suggestions(int bottom)
{
    struct lines rows = {0};

    complete_draw(&rows, conversation.width, bottom);
    put_rows(
        &rows,
        (struct area){bottom - (int)rows.len, conversation.left, (int)rows.len, conversation.width},
        GROUND_PANEL);
    lines_release(&rows);
}

/* The border keeps a dialog apart where the terminal has no colours for a ground. */
static void paint_border(struct area box)
{
    struct line line = {0};

    for (int i = 0; i < box.height; i++) {
        bool first = !i, last = i == box.height - 1;

        line_clear(&line);
        line_str(&line, STYLE(ROLE_BORDER), first ? "╭" : last ? "╰" : "│");
        line_repeat(&line, STYLE(ROLE_BORDER), first || last ? "─" : " ", box.width - 2);
        line_str(&line, STYLE(ROLE_BORDER), first ? "╮" : last ? "╯" : "│");
        screen_put(box.top + i, box.left, box.width, &line, GROUND_PANEL);
    }
    line_release(&line);
}

/* Its top stays put, so that it does not jump while a filter shortens it. */
static void paint_dialog(const struct layer *layer, int rows, int columns)
{
    bool fills = layer->kind->placement == PLACE_SCREEN || rows < 12 || columns < 30;
    int top = fills       ? 0
              : rows < 30 ? 1
                          : rows / 8,
        width = fills ? columns : MIN_OF(columns - 4, DIALOG_WIDTH);
    int left = (columns - width) / 2, padding = columns < 30 ? 0 : PADDING, border = !fills;
    struct canvas canvas = {width - 2 * padding, rows - 2 * (top + border), .caret_row = -1};

    layer->kind->draw(layer->self, &canvas);
    input_area =
        (struct area){top + border, left + padding,
                      fills ? rows : MIN_OF((int)canvas.rows.len, canvas.height), canvas.width};
    if (fills)
        put_rows(&(struct lines){0}, (struct area){0, 0, rows, columns}, GROUND_NONE);
    else
        paint_border((struct area){top, left, input_area.height + 2, width});
    put_canvas(&canvas, input_area, fills ? GROUND_NONE : GROUND_PANEL);
    lines_release(&canvas.rows);
}

static void forget_surroundings(void)
{
    lines_release(&dock.canvas.rows);
    lines_release(&sidebar);
}

static void draw_surroundings(const struct layer *docked, int rows, int columns)
{
    bool has_sidebar = frame_has_sidebar();
    int margin = columns < 40 ? 0 : PADDING,
        width = columns - 2 * margin - (has_sidebar ? SIDEBAR_WIDTH : 0);

    if (has_sidebar != had_sidebar || frame_is_tall() != was_tall)
        cards_restyle();
    was_tall = frame_is_tall();
    had_sidebar = has_sidebar;
    forget_surroundings();
    dock = (struct dock){{MAX_OF(width, 6), rows}};
    dock_draw(&dock, docked);
    if (has_sidebar)
        draw_sidebar(rows);
    int top = rows - (int)dock.canvas.rows.len;

    conversation = (struct area){0, margin, MAX_OF(top, 0), dock.canvas.width};
    input_area = (struct area){top + dock.text_row, margin + DOCK_INDENT, dock.text_rows,
                               width - DOCK_INDENT};
}

static int paint_session(const struct layer *layer, int rows, int columns, bool whole)
{
    bool docked = layer && layer->kind->placement == PLACE_DOCK;

    if (whole || !dock.canvas.rows.len)
        draw_surroundings(docked ? layer : NULL, rows, columns);
    else
        dock_tick(&dock);
    int top = rows - (int)dock.canvas.rows.len;

    if (chat.cards.len || chat.loading)
        viewport_draw(conversation);
    else
        paint_home(conversation);
    if (layer && !docked)
        dock.canvas.caret_row = -1;
    put_canvas(&dock.canvas,
               (struct area){top, conversation.left, (int)dock.canvas.rows.len, dock.canvas.width},
               GROUND_NONE);
    if (!layer)
        paint_suggestions(top + dock.box_row);
    if (had_sidebar)
        put_rows(&sidebar, (struct area){0, columns - SIDEBAR_WIDTH, rows, SIDEBAR_WIDTH},
                 GROUND_NONE);
    return dock.tick_ms;
}

/* A view that fills the screen hides the dock, where notices otherwise are. */
static void paint_notice(int row, int columns)
{
    struct line line = {0};

    line_printf(&line, STYLE(app.notice_role), "  %s", app.notice);
    line_truncate(&line, columns);
    screen_put(row, 0, columns, &line, GROUND_NONE);
    line_release(&line);
}

int frame_paint(bool whole)
{
    const struct layer *layer = layer_top();
    int rows = terminal_rows(), columns = terminal_columns(), tick_ms = 0;
    bool covered = layer && layer->kind->placement != PLACE_DOCK && layer_screen();

    if (app.mini)
        return mini_paint();
    screen_begin();
    if (!covered)
        tick_ms = paint_session(layer, rows, columns, whole);
    else if (layer != layer_screen())
        paint_dialog(layer_screen(), rows, columns);
    if (layer && layer->kind->placement != PLACE_DOCK)
        paint_dialog(layer, rows, columns);
    if (covered && app.notice && app.notice_ms >= layer->opened_ms)
        paint_notice(rows - 1, columns);
    screen_end();
    return tick_ms;
}

static bool holds(struct area area, const struct input *input)
{
    return input->row >= area.top && input->row < area.top + area.height &&
           input->column >= area.left - PADDING && input->column < area.left + area.width + PADDING;
}

void frame_mouse(const struct input *input)
{
    const struct layer *layer = layer_top();
    bool is_press = input->mouse == MOUSE_PRESS, inside = holds(input_area, input);
    bool is_wheel = input->mouse == MOUSE_WHEEL_UP || input->mouse == MOUSE_WHEEL_DOWN;
    struct input local = *input;

    local.row -= input_area.top;
    local.column -= input_area.left;
    if (layer && (layer->kind->placement != PLACE_DOCK || (inside && (is_press || is_wheel)))) {
        if (inside || !is_press)
            layer_pass_input(&local);
    } else if (is_press && !holds(conversation, input)) {
        viewport_unselect();
        if (inside && !layer)
            editor_point(composer_editor(), local.row, MAX_OF(local.column, 0));
    } else {
        viewport_mouse(input);
    }
}

void frame_start_session(void)
{
    viewport_release();
    if (app.mini)
        mini_start_session();
}

void frame_finish(void)
{
    forget_surroundings();
    viewport_release();
    if (app.mini)
        mini_finish();
}
