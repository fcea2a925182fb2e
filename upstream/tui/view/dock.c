#include "tui/view/dock.h"

#include "base/clock.h"
#include "tui/compose/composer.h"
#include "tui/compose/outbox.h"
#include "tui/state/choice.h"
#include "tui/state/sync.h"
#include "tui/term/keymap.h"
#include "tui/view/call.h"
#include "tui/view/card.h"
#include "tui/view/frame.h"
#include "tui/view/viewport.h"
#include "tui/view/widgets.h"

enum { SPIN_MS = 125, MAX_NOTICE_ROWS = 6, MAX_QUEUE_ROWS = 3, ROOMY_ROWS = 18, CRAMPED_ROWS = 8 };

static char *activity(void)
{
    for (size_t i = chat.cards.len; i-- && chat.cards.at[i]->kind != CARD_USER;) {
        const struct card *card = chat.cards.at[i];

        if (card->kind == CARD_NOTE)
            continue;
        if (!card_is_live(card) && card->kind == CARD_ENDING)
            break;
        if (card->kind == CARD_ENDING && json_bool(card->data, "summary", false))
            return xstrdup("Compacting");
        if (card_is_live(card) && card->kind == CARD_CALL)
            return call_label(card->data);
        if (card_is_live(card) && card->kind != CARD_ENDING)
            return xstrdup(card->kind == CARD_TEXT ? "Writing" : "Thinking");
    }
    return xstrdup("Working");
}

static void put_progress(struct dock *dock, struct line *row, const json *status)
{
    static const char *const spokes[] = {"⠋ ", "⠙ ", "⠹ ", "⠸ ", "⠼ ",
                                         "⠴ ", "⠦ ", "⠧ ", "⠇ ", "⠏ "};
    int64_t now = clock_now_ms(), elapsed = MAX_OF(now - json_int(status, "since", now), 0);
    bool moves = app.settings.animations && !app.mini;
    struct line right = {0};

    line_str(row, STYLE(agent_role(choice_agent())), moves ? spokes[elapsed / SPIN_MS % 10] : "• ");
    if (json_is(status, "type", "retry")) {
        int seconds = (int)((MAX_OF(json_int(status, "next", 0) - now, 0) + 999) / 1000);

        line_printf(row, STYLE(ROLE_WARNING), "Retry %d in %ds: %s",
                    (int)json_int(status, "attempt", 0), seconds,
                    json_str_or(status, "message", ""));
        dock->tick_ms = seconds ? 1000 : 0;
    } else {
        char *text = activity();

        line_str(row, STYLE(ROLE_MUTED), text);
        free(text);
    }
    if (moves && elapsed >= 60000)
        line_printf(&right, STYLE(ROLE_MUTED), "%s  ", brief_duration(elapsed).text);
    else if (moves && elapsed >= 1000)
        line_printf(&right, STYLE(ROLE_MUTED), "%ds  ", (int)(elapsed / 1000));
    if (moves)
        dock->tick_ms = (int)(SPIN_MS - elapsed % SPIN_MS);
    put_hints(&right, dock->canvas.width / 2, HINTS(keymap_hint("session_interrupt"), "stop"));
    line_align_right(row, &right, dock->canvas.width);
    line_release(&right);
}

void dock_tick(struct dock *dock)
{
    if (!dock->tick_ms)
        return;
    struct line *row = &dock->canvas.rows.at[dock->progress_row];

    line_clear(row);
    put_progress(dock, row, json_get(app.statuses, sync_id()));
}

static void put_notice(struct lines *out, int width, size_t most)
{
    size_t from = out->len;

    if (app.outage) {
        line_printf(lines_push(out), STYLE(ROLE_WARNING), "Reconnecting: %s", app.outage);
        line_truncate(&out->at[from], width);
    }
    if (app.notice)
        put_text(out, STYLE(app.notice_role), app.notice, width, 0);
    lines_truncate(out, MIN_OF(out->len, from + most));
}

static void put_queue(struct lines *out, int width)
{
    size_t left = json_count(app.queue);

    if (left > MAX_QUEUE_ROWS)
        line_printf(lines_push(out), STYLE(ROLE_MUTED), "↳ %zu more queued", left - MAX_QUEUE_ROWS);
    JSON_EACH (prompt, app.queue) {
        if (left-- > MAX_QUEUE_ROWS)
            continue;
        char *typed = outbox_typed(prompt), *text = text_one_line(typed, width);
        struct line *row = lines_push(out), right = {0};

        line_str(row, STYLE(ROLE_MUTED), "↳ queued: ");
        line_str(row, STYLE(ROLE_TEXT), text);
        if (!left && composer_is_empty())
            put_hints(&right, width / 3, HINTS(keymap_hint("history_previous"), "take back"));
        line_align_right(row, &right, width);
        line_release(&right);
        free(text);
        free(typed);
    }
}

