/* The agent's questions, one after another. The last row of each takes the user's own words. */
#include "tui/dialog/ask.h"
#include "tui/edit/editor.h"
#include "tui/term/keymap.h"
#include "tui/view/widgets.h"

struct quiz {
    json *request, *answers; /* the latter of the questions before this one */
    json *ticked;            /* by label */
    struct editor *own;
    int selected;
};

static const json *present(const struct quiz *quiz)
{
    return list_item(json_get(quiz->request, "questions"), (int)json_count(quiz->answers));
}

static int option_count(const struct quiz *quiz)
{
    return (int)json_count(json_get(present(quiz), "options"));
}

static bool is_multiple(const struct quiz *quiz)
{
    return json_bool(present(quiz), "multiple", false);
}

static void draw_option(const struct quiz *quiz, struct lines *out, const json *option, int index,
                        int width)
{
    const char *label = json_str_or(option, "label", "");
    struct line *row = list_row(out, index == quiz->selected);

    line_printf(row, STYLE(ROLE_MUTED), "%d. ", index + 1);
    if (is_multiple(quiz))
        line_str(row, STYLE(ROLE_TEXT), json_get(quiz->ticked, label) ? "[x] " : "[ ] ");
    line_str(row, STYLE(index == quiz->selected ? ROLE_PRIMARY : ROLE_TEXT), label);
    put_text(out, STYLE(ROLE_MUTED), json_str(option, "description"), width, 5);
}

/* Gives the last row of what is selected. */
static int draw_choices(struct quiz *quiz, struct canvas *body)
{
    struct editor_view view = {body->width - 5, 1, "Type your own answer"};
    struct lines typed = {0};
    int index = 0, focus = 0;

    put_text(&body->rows, STYLE(ROLE_TEXT), json_str(present(quiz), "question"), body->width, 0);
    lines_push(&body->rows);
    JSON_EACH (option, json_get(present(quiz), "options")) {
        draw_option(quiz, &body->rows, option, index, body->width);
        focus = index++ == quiz->selected ? (int)body->rows.len - 1 : focus;
    }
    struct line *row = list_row(&body->rows, index == quiz->selected);

    line_printf(row, STYLE(ROLE_MUTED), "%d. ", index + 1);
    editor_layout(quiz->own, &typed, &view);
    body->caret_column = row->width + view.caret_column;
    line_append(row, &typed.at[0]);
    lines_release(&typed);
    if (index == quiz->selected)
        focus = body->caret_row = (int)body->rows.len - 1;
    return focus;
}

static void draw(void *self, struct canvas *canvas)
{
    struct quiz *quiz = self;
    struct canvas body = {canvas->width, .caret_row = -1};
    struct line *title = lines_push(&canvas->rows);
    size_t count = json_count(json_get(quiz->request, "questions"));
    int room = MAX_OF(canvas->height - 2, 1), top = list_scroll(0, draw_choices(quiz, &body), room);

    line_str(title, STYLE(ROLE_WARNING, ATTR_BOLD),
             json_str_or(present(quiz), "header", "Question"));
    if (count > 1)
        line_printf(title, STYLE(ROLE_MUTED), " · %zu of %zu", json_count(quiz->answers) + 1,
                    count);
    ask_put_origin(title, quiz->request);
    for (int i = top; i < MIN_OF((int)body.rows.len, top + room); i++)
        line_append(lines_push(&canvas->rows), &body.rows.at[i]);
    canvas->caret_row = body.caret_row < 0 ? -1 : body.caret_row - top + 1;
    canvas->caret_column = body.caret_column;
    put_hints(lines_push(&canvas->rows), canvas->width,
              HINTS("↑↓", "select", is_multiple(quiz) ? "space" : "", "tick", "enter", "answer",
                    json_first(quiz->answers) ? "shift+tab" : "", "back", "esc", "dismiss"));
    lines_release(&body.rows);
}

static void start_question(struct quiz *quiz)
{
    slot_set(&quiz->ticked, json_object());
    editor_set(quiz->own, NULL);
    quiz->selected = 0;
}

static void answer(struct quiz *quiz)
{
    const json *options = json_get(present(quiz), "options");
    const char *own = editor_text(quiz->own);
    bool on_own = quiz->selected == option_count(quiz);
    json *labels = json_array();

    JSON_EACH (option, options)
        if (json_get(quiz->ticked, json_str_or(option, "label", "")))
            json_append(labels, json_copy(json_get(option, "label")));
    if (!str_blank(own) && (on_own || is_multiple(quiz)))
        json_append(labels, json_string(own));
    if (!json_first(labels))
        json_append(labels, json_copy(json_get(list_item(options, quiz->selected), "label")));
    if (!json_first(labels)) {
        json_free(labels);
        return;
    }
    json_append(quiz->answers, labels);
    if (present(quiz))
        start_question(quiz);
    else
        ask_reply("question", "reply", json_build("{answers:c}", quiz->answers));
}

static void pick(struct quiz *quiz, int index)
{
    const char *label = json_str(list_item(json_get(present(quiz), "options"), index), "label");

    quiz->selected = index;
    if (label && is_multiple(quiz))
        json_set(quiz->ticked, label, json_get(quiz->ticked, label) ? NULL : json_boolean(true));
    else if (label)
        answer(quiz);
}

static bool on_input(void *self, const struct input *input)
{
    struct quiz *quiz = self;
    struct key key = input->key;
    int count = option_count(quiz);
    bool on_own = quiz->selected == count;

    if (input->kind == INPUT_PASTE) {
        quiz->selected = count;
        editor_insert(quiz->own, input->text);
    } else if (input->kind != INPUT_KEY || key.code == KEY_PAGE_UP || key.code == KEY_PAGE_DOWN) {
        return false;
    } else if (key.code == KEY_ESCAPE || key_does(key, "input_clear")) {
        ask_reply("question", "reject", NULL);
    } else if (key_plain(key, KEY_ENTER)) {
        answer(quiz);
    } else if (key.code == KEY_TAB && key.mods == MOD_SHIFT) {
        json_free(json_detach(quiz->answers, json_last(quiz->answers)));
        start_question(quiz);
    } else if (!on_own && key_is_text(key) && key.code >= '1' &&
               key.code <= '1' + (unsigned)MIN_OF(count, 8)) {
        pick(quiz, (int)(key.code - '1'));
    } else if (!on_own && key_plain(key, ' ')) {
        pick(quiz, quiz->selected);
    } else if (!list_move(input, &quiz->selected, count + 1, count)) {
        quiz->selected = key_is_text(key) ? count : quiz->selected;
        return quiz->selected == count && editor_key(quiz->own, key);
    }
    return true;
}

static void on_free(void *self)
{
    struct quiz *quiz = self;

    editor_free(quiz->own);
    json_free(quiz->request);
    json_free(quiz->answers);
    json_free(quiz->ticked);
    free(quiz);
    ask_closed();
}

void *quiz_open(const json *request)
{
    static const struct layer_kind kind = {PLACE_DOCK, draw, on_input, on_free, .urgent = true};
    struct quiz *quiz = xmalloc(sizeof(*quiz));

    *quiz =
        (struct quiz){json_copy(request), json_array(), json_object(), editor_new(EDITOR_ONE_LINE)};
    layer_open(&kind, quiz);
    return quiz;
}
