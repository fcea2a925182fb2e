/* A request for permission. All that would be allowed can be read, however long it is. */
#include "base/path.h"
#include "tui/dialog/ask.h"
#include "tui/dialog/sheet.h"
#include "tui/edit/editor.h"
#include "tui/term/keymap.h"
#include "tui/text/diff.h"
#include "tui/text/highlight.h"
#include "tui/text/wrap.h"
#include "tui/view/widgets.h"

enum { ONCE, ALWAYS, KEEP, REJECT, BUTTONS };

static const char *const labels[] = {"y Yes", "a Always", "k Always, and keep", "n No", NULL};
static const char shortcuts[] = "yakn";

struct permit {
    json *request;
    struct lines body;
    int width, top, page, button;
    bool scope_is_whole;   /* what "always" would allow was all on the screen */
    struct editor *reason; /* once the user has said no */
};

static const char *question_for(const json *request)
{
    static const char *const questions[][2] = {
        {"bash", "Run this command?"},
        {"edit", "Make this change?"},
        {"read", "Read this file?"},
        {"external_directory", "Reach outside the project?"},
        {"webfetch", "Fetch this page?"},
        {"private_address", "Reach this address on a private network?"},
        {"task", "Start this subagent?"},
        {"doom_loop", "Repeat the same call again?"},
    };

    for (size_t i = 0; i < ARRAY_LEN(questions); i++)
        if (json_is(request, "permission", questions[i][0]))
            return questions[i][1];
    return NULL;
}

static void draw_body(struct lines *out, const json *request, int width)
{
    const json *metadata = json_get(request, "metadata");
    const char *command = json_str(metadata, "command"), *diff = json_str(metadata, "diff");
    const char *path = json_str(metadata, "filepath");
    bool is_plain = !command && str_blank(diff);

    if (command)
        highlight_code(out, slice_of(command), "sh", 0, width);
    if (path && (str_blank(diff) || !json_is(request, "permission", "edit")))
        put_text(out, STYLE(ROLE_TEXT),
                 path_shorten(json_str_or(app.paths, "directory", "/"), path), width, 0);
    JSON_EACH (pattern, json_get(request, "patterns"))
        if ((is_plain && !path && !json_is(pattern, NULL, "*")) || !str_blank(diff))
            put_text(out, STYLE(ROLE_TEXT), json_str(pattern, NULL), width, 0);
    if (!str_blank(diff))
        diff_render(
            out, slice_of(diff),
            &(struct diff_view){NULL, width, 0, json_count(json_get(request, "patterns")) > 1});
    JSON_EACH (member, is_plain && !path ? metadata : NULL) {
        char *value = json_str(member, NULL) ? xstrdup(json_str(member, NULL)) : json_text(member);
        char *text = xasprintf("%s: %s", json_key(member), value);

        put_text(out, STYLE(ROLE_MUTED), text, width, 0);
        free(text);
        free(value);
    }
    put_text(out, STYLE(ROLE_MUTED), json_str(request, "reason"), width, 0);
}

static void draw_scope(struct canvas *foot, struct permit *permit)
{
    bool considered = permit->button == ALWAYS || permit->button == KEEP;
    const json *always = json_get(permit->request, "always");
    struct line scope = {0}, *row = &scope;

    line_str(row, STYLE(ROLE_MUTED),
             permit->button == KEEP ? "Always, in later runs too, allows "
                                    : "Always, until exit, allows ");
    line_str(row, STYLE(ROLE_MUTED), json_str(permit->request, "permission"));
    JSON_EACH (pattern, always)
        line_printf(row, STYLE(ROLE_MUTED), "%s %s", pattern == json_first(always) ? ":" : ",",
                    json_is(pattern, NULL, "*") ? "all of them" : json_str_or(pattern, NULL, ""));
    /* It is spelt out once the user considers it. */
    permit->scope_is_whole = considered || (row->width <= foot->width && foot->height > 8);
    if (!considered)
        line_truncate(row, foot->width);
    if (considered || foot->height > 8)
        wrap_line(&foot->rows, row, &(struct wrap){foot->width});
    line_release(row);
}