static void draw_status(struct dock *dock)
{
    struct lines *out = &dock->canvas.rows;
    int width = dock->canvas.width, height = dock->canvas.height;
    const json *status = app.session ? json_get(app.statuses, sync_id()) : NULL;

    if (height >= ROOMY_ROWS)
        lines_push(out);
    if (!app.mini && !viewport_follows() && out->len) {
        struct line hint = {0};
        bool end_is_free = composer_is_empty() && key_does((struct key){KEY_END}, "messages_last");

        put_hints(
            &hint, width,
            HINTS(end_is_free ? "end" : keymap_hint("messages_last"), "back to the latest ↓"));
        line_align_right(&out->at[0], &hint, width);
        line_release(&hint);
    }
    put_notice(out, width, MIN_OF(MAX_NOTICE_ROWS, MAX_OF(height / 4, 1)));
    if (json_get(app.session, "revert") && !app.notice)
        line_str(lines_push(out), STYLE(ROLE_WARNING),
                 "Later messages are undone; /redo brings them back");
    dock->progress_row = (int)out->len;
    if (status && !sync_ask_of(sync_id()) && !app.outage)
        put_progress(dock, lines_push(out), status);
    else if (sync_ask_of(sync_id()) && !(layer_top() && layer_top()->kind->urgent))
        line_printf(lines_push(out), STYLE(ROLE_WARNING),
                    "• The agent will ask you something once %s",
                    layer_top() ? "this is closed" : "you pause");
    if (height > CRAMPED_ROWS)
        put_queue(out, width);
}

static void put_model(struct line *row)
{
    const char *name = choice_model(), *slash = name ? strchr(name, '/') : NULL;

    line_str(row, STYLE(agent_role(choice_agent())), choice_agent());
    line_str(row, STYLE(ROLE_MUTED), " · ");
    if (!slash) {
        line_str(row, STYLE(ROLE_MUTED),
                 app.providers ? "no model; /connect sets one up" : "looking for a model");
        return;
    }
    line_str(row, STYLE(ROLE_TEXT), slash + 1);
    line_printf(row, STYLE(ROLE_MUTED), " %.*s", (int)(slash - name), name);
    if (choice_variant()) {
        line_str(row, STYLE(ROLE_MUTED), " · ");
        line_str(row, STYLE(ROLE_WARNING), choice_variant());
    }
}

static void draw_choices(struct lines *out, int width, bool may_wrap)
{
    struct line *row = lines_push(out), states = {0};

    put_model(row);
    if (json_get(app.flags, "auto"))
        line_str(row, STYLE(ROLE_WARNING), " · auto-approve");
    else if (json_is(app.session ? json_get(app.session, "metadata") : app.metadata,
                     "approvals.mode", "ask"))
        line_str(row, STYLE(ROLE_MUTED), " · asks first");
    JSON_EACH (control, app.controls) {
        if (!json_bool(control, "isState", false))
            continue;
        line_str(&states, STYLE(ROLE_MUTED), states.width ? " · " : "");
        line_str(&states, STYLE(tone_role(json_str(control, "tone"), ROLE_MUTED)),
                 json_str(control, "label"));
    }
    if (states.width && row->width + 2 + states.width <= width)
        line_align_right(row, &states, width);
    else if (states.width && may_wrap)
        line_append(lines_push(out), &states);
    line_release(&states);
}

static void draw_composer(struct canvas *box, int *text_rows, bool airy)
{
    int most = app.settings.prompt_max_height ? app.settings.prompt_max_height
                                              : MAX_OF(box->height / 3, 1);
    struct editor_view view = {box->width, MAX_OF(MIN_OF(most, box->height - 3), 1),
                               sync_is_busy(sync_id())
                                   ? "Type to queue a message"
                                   : "Ask anything · / commands · @ files · ! shell"};

    editor_layout(composer_editor(), &box->rows, &view);
    box->caret_row = view.caret_row;
    box->caret_column = view.caret_column;
    *text_rows = (int)box->rows.len;
    if (airy)
        lines_push(&box->rows);
    draw_choices(&box->rows, box->width, box->height > CRAMPED_ROWS);
}

static void draw_subagent(struct canvas *box)
{
    struct line *row = lines_push(&box->rows);

    line_str(row, STYLE(ROLE_ACCENT, ATTR_BOLD), "Subagent ");
    line_str(row, STYLE(ROLE_TEXT), brief_title(app.session));
    put_hints(lines_push(&box->rows), box->width,
              HINTS(keymap_hint("session_parent"), "parent",
                    keymap_hint("session_child_cycle_reverse"), "previous",
                    keymap_hint("session_child_cycle"), "next"));
}

