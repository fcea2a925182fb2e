#include "base/path.h"
#include "tui/review/desk.h"
#include "tui/text/markdown.h"
#include "tui/view/widgets.h"

enum { LIST_MIN_WIDTH = 22, LIST_MAX_WIDTH = 44, BOTH_MIN_WIDTH = 70, EDITOR_ROWS = 6 };

bool desk_seek_comment(struct desk *desk, int from, int direction)
{
    for (int i = from; i >= 0 && i < (int)desk->page.stops.len; i += direction) {
        if (desk->page.stops.at[i].comment_id) {
            desk->cursor = i;
            return true;
        }
    }
    return false;
}

static void find_again(struct desk *desk, const struct stop *old)
{
    for (int i = 0; i < (int)desk->page.stops.len; i++) {
        const struct stop *stop = &desk->page.stops.at[i];

        if (old->comment_id && str_is(stop->comment_id, old->comment_id)) {
            desk->cursor = i;
            return;
        }
        if (!stop->comment_id && stop->line == old->line && stop->old == old->old)
            desk->cursor = i;
    }
}

void desk_lay_out(struct desk *desk, int width)
{
    /* While a reloaded patch is on its way, the old page stays. */
    if (!desk_file(desk) || (!desk->stale && desk->page.width == width) ||
        (!desk->patch && desk->page.stops.len))
        return;

    struct stop old = desk_stop(desk) ? *desk_stop(desk) : (struct stop){0};
    char *id = old.comment_id = xstrdup(old.comment_id);
    filepage_lay_out(&desk->page, desk_file(desk), desk->patch, json_get(desk->review, "comments"),
                     width);

    int last = (int)desk->page.stops.len - 1;
    desk->stale = false;
    desk->cursor = MIN_OF(desk->cursor, last);
    find_again(desk, &old);
    if (desk->patch && desk->seek) {
        desk_seek_comment(desk, desk->seek > 0 ? 0 : last, desk->seek);
        desk->seek = 0;
    }
    free(id);
}

static void draw_title(const struct desk *desk, struct line *row, int width)
{
    struct line right = {0};
    size_t open = 0, agreed = 0, files = json_count(json_get(desk->review, "files"));

    JSON_EACH (comment, json_get(desk->review, "comments")) {
        open += json_is(comment, "status", "open");
        agreed += json_is(comment, "status", "agreed");
    }
    line_str(row, STYLE(ROLE_TEXT, ATTR_BOLD), json_str_or(desk->review, "title", "Review"));
    if (desk_is_running(desk))
        line_str(&right, STYLE(ROLE_PRIMARY), "reviewing… ");
    if (desk->loading)
        line_str(&right, STYLE(ROLE_MUTED), "loading…");
    else
        line_printf(&right, STYLE(ROLE_MUTED), "%zu file%s · %zu open · %zu agreed", files,
                    files == 1 ? "" : "s", open, agreed);
    line_align_right(row, &right, width);
    line_release(&right);
}

static void draw_head(const struct desk *desk, struct canvas *canvas)
{
    struct lines *out = &canvas->rows;
    size_t most = 1 + MAX_OF(canvas->height / 4, 1);

    draw_title(desk, lines_push(out), canvas->width);
    if (json_str(desk->review, "run.error"))
        put_text(out, STYLE(ROLE_ERROR), json_str(desk->review, "run.error"), canvas->width, 0);
    else if (json_is(desk->review, "run.status", "stopped"))
        put_text(out, STYLE(ROLE_WARNING), "The review was stopped.", canvas->width, 0);
    markdown_render(out, slice_of(json_str(desk->review, "summary")), canvas->width,
                    STYLE(ROLE_TEXT));
    if (out->len > most) {
        lines_truncate(out, most);
        line_truncate(&out->at[most - 1], canvas->width - 12);
        line_str(&out->at[most - 1], STYLE(ROLE_MUTED), " (s: more)");
    }
    line_repeat(lines_push(out), STYLE(ROLE_BORDER, ATTR_FRAME), "─", canvas->width);
}

static const char *const *hints_for(const struct desk *desk)
{
    static const char *const writing[] = {"enter", "save",   "ctrl+j", "new line",
                                          "esc",   "cancel", NULL};
    static const char *const listing[] = {"↑↓", "file", "tab", "diff",  "v", "viewed",
                                          "?",  "keys", "q",   "close", NULL};
    static const char *const judging[] = {
        "a", "agree", "d", "dismiss", "o", "reopen", "D", "delete", "J/K", "next",
        "f", "fix",   "?", "keys",    "e", "export", "q", "close",  NULL};
    static const char *const running[] = {"esc",  "stop", "J/K",  "comments", "n/p",
                                          "file", "?",    "keys", NULL};
    static const char *const reading[] = {"r",   "review",   "c", "comment", "n/p", "file",
                                          "J/K", "comments", "f", "fix",     "?",   "keys",
                                          "e",   "export",   "q", "close",   NULL};

    if (desk->editor || desk->in_list)
        return desk->editor ? writing : listing;
    return desk_stop(desk) && desk_stop(desk)->comment_id ? judging
           : desk_is_running(desk)                        ? running
                                                          : reading;
}

