/* Searching the conversation, from its end towards its start. */
#include <limits.h>

#include "tui/dialog/field.h"
#include "tui/dialog/sheet.h"
#include "tui/edit/editor.h"
#include "tui/slash.h"
#include "tui/view/call.h"
#include "tui/view/card.h"
#include "tui/view/viewport.h"
#include "tui/view/widgets.h"

static struct {
    struct editor *editor; /* NULL while no search is open */
    char *hit_id;
    int hit_row;
    bool failed;
} search;
static char *inline_query;

/* Spares the layout of cards that cannot match. Markup between words is not looked through. */
static bool may_hold(const struct card *card, const char *query)
{
    char *own = card->kind == CARD_USER   ? parts_text(card->parts)
                : card->kind == CARD_CALL ? json_text(json_get(card->data, "state"))
                                          : NULL;
    char *word = xstrndup(query, strcspn(query, " \"\\"));
    bool holds = str_holds(own ? own : buf_str(&card->text), word) ||
                 (card->kind == CARD_ENDING && json_get(card->data, "error"));

    free(word);
    free(own);
    return holds;
}

/* The nearest matching row past `from` in the direction of `step`, or -1. A phrase that is folded
 * counts for the row where it starts. */
static int matching_row(struct card *card, const char *query, int from, int step)
{
    const struct lines *rows = card_rows(card, viewport_width(), NULL);
    struct buf pair = {0};
    int count = (int)rows->len, row = MIN_OF(from, count) + step;

    for (; row >= 0 && row < count; row += step) {
        const struct line *line = &rows->at[row], *next = row + 1 < count ? line + 1 : NULL;

        buf_set_len(&pair, 0);
        line_copy_text(&pair, line, 0, line->width);
        size_t own = pair.len;

        if (next && next->joint != JOINT_NEWLINE) {
            buf_add_str(&pair, next->joint == JOINT_SPACE ? " " : "");
            line_copy_text(&pair, next, 0, next->width);
        }
        const char *found = strcasestr(buf_str(&pair), query);

        if (found && (size_t)(found - buf_str(&pair)) < own)
            break;
    }
    buf_release(&pair);
    return row < count ? MAX_OF(row, -1) : -1;
}

/* Opens a card whose match is in a part that was not on show. */
static int find_in(struct card *card, const char *query, int step)
{
    int from = step < 0 ? INT_MAX : -1;

    if (!may_hold(card, query))
        return -1;
    int row = matching_row(card, query, from, step);
    enum depth depth = card->depth;

    if (row >= 0 || card->kind == CARD_TEXT)
        return row;
    card->depth = DEPTH_WHOLE;
    card->width = 0;
    if ((row = matching_row(card, query, from, step)) < 0) {
        card->depth = depth;
        card->width = 0;
    }
    chat.revision++;
    return row;
}

static void seek(int step)
{
    const char *query = editor_text(search.editor);
    struct card *card = chat_find(search.hit_id);
    size_t end = chat_end(), at = card ? card->index : end;
    int row = card && *query ? matching_row(card, query, search.hit_row, step) : -1;

    /* All the way round, ending with the card it began in. */
    for (size_t tried = 0; *query && row < 0 && tried < end; tried++) {
        at = (at + end + step) % end;
        row = find_in(card = chat.cards.at[at], query, step);
    }
    search.failed = *query && row < 0;
    search.hit_row = row;
    str_set(&search.hit_id, row < 0 ? NULL : card->id);
    viewport_mark(query, row < 0 ? NULL : card, row);
    if (row >= 0)
        viewport_reveal(card, row + 1);
}

static void restart(void)
{
    str_set(&search.hit_id, NULL);
    if (search.editor)
        seek(-1);
}