static void draw_box(struct dock *dock, const struct layer *layer, int height)
{
    struct canvas *canvas = &dock->canvas,
                  box = {canvas->width - DOCK_INDENT - 1, height, .caret_row = -1};
    bool roomy = canvas->height >= ROOMY_ROWS && !app.mini;
    enum role role =
        *editor_text(composer_editor()) == '!' ? ROLE_PRIMARY : agent_role(choice_agent());
    struct lines rows = {0};

    box.height -= roomy ? 2 : 0;
    if (layer) {
        layer->kind->draw(layer->self, &box);
        dock->text_rows = (int)box.rows.len;
        role = layer->kind->urgent ? ROLE_WARNING : ROLE_PRIMARY;
    } else if (json_get(app.session, "parentID")) {
        draw_subagent(&box);
    } else {
        draw_composer(&box, &dock->text_rows, frame_is_tall());
    }
    if (roomy)
        lines_push(&rows);
    lines_take(&rows, &box.rows);
    if (roomy)
        lines_push(&rows);
    dock->box_row = (int)canvas->rows.len;
    dock->text_row = dock->box_row + roomy;
    canvas->caret_row = box.caret_row < 0 ? -1 : dock->text_row + box.caret_row;
    canvas->caret_column = DOCK_INDENT + box.caret_column;
    put_behind(&canvas->rows, &rows, STYLE(role), app.mini ? "  " : "┃ ");
    for (size_t i = dock->box_row; i < canvas->rows.len; i++) {
        struct line *row = &canvas->rows.at[i];

        line_truncate(row, canvas->width);
        if (app.mini)
            continue;
        line_pad(row, STYLE(ROLE_TEXT), canvas->width);
        line_underlay(row, layer ? GROUND_PANEL : GROUND_ELEMENT);
    }
    if (app.mini && !layer && box.caret_row >= 0) {
        struct line *first = &canvas->rows.at[dock->text_row], prompted = {0};

        line_str(&prompted, STYLE(role, ATTR_BOLD), "> ");
        line_append_part(&prompted, first, DOCK_INDENT, first->width);
        line_release(first);
        *first = prompted;
    }
    lines_release(&box.rows);
}

double dock_context_share(void)
{
    double limit = json_num(choice_model_info(), "limit.context", 0);

    return limit > 0 ? (double)chat_tokens() / limit : 0;
}

void dock_put_context(struct line *line)
{
    double share = dock_context_share();

    line_printf(line, STYLE(ROLE_MUTED), "%s tokens", brief_count(chat_tokens()).text);
    if (share >= 0.005)
        line_printf(line, STYLE(share > 0.8 ? ROLE_WARNING : ROLE_MUTED), " (%.0f%%)", 100 * share);
}

static void put_background(struct line *line)
{
    int working = 0, waiting = 0;

    JSON_EACH (status, app.statuses) {
        const char *id = json_key(status);

        if (json_get(json_get(app.sessions, id), "parentID") || sync_descends(sync_id(), id))
            continue;
        waiting += sync_ask_of(id) != NULL;
        working += !sync_ask_of(id);
    }
    if (waiting)
        line_printf(line, STYLE(ROLE_WARNING), "%d waiting for you  ", waiting);
    if (working)
        line_printf(line, STYLE(ROLE_INFO), "%d in the background  ", working);
}

/* Long paths lose their start, which says least. */
static void put_place(struct line *row, int width)
{
    char *folder = brief_folder(sync_folder());
    struct line place = {0};

    line_str(&place, STYLE(ROLE_MUTED), folder);
    if (json_str(app.vcs, "branch"))
        line_printf(&place, STYLE(ROLE_MUTED), ":%s", json_str(app.vcs, "branch"));
    if (place.width > width && width > 1)
        line_str(row, STYLE(ROLE_MUTED), "…");
    line_append_part(row, &place, place.width > width ? place.width - MAX_OF(width - 1, 0) : 0,
                     place.width);
    line_release(&place);
    free(folder);
}

static void draw_footer(struct line *row, int width)
{
    const char *draft = editor_text(composer_editor());
    struct line right = {0};

    put_background(&right);
    if (chat_tokens() && !frame_has_sidebar()) {
        dock_put_context(&right);
        if (json_num(app.session, "cost", 0) > 0)
            line_printf(&right, STYLE(ROLE_MUTED), " · %s",
                        brief_cost(json_num(app.session, "cost", 0)).text);
        line_str(&right, STYLE(ROLE_TEXT), "  ");
    }
    if (editor_has_paste(composer_editor()))
        put_hints(&right, width * 3 / 4,
                  HINTS(keymap_hint("input_paste_expand"), "open the paste"));
    else if (*draft)
        put_hints(&right, width * 3 / 4, HINTS(keymap_hint("input_newline"), "new line"));
    else
        put_hints(&right, width * 3 / 4, HINTS(keymap_hint("command_list"), "commands"));
    if (composer_is_rewinding())
        line_str(row, STYLE(ROLE_WARNING),
                 "Sending rewinds to this message, files too · esc cancels");
    else if (*draft == '!')
        line_str(row, STYLE(ROLE_PRIMARY), "Shell command");
    else
        put_place(row, width - right.width - 2);
    if (!composer_is_rewinding())
        line_align_right(row, &right, width);
    line_release(&right);
}

void dock_draw(struct dock *dock, const struct layer *layer)
{
    struct canvas *canvas = &dock->canvas;
    bool has_footer = !layer && canvas->height > CRAMPED_ROWS;

    draw_status(dock);
    /* A few rows of the conversation stay in sight where there is room. */
    int spared = app.mini ? 1 : canvas->height / (layer ? 6 : 4);

    draw_box(dock, layer, MAX_OF(canvas->height - (int)canvas->rows.len - has_footer - spared, 2));
    if (has_footer)
        draw_footer(lines_push(&canvas->rows), canvas->width);
}
