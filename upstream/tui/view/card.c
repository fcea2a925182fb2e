#include "tui/view/card.h"

#include "tui/state/choice.h"
#include "tui/state/prefs.h"
#include "tui/state/sync.h"
#include "tui/text/wrap.h"
#include "tui/view/call.h"
#include "tui/view/frame.h"
#include "tui/view/widgets.h"

enum { USER_LINES = 14, USER_BYTES = 4000, THOUGHT_ROWS = 3, THOUGHT_BYTES = 800 };

const char *const depth_names[] = {
    [DEPTH_FOLDED] = "folded", [DEPTH_LIST] = "list", [DEPTH_OPEN] = "open"};

static unsigned look = 1;

void cards_restyle(void)
{
    look++;
}

enum depth cards_depth(void)
{
    const char *name = json_str(prefs(), "depth");

    return str_is(name, "folded") ? DEPTH_FOLDED : str_is(name, "open") ? DEPTH_OPEN : DEPTH_LIST;
}

static enum depth depth_of(const struct card *card)
{
    return card->depth ? card->depth : cards_depth();
}

enum role agent_role(const char *name)
{
    static const enum role roles[] = {ROLE_SECONDARY, ROLE_WARNING, ROLE_ACCENT, ROLE_SUCCESS,
                                      ROLE_INFO};
    size_t index = 0;

    JSON_EACH (agent, app.agents) {
        if (json_is(agent, "name", name))
            break;
        index += choice_is_primary(agent);
    }
    return roles[index % ARRAY_LEN(roles)];
}

static void put_typed(struct lines *out, const struct card *card, int width)
{
    char *text = parts_text(card->parts);
    struct slice whole = slice_of(text), rest = whole, line;

    for (int i = 0; i < USER_LINES; i++)
        slice_line(&rest, &line);
    size_t end = card->depth == DEPTH_WHOLE
                     ? whole.len
                     : utf8_boundary(whole, MIN_OF(whole.len - rest.len, USER_BYTES));

    wrap_text(out, STYLE(ROLE_TEXT), slice_part(whole, 0, end), &(struct wrap){width});
    if (end < whole.len)
        line_printf(lines_push(out), STYLE(ROLE_MUTED), "… %zu more lines",
                    slice_count(slice_part(whole, end, SIZE_MAX), '\n') + 1);
    free(text);
}

static void draw_user(struct lines *out, const struct card *card, int width)
{
    struct lines rows = {0};
    struct line files = {0};
    bool padded = frame_is_tall();

    if (padded)
        lines_push(&rows);
    put_typed(&rows, card, width - 3);
    JSON_EACH (part, card->parts) {
        if (json_is(part, "type", "file"))
            line_printf(&files, STYLE(ROLE_MUTED), "%s%s", files.width ? " · " : "attached ",
                        json_str_or(part, "filename", "a file"));
        if (!json_is(part, "type", "compaction"))
            continue;
        struct line *rule = lines_push(out);

        line_str(rule, STYLE(ROLE_MUTED), "── Compaction ");
        line_repeat(rule, STYLE(ROLE_BORDER), "─", width - rule->width);
    }
    if (files.width)
        wrap_line(&rows, &files, &(struct wrap){width - 3});
    if (rows.len == padded)
        lines_release(&rows);
    if (rows.len && json_bool(prefs(), "timestamps", false))
        line_str(lines_push(&rows), STYLE(ROLE_MUTED),
                 brief_time(json_int(card->data, "time.created", 0)).text);
    if (rows.len && padded)
        lines_push(&rows);
    size_t from = out->len;

    put_behind(out, &rows, STYLE(agent_role(json_str(card->data, "agent"))),
               app.mini ? "> " : "┃ ");
    for (size_t i = from; i < out->len && !app.mini; i++) {
        line_pad(&out->at[i], STYLE(ROLE_TEXT, ATTR_FRAME), width);
        line_underlay(&out->at[i], GROUND_PANEL);
    }
    line_release(&files);
}

static bool shows_whole_thought(const struct card *card)
{
    return card->depth ? card->depth >= DEPTH_OPEN
                       : cards_depth() == DEPTH_OPEN || json_bool(prefs(), "thinking", false);
}

