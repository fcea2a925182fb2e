#include <ctype.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "tui/compose/outbox.h"
#include "tui/dialog/sheet.h"
#include "tui/review/desk.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/term/keymap.h"

enum { MAX_NAME_BYTES = 150 };

static void start_run(struct desk *desk)
{
    json *body = json_build("{sessionID:s, workspace:s, model:s, variant:s}", sync_id(),
                            json_str(app.paths, "directory"), choice_model(), choice_variant());

    REQUEST_OR_FAIL(desk, desk_take_state, desk_body(desk, body), "POST /review/run?directory=%s",
                    desk->directory);
}

static const char *selected_comment(const struct desk *desk)
{
    const char *id = desk_stop(desk) ? desk_stop(desk)->comment_id : NULL;

    if (!id)
        app_notice(ROLE_INFO, "Move to a comment first; J goes to the next");
    return id;
}

static void judge(struct desk *desk, const char *status)
{
    const char *id = selected_comment(desk);

    if (id)
        REQUEST_OR_FAIL(desk, desk_take_state, desk_body(desk, json_build("{status:s}", status)),
                        "PATCH /review/comment/%s?directory=%s", id, desk->directory);
}

static void agree(struct desk *desk)
{
    judge(desk, "agreed");
}

static void dismiss(struct desk *desk)
{
    judge(desk, "dismissed");
}

static void reopen(struct desk *desk)
{
    judge(desk, "open");
}

static void delete_comment(struct desk *desk)
{
    const char *id = selected_comment(desk);

    if (id)
        REQUEST_OR_FAIL(desk, desk_take_state, NULL,
                        "DELETE /review/comment/%s?directory=%s&target=%s&version=%s", id,
                        desk->directory, desk->target, json_str_or(desk->review, "version", ""));
}

static void start_comment(struct desk *desk)
{
    const struct stop *stop = desk_stop(desk);

    if (!stop || !json_get(desk_file(desk), "status"))
        return;
    desk->editor = editor_new(0);
    editor_insert(desk->editor, slice_of(json_str_or(desk->draft, "text", "")));
    slot_set(
        &desk->draft,
        desk_body(desk, json_build("{path:s, line:o, side:s}", json_str(desk_file(desk), "path"),
                                   stop->line ? json_number((double)stop->line) : NULL,
                                   stop->old ? "old" : "new")));
}

static void close_editor(struct desk *desk)
{
    editor_free(desk->editor);
    desk->editor = NULL;
    slot_set(&desk->draft, NULL);
}

/* After a failure the text is still there. If the diff is gone, the line's number means nothing. */
static void comment_saved(void *self, struct api_result *result)
{
    struct desk *desk = self;

    desk->saving = false;
    if (result->status == 409) {
        json *unplaced = json_copy(desk->draft);

        close_editor(desk);
        desk->draft = unplaced;
        desk_reload(desk);
        app_notice(ROLE_ERROR,
                   "The diff has changed. Find the line and press c: your text is kept");
        return;
    }
    if (!result->error)
        close_editor(desk);
    desk_take_state(desk, result);
}

static void write_comment(struct desk *desk, const struct input *input)
{
    if (input->kind == INPUT_PASTE)
        editor_insert(desk->editor, input->text);
    if (input->kind != INPUT_KEY)
        return;

    bool submits = key_plain(input->key, KEY_ENTER);
    if (input->key.code == KEY_ESCAPE || key_does(input->key, "input_clear") ||
        (submits && str_blank(editor_text(desk->editor)))) {
        close_editor(desk);
    } else if (submits) {
        json_set_str(desk->draft, "text", editor_text(desk->editor));
        desk->saving = true;
        REQUEST_OR_FAIL(desk, comment_saved, desk_body(desk, json_copy(desk->draft)),
                        "POST /review/comment?directory=%s", desk->directory);
    } else {
        editor_key(desk->editor, input->key);
    }
}

/* The screen may have been closed meanwhile, but the comments count as sent. */
static void have_request(void *owner, struct api_result *result)
{
    const struct layer *top = layer_top();

    (void)owner;
    if (top && top->kind->input == desk_input)
        layer_close(top->self);
    if (choice_find_agent("build"))
        choice_set_agent("build");
    outbox_verbatim(json_str_or(result->body, "text", ""));
}

static void send_agreed(struct desk *desk)
{
    REQUEST(NULL, have_request, desk_body(desk, json_object()), "POST /review/send?directory=%s",
            desk->directory);
}