static void draw_foot(const struct desk *desk, struct lines *out, struct editor_view *view)
{
    struct line *rule = lines_push(out);

    if (desk->editor && json_get(desk->draft, "line"))
        line_printf(rule, STYLE(ROLE_PRIMARY), "Comment on line %d ",
                    (int)json_int(desk->draft, "line", 0));
    else if (desk->editor)
        line_str(rule, STYLE(ROLE_PRIMARY), "Comment on the file ");
    line_repeat(rule, STYLE(ROLE_BORDER, ATTR_FRAME), "─", view->width - rule->width);
    if (desk->editor)
        editor_layout(desk->editor, out, view);
    put_hints(lines_push(out), view->width, hints_for(desk));
}

static void draw_file_row(const struct desk *desk, struct line *out, int index, int width)
{
    const struct desk_file *file = &desk->files.at[index];
    const char *path = json_str_or(file->info, "path", ""), *name = path_name(path);
    struct line row = {0}, right = {0};
    bool selected = index == desk->file;

    line_str(&row, STYLE(ROLE_PRIMARY, ATTR_FRAME), selected ? "› " : "  ");
    filepage_put_status(&row, file->info);
    line_str(&row, STYLE(file->viewed ? ROLE_MUTED : ROLE_TEXT, selected ? ATTR_BOLD : 0), name);
    if (name > path)
        line_printf(&row, STYLE(ROLE_MUTED), " %.*s", (int)(name - path - 1), path);
    line_str(&right, STYLE(ROLE_SUCCESS), file->viewed ? "✓" : "");
    if (file->comments)
        line_printf(&right, STYLE(ROLE_PRIMARY), "●%d", file->comments);
    line_align_right(&row, &right, width);
    if (selected && desk->in_list)
        line_mark(&row, 0, width, GROUND_SELECTED);
    line_append(out, &row);
    line_release(&right);
    line_release(&row);
}

static void draw_page_row(const struct desk *desk, struct line *out, size_t index)
{
    const struct stop *stop = desk_stop(desk);
    bool selected = stop && index >= stop->row && index < stop->row + stop->rows;

    line_str(out, STYLE(desk->in_list ? ROLE_MUTED : ROLE_PRIMARY, ATTR_FRAME | ATTR_BOLD),
             selected ? "› " : "  ");
    if (index < desk->page.rows.len)
        line_append(out, &desk->page.rows.at[index]);
}

/* A comment's line stays in sight with it. */
static void scroll_to_cursor(struct desk *desk)
{
    const struct stop *stop = desk_stop(desk);
    int rows = desk->body_rows, margin = MIN_OF(2, rows / 4);

    if (stop) {
        desk->top = MAX_OF(desk->top, (int)(stop->row + stop->rows) + margin - rows);
        desk->top =
            MIN_OF(desk->top, MIN_OF((int)stop->row - margin, (int)desk->page.rows.len - rows));
    }
    desk->top = MAX_OF(desk->top, 0);
    desk->list_top = list_scroll(desk->list_top, desk->file, rows);
}

static void draw_body(struct desk *desk, struct canvas *canvas)
{
    int width = canvas->width;
    bool both = width >= BOTH_MIN_WIDTH;
    int list_width = both            ? MIN_OF(MAX_OF(width / 4, LIST_MIN_WIDTH), LIST_MAX_WIDTH)
                     : desk->in_list ? width
                                     : 0;

    desk->list_column = width - list_width;
    desk_lay_out(desk, MAX_OF(both ? desk->list_column - 4 : width - 2, 8));
    scroll_to_cursor(desk);
    for (int i = 0; i < desk->body_rows; i++) {
        struct line *row = lines_push(&canvas->rows);

        if (!desk->files.len) {
            line_str(row, STYLE(ROLE_MUTED), !i && desk->review ? "There are no changes." : "");
            continue;
        }
        if (desk->list_column)
            draw_page_row(desk, row, (size_t)desk->top + i);
        line_pad(row, STYLE(ROLE_TEXT, ATTR_FRAME), desk->list_column - 1);
        line_str(row, STYLE(ROLE_BORDER, ATTR_FRAME), both ? "│" : "");
        if (list_width && desk->list_top + i < (int)desk->files.len)
            draw_file_row(desk, row, desk->list_top + i, list_width);
    }
}

void desk_draw(void *self, struct canvas *canvas)
{
    struct desk *desk = self;
    struct editor_view view = {canvas->width, MIN_OF(EDITOR_ROWS, MAX_OF(canvas->height / 4, 1))};
    struct lines foot = {0};

    draw_head(desk, canvas);
    draw_foot(desk, &foot, &view);
    desk->body_row = (int)canvas->rows.len;
    desk->body_rows = MAX_OF(canvas->height - desk->body_row - (int)foot.len, 1);
    draw_body(desk, canvas);
    if (desk->editor) {
        canvas->caret_row = (int)canvas->rows.len + 1 + view.caret_row;
        canvas->caret_column = view.caret_column;
    }
    lines_take(&canvas->rows, &foot);
    lines_release(&foot);
}
