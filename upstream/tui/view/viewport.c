#include "tui/view/viewport.h"

#include <limits.h>

#include "tui/state/sync.h"
#include "tui/term/screen.h"
#include "tui/view/card.h"
#include "tui/view/widgets.h"

/* Rows count from the card's gap, if it has one. {chat_end(), 0} is the end. */
struct place {
    size_t index;
    int row, column;
};

/* A place that outlasts changes to the list. */
struct bookmark {
    char *id;
    int row, column;
    int width, height; /* of the card when it was set */
};

static struct {
    struct area area;
    struct bookmark top; /* unset while following */
    struct bookmark pressed, dragged, hit;
    bool was_following; /* before the button went down */
    char *query, *chosen_id;
} view = {.area = {.width = 80}};

static int gap_of(const struct card *card)
{
    return card_has_gap(card, view.area.width);
}

static int height_of(size_t index)
{
    struct card *card = chat.cards.at[index];
    int rows = (int)card_rows(card, view.area.width, NULL)->len;

    return rows ? rows + gap_of(card) : 0;
}

/* NULL for a gap. */
static const struct line *row_at(struct place place)
{
    struct card *card = chat.cards.at[place.index];
    int row = place.row - gap_of(card);

    return row < 0 ? NULL : &card_rows(card, view.area.width, NULL)->at[row];
}

static int indent_at(struct place place)
{
    return card_indent(chat.cards.at[place.index]);
}

static struct place moved(struct place place, int rows)
{
    size_t end = chat_end();

    place.row += rows;
    while (place.row < 0 && place.index)
        place.row += height_of(--place.index);
    place.row = MAX_OF(place.row, 0);
    for (int height; place.index < end && place.row >= (height = height_of(place.index));
         place.index++)
        place.row -= height;
    return place.index < end ? place : (struct place){end};
}

static bool precedes(struct place a, struct place b)
{
    return a.index != b.index ? a.index < b.index
           : a.row != b.row   ? a.row < b.row
                              : a.column < b.column;
}

static void forget(struct bookmark *mark)
{
    str_set(&mark->id, NULL);
}

static void remember(struct bookmark *mark, struct place place)
{
    forget(mark);
    if (place.index < chat_end())
        *mark = (struct bookmark){xstrdup(chat.cards.at[place.index]->id), place.row, place.column,
                                  view.area.width, height_of(place.index)};
}

static bool find(const struct bookmark *mark, struct place *out)
{
    const struct card *card = chat_find(mark->id);

    if (!card || card->index >= chat_end())
        return false;
    int64_t height = height_of(card->index);
    int64_t row =
        mark->width == view.area.width ? mark->row : mark->row * height / MAX_OF(mark->height, 1);

    *out = moved((struct place){card->index, (int)MAX_OF(MIN_OF(row, height - 1), 0), mark->column},
                 0);
    return true;
}

static struct place last_top(void)
{
    return moved((struct place){chat_end()}, -view.area.height);
}

static struct place top_place(void)
{
    struct place top, last = last_top();

    return find(&view.top, &top) && precedes(top, last) ? top : last;
}

static void scroll_to(struct place place)
{
    if (precedes(place, last_top()))
        remember(&view.top, place);
    else
        forget(&view.top);
}

void viewport_scroll(int rows)
{
    scroll_to(moved(top_place(), rows));
}

int viewport_height(void)
{
    return view.area.height;
}

int viewport_width(void)
{
    return view.area.width;
}

void viewport_follow(void)
{
    forget(&view.top);
}

bool viewport_follows(void)
{
    return !view.top.id || (view.pressed.id && view.was_following);
}

void viewport_reveal(const struct card *card, int row)
{
    scroll_to(moved((struct place){card->index}, row - (row ? view.area.height / 3 : 0)));
}

void viewport_mark(const char *query, const struct card *card, int row)
{
    str_set(&view.query, query);
    forget(&view.hit);
    if (card)
        remember(&view.hit, (struct place){card->index, row + gap_of(card)});
}

static bool selection(struct place *from, struct place *to)
{
    struct place a, b;

    if (!find(&view.pressed, &a) || !find(&view.dragged, &b))
        return false;
    *from = precedes(a, b) ? a : b;
    *to = precedes(a, b) ? b : a;
    return true;
}

static bool same_row(struct place a, struct place b)
{
    return a.index == b.index && a.row == b.row;
}

static void mark_row(struct line *shown, const struct line *row, struct place place)
{
    const char *text = buf_str(&row->text);
    int left = view.area.left + indent_at(place);
    struct place from, to, hit;

    for (const char *at = text; view.query && *view.query && (at = strcasestr(at, view.query));) {
        size_t start = at - text, end = start + strlen(view.query);

        line_mark(shown, left + line_column(row, start), left + line_column(row, end),
                  find(&view.hit, &hit) && same_row(hit, place) ? GROUND_SELECTED : GROUND_MATCH);
        at = text + end;
    }
    place.column = INT_MAX;
    if (selection(&from, &to) && precedes(from, place) &&
        (precedes(place, to) || same_row(place, to)))
        line_mark(shown, left + (same_row(place, from) ? from.column : 0),
                  left + (same_row(place, to) ? MIN_OF(to.column + 1, row->width) : row->width),
                  GROUND_SELECTED);
}