static void draw_thought(struct lines *out, const struct card *card, int width)
{
    struct slice text = slice_trim(buf_slice(&card->text)), first = {0};
    struct style style = STYLE(ROLE_MUTED, ATTR_ITALIC);

    if (!text.len || depth_of(card) == DEPTH_FOLDED)
        return;
    if (card_is_live(card)) {
        struct lines tail = {0};
        /* The cut moves in steps, so that rows are not folded anew with every word. */
        size_t from = utf8_boundary(text, text.len < 2 * THOUGHT_BYTES
                                              ? 0
                                              : (text.len / THOUGHT_BYTES - 1) * THOUGHT_BYTES);

        wrap_text(&tail, style, slice_part(text, from, SIZE_MAX), &(struct wrap){width});
        for (size_t i = tail.len - MIN_OF(tail.len, THOUGHT_ROWS); i < tail.len; i++)
            line_append(lines_push(out), &tail.at[i]);
        lines_release(&tail);
        return;
    }
    struct line *row = lines_push(out);
    int64_t took = json_int(card->data, "time.end", 0) - json_int(card->data, "time.start", 0);

    slice_line(&text, &first);
    if (slice_starts(first, "**") && slice_ends(first, "**"))
        first = slice_part(first, 2, first.len - 2);
    line_printf(row, STYLE(ROLE_MUTED), "· Thought%s%s: ", took >= 1000 ? " for " : "",
                took >= 1000 ? brief_duration(took).text : "");
    line_add(row, style,
             slice_part(first, 0, utf8_boundary(first, MIN_OF(first.len, THOUGHT_BYTES))));
    line_truncate(row, width);
}

static bool ends_turn(const json *info)
{
    return json_get(info, "error") ||
           (json_at(info, "time.completed") && !json_is(info, "finish", "tool-calls") &&
            !json_bool(info, "summary", false));
}

static void put_step_cost(struct line *row, const json *info)
{
    line_printf(
        row, STYLE(ROLE_MUTED), "· %s in · %s out · %s cached",
        brief_count(json_int(info, "tokens.input", 0) + json_int(info, "tokens.cache.write", 0))
            .text,
        brief_count(json_int(info, "tokens.output", 0) + json_int(info, "tokens.reasoning", 0))
            .text,
        brief_count(json_int(info, "tokens.cache.read", 0)).text);
    if (json_num(info, "cost", 0) > 0)
        line_printf(row, STYLE(ROLE_MUTED), " · %s", brief_cost(json_num(info, "cost", 0)).text);
}

static void draw_ending(struct lines *out, const struct card *card, int width)
{
    const json *info = card->data, *error = json_get(info, "error");
    const struct card *prompt = chat_find(json_str(info, "parentID"));
    bool stopped = json_is(error, "name", "MessageAbortedError");
    int64_t began = json_int(prompt ? prompt->data : info, "time.created", 0);

    if (error && !stopped)
        put_text(out, STYLE(ROLE_ERROR),
                 json_str_or(error, "data.message", json_str(error, "name")), width, 0);
    if (cards_depth() == DEPTH_OPEN && json_int(info, "tokens.output", 0))
        put_step_cost(lines_push(out), info);
    if (!ends_turn(info))
        return;
    struct line *row = lines_push(out);

    line_str(row, STYLE(agent_role(json_str(info, "agent"))), "▪ ");
    line_printf(row, STYLE(ROLE_MUTED), "%s · %s", json_str_or(info, "agent", ""),
                json_str_or(info, "modelID", ""));
    if (json_str(info, "variant"))
        line_printf(row, STYLE(ROLE_MUTED), " · %s", json_str(info, "variant"));
    line_printf(row, STYLE(ROLE_MUTED), " · %s",
                brief_duration(json_int(info, "time.completed", began) - began).text);
    if (stopped || json_is(info, "finish", "length"))
        line_str(row, STYLE(ROLE_WARNING),
                 stopped ? " · stopped" : " · cut off at the output limit");
    line_truncate(row, width);
}

static bool is_folded_call(const struct card *card)
{
    return card->kind == CARD_CALL && depth_of(card) == DEPTH_FOLDED;
}

/* Whether it shows nothing between folded calls. */
static bool is_passed_over(const struct card *card)
{
    return (card->kind == CARD_REASONING && !shows_whole_thought(card)) ||
           (card->kind == CARD_TEXT && !slice_trim(buf_slice(&card->text)).len) ||
           (card->kind == CARD_ENDING && !ends_turn(card->data));
}

/* How many cards a folded call stands for; 0 if an earlier one stands for it. */
static size_t run_length(const struct card *card)
{
    size_t at = card->index, end = at;

    while (at && is_passed_over(chat.cards.at[at - 1]))
        at--;
    if (at && is_folded_call(chat.cards.at[at - 1]))
        return 0;
    while (end < chat.cards.len &&
           (is_folded_call(chat.cards.at[end]) || is_passed_over(chat.cards.at[end])))
        end++;
    return end - card->index;
}