static void have_export(void *self, struct api_result *result)
{
    const struct desk *desk = self;
    char *about =
        xasprintf("%s-%s", path_name(json_str_or(desk->review, "root", "")), desk->target);
    struct error err = {0};

    for (char *at = about; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '-';

    char *name = xasprintf("exports/review-%.*s.md", MAX_NAME_BYTES, about),
         *path = root_path(ROOT_DATA, name);
    if (file_replace(path, slice_of(json_str(result->body, "markdown")), 0600, &err) < 0)
        app_notice(ROLE_ERROR, "%s", err.message);
    else
        app_notice(ROLE_SUCCESS, "Saved as %s", path);
    error_release(&err);
    free(path);
    free(name);
    free(about);
}

static void export_review(struct desk *desk)
{
    REQUEST(desk, have_export, NULL, "GET /review/export?directory=%s&target=%s&version=%s",
            desk->directory, desk->target, json_str_or(desk->review, "version", ""));
}

static void tick(struct desk *desk)
{
    if (!json_get(desk_file(desk), "status"))
        return;

    json *body = json_build("{path:s, viewed:b}", json_str(desk_file(desk), "path"),
                            !desk->files.at[desk->file].viewed);
    REQUEST_OR_FAIL(desk, desk_take_state, desk_body(desk, body), "PUT /review/viewed?directory=%s",
                    desk->directory);
}

static void go_to_file(struct desk *desk, int file)
{
    file = MAX_OF(MIN_OF(file, (int)desk->files.len - 1), 0);
    if (file != desk->file)
        desk_select(desk, file, 0);
}

static void next_file(struct desk *desk)
{
    go_to_file(desk, desk->file + 1);
}

static void previous_file(struct desk *desk)
{
    go_to_file(desk, desk->file - 1);
}

static void jump(struct desk *desk, int direction)
{
    int count = (int)desk->files.len;

    desk->in_list = false;
    if (desk_seek_comment(desk, desk->cursor + direction, direction))
        return;
    for (int i = 1; i <= count; i++) {
        int file = (desk->file + direction * i + count) % count;

        if (desk->files.at[file].comments) {
            desk_select(desk, file, direction);
            return;
        }
    }
    app_notice(ROLE_INFO, "There are no comments yet");
}

static void next_comment(struct desk *desk)
{
    jump(desk, 1);
}

static void previous_comment(struct desk *desk)
{
    jump(desk, -1);
}

static void switch_pane(struct desk *desk)
{
    desk->in_list = !desk->in_list;
}

static void show_summary(struct desk *desk)
{
    sheet_show_text("Assessment", json_str_or(desk->review, "summary", "There is none yet."));
}

static void close_desk(struct desk *desk)
{
    layer_close(desk);
}

static void show_keys(struct desk *desk);

static const struct {
    const char *keys, *meaning;
    void (*act)(struct desk *desk);
} bindings[] = {
    {"r", "have the agent review; esc stops it", start_run},
    {"a", "agree with the comment", agree},
    {"d", "dismiss it", dismiss},
    {"o", "reopen it", reopen},
    {"D", "delete it", delete_comment},
    {"c", "comment on the line or, on its heading, the file", start_comment},
    {"f", "send the agreed comments to be fixed", send_agreed},
    {"e", "export as Markdown", export_review},
    {"n]", "next file; tab moves to the list", next_file},
    {"p[", "previous file", previous_file},
    {"J", "next comment", next_comment},
    {"K", "previous comment", previous_comment},
    {"v", "tick the file as viewed", tick},
    {"s", "show all of the assessment", show_summary},
    {"u", "reload the diff", desk_reload},
    {"?", "list these keys", show_keys},
    {"q", "close", close_desk},
};

static void show_keys(struct desk *desk)
{
    struct buf text = {0};

    (void)desk;
    for (size_t i = 0; i < ARRAY_LEN(bindings); i++)
        buf_printf(&text, "%c %-3s %s\n", bindings[i].keys[0], bindings[i].keys + 1,
                   bindings[i].meaning);
    sheet_show_text("Review keys", text.data);
    buf_release(&text);
}

static bool move(struct desk *desk, const struct input *input)
{
    bool in_list = input->kind == INPUT_MOUSE ? input->column >= desk->list_column : desk->in_list;
    int place = in_list ? desk->file : desk->cursor;

    if (input->kind == INPUT_KEY && (key_plain(input->key, 'j') || key_plain(input->key, 'k')))
        place += input->key.code == 'j' ? 1 : -1;
    else if (!scroll_by_input(input, &place, MAX_OF(desk->body_rows - 2, 1)))
        return false;
    if (in_list)
        go_to_file(desk, place);
    else
        desk->cursor = MAX_OF(MIN_OF(place, (int)desk->page.stops.len - 1), 0);
    return true;
}

static void click(struct desk *desk, const struct input *input)
{
    int row = input->row - desk->body_row;

    if (row < 0 || row >= desk->body_rows)
        return;
    desk->in_list = false;
    if (input->column >= desk->list_column)
        go_to_file(desk, desk->list_top + row);
    else
        VEC_EACH (stop, desk->page.stops)
            if ((int)stop->row <= desk->top + row)
                desk->cursor = (int)(stop - desk->page.stops.at);
}

static bool press(struct desk *desk, struct key key)
{
    if (key.code == KEY_ESCAPE && desk_is_running(desk)) {
        REQUEST_OR_FAIL(desk, desk_take_state, desk_body(desk, json_object()),
                        "POST /review/stop?directory=%s", desk->directory);
        return true;
    }
    if (key.code == KEY_TAB || (desk->in_list && key_plain(key, KEY_ENTER))) {
        switch_pane(desk);
        return true;
    }
    for (size_t i = 0;
         key_is_text(key) && key.code > ' ' && key.code <= '~' && i < ARRAY_LEN(bindings); i++) {
        if (strchr(bindings[i].keys, (int)key.code) && (desk->review || key.code == 'q')) {
            bindings[i].act(desk);
            return true;
        }
    }
    return false;
}

bool desk_input(void *self, const struct input *input)
{
    struct desk *desk = self;

    /* Several keys can come between two frames. */
    if (desk->page.width)
        desk_lay_out(desk, desk->page.width);
    if (desk->editor && !desk->saving)
        write_comment(desk, input);
    else if (desk->editor || move(desk, input))
        return true;
    else if (input->kind == INPUT_MOUSE && input->mouse == MOUSE_PRESS)
        click(desk, input);
    else if (input->kind == INPUT_KEY)
        return press(desk, input->key);
    return true;
}