/* By a character too, where the margin has room for one. */
static void mark_chosen(int screen_at, const struct line *row)
{
    struct line mark = {0};

    line_str(&mark, STYLE(ROLE_PRIMARY, ATTR_BOLD), "›");
    screen_put(screen_at, MAX_OF(view.area.left - 2, 0), 1, &mark, GROUND_NONE);
    line_mark(screen_row(screen_at), view.area.left, view.area.left + row->width, GROUND_SELECTED);
    line_release(&mark);
}

/* Draws the card at `place` from there on, at the viewport's row `at`. Returns the next free row.
 */
static int draw_card(struct place place, int at)
{
    struct card *card = chat.cards.at[place.index];
    const struct lines *rows = card_rows(card, view.area.width, NULL);
    int gap = rows->len ? gap_of(card) : 0, indent = card_indent(card);

    for (; place.row < gap + (int)rows->len && at < view.area.height; place.row++, at++) {
        int screen_at = view.area.top + at;

        if (place.row < gap || !screen_row(screen_at))
            continue;
        const struct line *row = &rows->at[place.row - gap];

        screen_put(screen_at, view.area.left + indent, view.area.width - indent, row, GROUND_NONE);
        if (view.query || view.dragged.id)
            mark_row(screen_row(screen_at), row, place);
        if (place.row == gap && str_is(card->id, view.chosen_id))
            mark_chosen(screen_at, row);
    }
    return at;
}

void viewport_draw(struct area area)
{
    view.area = area;
    struct place place = top_place();

    if (chat.cursor && !moved(place, -2 * area.height).index)
        chat_load_older(false, NULL);
    for (int at = 0; at < area.height && place.index < chat_end();
         place = (struct place){place.index + 1})
        at = draw_card(place, at);
}

static void copy_selection(struct place from, struct place to)
{
    struct buf text = {0};

    for (struct place at = from; at.index < chat_end(); at = moved(at, 1)) {
        const struct line *row = row_at(at);
        enum joint joint = row ? row->joint : JOINT_NEWLINE;

        if (!same_row(at, from) && joint != JOINT_NONE)
            buf_add_char(&text, joint == JOINT_SPACE ? ' ' : '\n');
        if (row)
            line_copy_text(&text, row, same_row(at, from) ? from.column : 0,
                           same_row(at, to) ? to.column + 1 : row->width);
        if (same_row(at, to))
            break;
    }
    if (slice_trim(buf_slice(&text)).len)
        copy_text(buf_slice(&text));
    buf_release(&text);
}

void viewport_choose(const struct card *card)
{
    str_set(&view.chosen_id, card ? card->id : NULL);
    if (!card)
        return;
    struct place top = top_place(), head = {card->index, gap_of(card)};

    if (precedes(head, top) || !precedes(head, moved(top, view.area.height - 1)))
        viewport_reveal(card, head.row + 1);
}

size_t viewport_first(void)
{
    return top_place().index;
}

size_t viewport_last(void)
{
    return moved(top_place(), view.area.height - 1).index;
}

bool viewport_open(struct card *card)
{
    const char *child = json_str(card->data, "state.metadata.sessionId");

    if (child && (card->depth || cards_depth() != DEPTH_FOLDED)) {
        sync_show_id(child);
        return true;
    }
    struct place top = top_place();

    card_toggle(card);
    /* It stays in sight. */
    scroll_to(top.index == card->index ? (struct place){card->index} : top);
    return false;
}

static void click(struct place place)
{
    if (row_at(place) && chat.cards.at[place.index]->kind != CARD_TEXT)
        viewport_open(chat.cards.at[place.index]);
}

static void release(void)
{
    struct place from, to;

    if (view.was_following && view.pressed.id)
        viewport_follow();
    view.was_following = false;
    if (selection(&from, &to))
        copy_selection(from, to);
    else if (find(&view.pressed, &from))
        click(from);
}

static struct place pointed_at(const struct input *input)
{
    int row = MAX_OF(MIN_OF(input->row - view.area.top, view.area.height - 1), 0);
    struct place place = moved(top_place(), row);

    if (place.index < chat_end())
        place.column = MAX_OF(input->column - view.area.left - indent_at(place), 0);
    return place;
}

static void drag(const struct input *input)
{
    int beyond = input->row <= view.area.top ? -1 : input->row >= view.area.top + view.area.height;

    if (beyond) {
        viewport_scroll(beyond);
        view.was_following = false;
    }
    struct place place = pointed_at(input);

    if (place.index == chat_end()) {
        place = moved(place, -1);
        place.column = view.area.width;
    }
    remember(&view.dragged, place);
}

void viewport_mouse(const struct input *input)
{
    if (input->mouse == MOUSE_PRESS) {
        viewport_unselect();
        remember(&view.pressed, pointed_at(input));
        /* Text must not run away under the pointer. */
        if ((view.was_following = view.pressed.id && !view.top.id))
            remember(&view.top, top_place());
    } else if (input->mouse == MOUSE_DRAG && view.pressed.id) {
        drag(input);
    } else if (input->mouse == MOUSE_RELEASE) {
        release();
    } else if (input->mouse != MOUSE_DRAG) {
        view.was_following = false;
        viewport_scroll(app.settings.scroll_speed * (input->mouse == MOUSE_WHEEL_UP ? -1 : 1));
    }
}

void viewport_unselect(void)
{
    forget(&view.pressed);
    forget(&view.dragged);
}

void viewport_release(void)
{
    viewport_unselect();
    viewport_follow();
    viewport_mark(NULL, NULL, 0);
    viewport_choose(NULL);
}