static void draw(void *self, struct canvas *canvas)
{
    struct editor_view view = {canvas->width - 6, 1};
    struct lines typed = {0};
    struct line *row = lines_push(&canvas->rows);

    (void)self;
    line_str(row, STYLE(ROLE_TEXT, ATTR_BOLD), "Find: ");
    editor_layout(search.editor, &typed, &view);
    canvas->caret_row = 0;
    canvas->caret_column = row->width + view.caret_column;
    line_append(row, &typed.at[0]);
    row = lines_push(&canvas->rows);
    line_str(row, STYLE(ROLE_WARNING), search.failed ? "No match  " : "");
    put_hints(row, canvas->width, HINTS("enter ↑", "earlier", "↓", "later", "esc", "close"));
    lines_release(&typed);
}

static bool on_input(void *self, const struct input *input)
{
    (void)self;
    if (input->kind == INPUT_PASTE) {
        editor_insert(search.editor, input->text);
        restart();
    } else if (input->kind != INPUT_KEY) {
        return false;
    } else if (key_plain(input->key, KEY_ENTER) || key_plain(input->key, KEY_UP)) {
        seek(-1);
    } else if (key_plain(input->key, KEY_DOWN)) {
        seek(1);
    } else if (editor_key(search.editor, input->key)) {
        restart();
    } else {
        return false;
    }
    return true;
}

static void on_free(void *self)
{
    (void)self;
    editor_free(search.editor);
    free(search.hit_id);
    memset(&search, 0, sizeof(search));
    viewport_mark(NULL, NULL, 0);
}

static void put_matches(struct lines *out, const char *source, struct slice text, const char *query,
                        int width)
{
    for (struct slice piece; slice_line(&text, &piece);) {
        char *line = slice_dup(slice_trim(piece));
        const char *found = strcasestr(line, query);

        if (found) {
            size_t from = utf8_boundary(slice_of(line), MAX_OF(found - line - width / 3, 0));
            struct line *row = lines_push(out);

            line_printf(row, STYLE(ROLE_MUTED), "%-8s%s", source, from ? "…" : "");
            line_str(row, STYLE(ROLE_TEXT), line + from);
            line_truncate(row, width);
        }
        free(line);
    }
}

static void draw_matches(struct lines *out, const json *data, int width)
{
    const char *query = json_str(data, NULL);
    size_t before = out->len;

    for (size_t i = 0; i < chat_end(); i++) {
        const struct card *card = chat.cards.at[i];
        bool is_call = card->kind == CARD_CALL, is_user = card->kind == CARD_USER;
        char *own = is_call ? call_label(card->data) : is_user ? parts_text(card->parts) : NULL;
        char *source =
            is_call ? xasprintf("#%d", chat_handle(card)) : xstrdup(is_user ? "you" : "agent");

        put_matches(out, source, own ? slice_of(own) : buf_slice(&card->text), query, width);
        if (is_call)
            put_matches(out, source, call_output(card->data), query, width);
        free(source);
        free(own);
    }
    if (out->len == before)
        line_str(lines_push(out), STYLE(ROLE_WARNING), "No match");
}

static void print_matches(void)
{
    sheet_open(&(struct sheet_spec){"Matching lines", draw_matches, json_string(inline_query)});
}

/* What was printed cannot be scrolled to, so the lines that match are printed again. */
static void find_inline(const char *query, const json *context)
{
    (void)context;
    str_set(&inline_query, query);
    chat_load_older(true, print_matches);
}

static void find(const char *arguments)
{
    static const struct layer_kind kind = {PLACE_DOCK, draw, on_input, on_free};

    if (app.mini) {
        if (*arguments)
            find_inline(arguments, NULL);
        else
            field_open("Find", NULL, false, find_inline, NULL);
        return;
    }
    if (search.editor)
        return;
    search.editor = editor_new(EDITOR_ONE_LINE);
    editor_set(search.editor, arguments);
    layer_open(&kind, &search);
    chat_load_older(true, restart);
}

const struct slash slash_find[] = {
    {"find", "messages_search", find, true, "Search this conversation", "[TEXT]"},
    {0},
};
