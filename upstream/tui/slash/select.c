/* Going through the actions with the arrow keys, to open one where it stands. */
#include "tui/compose/composer.h"
#include "tui/slash.h"
#include "tui/term/keymap.h"
#include "tui/view/card.h"
#include "tui/view/viewport.h"
#include "tui/view/widgets.h"

static char *chosen_id; /* NULL while nothing is selected */

static bool can_open(struct card *card)
{
    return (card->kind == CARD_CALL || card->kind == CARD_REASONING) &&
           card_rows(card, viewport_width(), NULL)->len;
}

/* Selects the nearest action past `from` in the direction of `step`. */
static bool choose_past(size_t from, int step)
{
    for (size_t at = from + step; at < chat_end(); at += step) {
        if (can_open(chat.cards.at[at])) {
            str_set(&chosen_id, chat.cards.at[at]->id);
            viewport_choose(chat.cards.at[at]);
            return true;
        }
    }
    return false;
}

static void draw(void *self, struct canvas *canvas)
{
    (void)self;
    line_str(lines_push(&canvas->rows), STYLE(ROLE_TEXT, ATTR_BOLD), "Actions");
    put_hints(lines_push(&canvas->rows), canvas->width,
              HINTS("↑↓", "select", "enter", "open or close", "esc", "back"));
}

static void finish(void)
{
    layer_close(&chosen_id);
    viewport_follow();
}

static bool on_input(void *self, const struct input *input)
{
    struct card *card = chat_find(chosen_id);
    bool is_key = input->kind == INPUT_KEY;

    (void)self;
    if (!card) {
        finish();
    } else if (is_key &&
               (key_plain(input->key, KEY_UP) || key_does(input->key, "messages_select"))) {
        if (!choose_past(card->index, -1) && chat.cursor)
            chat_load_older(false, NULL);
    } else if (is_key && input->key.code == KEY_DOWN) {
        if (!choose_past(card->index, 1))
            finish();
    } else if (is_key && key_plain(input->key, KEY_ENTER)) {
        if (viewport_open(card))
            layer_close(&chosen_id);
    } else if (is_key && key_is_text(input->key) && !json_get(app.session, "parentID")) {
        layer_close(&chosen_id);
        composer_key(input->key);
    } else {
        return false;
    }
    return true;
}

static void on_free(void *self)
{
    (void)self;
    str_set(&chosen_id, NULL);
    viewport_choose(NULL);
}

static void select_action(const char *arguments)
{
    static const struct layer_kind kind = {PLACE_DOCK, draw, on_input, on_free};

    /* Inline, what was printed stays as it is. */
    if (app.mini) {
        slash_run("calls", arguments);
        return;
    }
    if (chosen_id)
        return;
    size_t below = MIN_OF(viewport_last() + 1, chat_end());

    if (choose_past(below, -1) || choose_past(below - 1, 1))
        layer_open(&kind, &chosen_id);
    else
        app_notice(ROLE_INFO, "There is no action to select");
}

const struct slash slash_select[] = {
    {"actions", "messages_select", select_action, true, "Select an action and open it in place"},
    {0},
};
