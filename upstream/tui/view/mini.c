/* The inline view. Each row of the conversation is printed once, when it can no longer change, and
 * is then the terminal's. Below that, a live region holds what is still arriving and the dock. */
#include "base/identity.h"
#include "base/map.h"
#include "tui/compose/complete.h"
#include "tui/term/scrollback.h"
#include "tui/term/terminal.h"
#include "tui/view/card.h"
#include "tui/view/dock.h"
#include "tui/view/frame.h"
#include "tui/view/widgets.h"

enum { MAX_LAYER_ROWS = 20 };

static struct {
    struct map printed; /* the ids of the cards that are done with */
    char *partial_id;   /* the card of which only the first rows are */
    size_t partial_rows;
    int partial_width;
    bool skips_history, introduced;
} mini;

static void forget_progress(void)
{
    map_release(&mini.printed, NULL);
    str_set(&mini.partial_id, NULL);
}

void mini_start_session(void)
{
    struct line line = {0};

    forget_progress();
    mini.skips_history = app.session && json_get(app.flags, "no-replay");
    if (mini.introduced)
        scrollback_commit(&line);
    if (!mini.introduced)
        line_printf(&line, STYLE(ROLE_MUTED), "%s %s%s", identity()->name, identity()->version,
                    app.session ? " · " : "");
    if (mini.introduced || app.session)
        line_printf(&line, STYLE(ROLE_TEXT, ATTR_BOLD), "%s%s", mini.introduced ? "── " : "",
                    brief_title(app.session));
    scrollback_commit(&line);
    line_release(&line);
    mini.introduced = true;
}

static size_t first_unprinted(void)
{
    size_t at = chat_end();

    while (at && !map_get(&mini.printed, chat.cards.at[at - 1]->id))
        at--;
    return at;
}

/* Prints what has settled of a card if `in_turn`, and appends the rest to `live`. Says whether the
 * card is done with. */
static bool pass_card(struct lines *live, struct card *card, bool in_turn, int width,
                      size_t most_live)
{
    bool continues = str_is(card->id, mini.partial_id);
    size_t from = continues ? mini.partial_rows : 0, settled;

    /* At another width, the rows printed so far would be different ones. */
    width = continues ? mini.partial_width : width;
    const struct lines *rows = card_rows(card, width, &settled);
    bool done = in_turn && card_is_settled(card);

    settled = done ? rows->len : in_turn ? settled : 0;
    if (!from && rows->len && card_has_gap(card, width)) {
        if (settled)
            scrollback_commit(&(struct line){0});
        else
            lines_push(live);
    }
    for (; from < settled; from++)
        scrollback_commit(&rows->at[from]);
    for (size_t i = MAX_OF(from, rows->len - MIN_OF(rows->len, most_live)); i < rows->len; i++)
        line_append(lines_push(live), &rows->at[i]);
    if (in_turn) {
        str_set(&mini.partial_id, done || !from ? NULL : card->id);
        mini.partial_rows = from;
        mini.partial_width = width;
    }
    return done;
}

static void pass_cards(struct lines *live, int width, size_t most_live)
{
    bool in_turn = true;

    if (chat.loading)
        return;
    for (size_t i = first_unprinted(); i < chat_end(); i++) {
        struct card *card = chat.cards.at[i];

        if (!mini.skips_history || card_is_live(card))
            in_turn = pass_card(live, card, in_turn, width, most_live);
        if (in_turn)
            map_put(&mini.printed, card->id, card);
    }
    mini.skips_history = false;
}

int mini_paint(void)
{
    const struct layer *layer = layer_top();
    int width = MAX_OF(terminal_columns() - 1, 6), rows = terminal_rows();
    bool is_tall = !layer || layer->kind->placement != PLACE_DIALOG;
    struct dock dock = {{width, is_tall ? rows : MIN_OF(rows, MAX_LAYER_ROWS)}};
    struct lines live = {0};

    pass_cards(&live, width, rows);
    dock_draw(&dock, layer);
    int caret_row = dock.canvas.caret_row < 0 ? -1 : (int)live.len + dock.canvas.caret_row;
    int room = rows - (int)dock.canvas.rows.len - 1;

    lines_take(&live, &dock.canvas.rows);
    if (!layer)
        complete_draw(&live, width, room);
    scrollback_paint(&live, caret_row, dock.canvas.caret_column);
    lines_release(&dock.canvas.rows);
    lines_release(&live);
    return dock.tick_ms;
}

void mini_finish(void)
{
    struct lines live = {0};

    pass_cards(&live, MAX_OF(terminal_columns() - 1, 6), SIZE_MAX);
    for (size_t i = 0; i < live.len; i++)
        scrollback_commit(&live.at[i]);
    scrollback_paint(&(struct lines){0}, -1, 0);
    lines_release(&live);
    forget_progress();
}