static void draw_foot(struct permit *permit, struct canvas *foot)
{
    if (!permit->reason) {
        put_buttons(&foot->rows, labels, permit->button, foot->width);
        /* The choices show once their keys work. */
        for (size_t i = 0; i < foot->rows.len && ask_is_new(); i++)
            line_clear(&foot->rows.at[i]);
        permit->scope_is_whole = true;
        if (json_first(json_get(permit->request, "always")))
            draw_scope(foot, permit);
        return;
    }
    struct editor_view view = {foot->width, 1, "What should it do instead? (optional)"};

    editor_layout(permit->reason, &foot->rows, &view);
    foot->caret_row = 0;
    foot->caret_column = view.caret_column;
    put_hints(lines_push(&foot->rows), foot->width, HINTS("enter", "refuse", "esc", "back"));
}

static void draw(void *self, struct canvas *canvas)
{
    struct permit *permit = self;
    struct canvas foot = {canvas->width, canvas->height, .caret_row = -1};
    struct line *title = lines_push(&canvas->rows);
    const char *question = question_for(permit->request);

    if (question)
        line_str(title, STYLE(ROLE_WARNING, ATTR_BOLD), question);
    else
        line_printf(title, STYLE(ROLE_WARNING, ATTR_BOLD), "Allow %s?",
                    json_str_or(permit->request, "permission", ""));
    ask_put_origin(title, permit->request);
    if (permit->width != canvas->width) {
        lines_release(&permit->body);
        draw_body(&permit->body, permit->request, permit->width = canvas->width);
    }
    draw_foot(permit, &foot);
    int count = (int)permit->body.len;

    permit->page = MAX_OF(canvas->height - 2 - (int)foot.rows.len, 1);
    permit->top = MAX_OF(MIN_OF(permit->top, count - permit->page), 0);
    for (int i = permit->top; i < MIN_OF(count, permit->top + permit->page); i++)
        line_append(lines_push(&canvas->rows), &permit->body.at[i]);
    struct line *gap = lines_push(&canvas->rows);

    if (count > permit->page)
        line_printf(gap, STYLE(ROLE_WARNING), "↑↓ scroll: %d rows above, %d below", permit->top,
                    count - permit->top - permit->page);
    canvas->caret_row = foot.caret_row < 0 ? -1 : (int)canvas->rows.len;
    canvas->caret_column = foot.caret_column;
    lines_take(&canvas->rows, &foot.rows);
    lines_release(&foot.rows);
}

static void refuse(const char *reason)
{
    ask_reply("permission", "reply",
              json_build("{reply:'reject', message:s}", str_blank(reason) ? NULL : reason));
}

static void press(struct permit *permit, int button)
{
    if (button == REJECT)
        permit->reason = editor_new(EDITOR_ONE_LINE);
    else if (button != ONCE && !permit->scope_is_whole)
        permit->button = button;
    else
        ask_reply(
            "permission", "reply",
            json_build("{reply:s, keep:b}", button == ONCE ? "once" : "always", button == KEEP));
}

static bool reason_input(struct permit *permit, const struct input *input)
{
    if (input->kind == INPUT_PASTE) {
        editor_insert(permit->reason, input->text);
    } else if (key_plain(input->key, KEY_ENTER)) {
        refuse(editor_text(permit->reason));
    } else if (input->key.code == KEY_ESCAPE || key_does(input->key, "input_clear")) {
        editor_free(permit->reason);
        permit->reason = NULL;
    } else if (input->kind == INPUT_KEY) {
        editor_key(permit->reason, input->key);
    }
    return true;
}

static bool on_input(void *self, const struct input *input)
{
    struct permit *permit = self;
    struct key key = input->key;
    const char *shortcut =
        key_is_text(key) && key.code && key.code < 128 ? strchr(shortcuts, (int)key.code) : NULL;

    if (permit->reason)
        return reason_input(permit, input);
    if ((int)permit->body.len > permit->page && scroll_by_input(input, &permit->top, permit->page))
        return true;
    if (input->kind != INPUT_KEY)
        return false;
    if (shortcut)
        press(permit, (int)(shortcut - shortcuts));
    else if (key_plain(key, KEY_ENTER))
        press(permit, permit->button);
    else if (key.code == KEY_ESCAPE || key_does(key, "input_clear"))
        refuse(NULL);
    else
        return buttons_key(key, &permit->button, BUTTONS);
    return true;
}

static void on_free(void *self)
{
    struct permit *permit = self;

    editor_free(permit->reason);
    lines_release(&permit->body);
    json_free(permit->request);
    free(permit);
    ask_closed();
}

void *permit_open(const json *request)
{
    static const struct layer_kind kind = {PLACE_DOCK, draw, on_input, on_free, .urgent = true};
    struct permit *permit = xcalloc(1, sizeof(*permit));

    permit->request = json_copy(request);
    layer_open(&kind, permit);
    return permit;
}