static void draw(struct lines *out, const struct card *card, int width)
{
    bool is_error = json_is(card->data, "level", "error"),
         is_info = json_is(card->data, "level", "info");

    if (card->kind == CARD_USER)
        draw_user(out, card, width);
    else if (card->kind == CARD_REASONING)
        draw_thought(out, card, width);
    else if (card->kind == CARD_ENDING)
        draw_ending(out, card, width);
    else if (card->kind == CARD_NOTE)
        put_text(out,
                 STYLE(is_error  ? ROLE_ERROR
                       : is_info ? ROLE_MUTED
                                 : ROLE_WARNING),
                 card->text.data, width, 0);
    else if (!is_folded_call(card))
        call_draw(out, card, depth_of(card), width);
    else if (run_length(card))
        call_draw_folded(out, &chat.cards.at[card->index], run_length(card), width);
}

static bool is_prose(const struct card *card)
{
    return card->kind == CARD_TEXT || (card->kind == CARD_REASONING && shows_whole_thought(card));
}

int card_indent(const struct card *card)
{
    return is_prose(card) && !app.mini ? 2 : 0;
}

static const struct lines *prose_rows(struct card *card, int width, bool outdated, size_t *settled)
{
    struct style style =
        card->kind == CARD_TEXT ? STYLE(ROLE_TEXT) : STYLE(ROLE_MUTED, ATTR_ITALIC);
    bool live = card_is_live(card);

    if (!card->stream && (live || !outdated)) {
        if (!live) {
            *settled = card->rows.len;
            return &card->rows;
        }
        card->stream = markdown_new(width, style);
        card->fed = 0;
    }
    if (!card->stream) {
        markdown_render(&card->rows, buf_slice(&card->text), width, style);
        *settled = card->rows.len;
        return &card->rows;
    }
    if (card->fed < card->text.len)
        markdown_feed(card->stream, slice_part(buf_slice(&card->text), card->fed, SIZE_MAX));
    card->fed = card->text.len;
    if (!live && outdated)
        markdown_finish(card->stream);
    return markdown_rows(card->stream, settled);
}

/* Whether its rows can still change. */
static bool is_open(const struct card *card)
{
    bool busy = sync_is_busy(sync_id());

    if (is_folded_call(card) && run_length(card))
        return busy && card->index + run_length(card) == chat.cards.len;
    if (card->kind == CARD_USER)
        return !json_first(card->parts) && card->index + 1 == chat.cards.len;
    return card_is_live(card) ||
           (card->kind == CARD_CALL && !chat_handle(card) && chat_awaits_handles());
}

const struct lines *card_rows(struct card *card, int width, size_t *settled)
{
    bool reshaped = card->width != width || card->look != look, live = card_is_live(card);
    bool outdated = reshaped || card->stale || card->was_live != live ||
                    (is_folded_call(card) && card->revision != chat.revision) ||
                    (live && json_is(card->data, "tool", "task"));
    size_t unused;

    if (reshaped) {
        markdown_free(card->stream);
        card->stream = NULL;
    }
    if (outdated)
        lines_release(&card->rows);
    card->width = width;
    card->look = look;
    card->revision = chat.revision;
    card->was_live = live;
    card->stale = false;
    if (is_prose(card))
        return prose_rows(card, width - card_indent(card), outdated, settled ? settled : &unused);
    if (outdated)
        draw(&card->rows, card, width);
    if (settled)
        *settled = is_open(card) ? 0 : card->rows.len;
    return &card->rows;
}

bool card_is_settled(const struct card *card)
{
    return !is_open(card);
}

static bool is_action(const struct card *card)
{
    return card->kind == CARD_CALL || (card->kind == CARD_REASONING && !is_prose(card));
}

bool card_has_gap(const struct card *card, int width)
{
    for (size_t i = card->index; i--;) {
        struct card *before = chat.cards.at[i];
        size_t rows = card_rows(before, width, NULL)->len;

        if (rows)
            return !is_action(card) || !is_action(before) || rows > 1;
    }
    return true;
}

void card_toggle(struct card *card)
{
    size_t count = is_folded_call(card) ? run_length(card) : 0;

    for (size_t i = card->index; i < card->index + count; i++)
        if (chat.cards.at[i]->kind == CARD_CALL)
            chat.cards.at[i]->depth = DEPTH_LIST;
    if (!count)
        card->depth = card->depth == DEPTH_WHOLE ? DEPTH_LIST : DEPTH_WHOLE;
    cards_restyle();
}
