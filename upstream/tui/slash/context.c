/* The inspector: what the next request holds, piece by piece. */
#include "tui/dialog/sheet.h"
#include "tui/slash.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/view/widgets.h"

/* Each has a glyph of its own, for terminals without colour. */
static const struct group {
    const char *name, *glyph;
    enum role role;
    const char *kinds[7];
} groups[] = {
    {"prompts", "█", ROLE_PRIMARY, {"system", "tone", "environment", "instructions", "skills"}},
    {"tools", "▓", ROLE_SECONDARY, {"tool"}},
    {"results", "▒", ROLE_SUCCESS, {"call", "result", "attachment"}},
    {"messages", "▚", ROLE_ACCENT, {0}},
};

struct inspector {
    json *report, *usage;
    VEC(const json *) segments;
    int selected, top, list_row, page;
};

static size_t group_of(const json *segment)
{
    size_t index = 0;

    while (groups[index].kinds[0] && !str_among(json_str(segment, "kind"), groups[index].kinds))
        index++;
    return index;
}

static void draw_bar(const struct inspector *inspector, struct lines *out, int width)
{
    int64_t sums[ARRAY_LEN(groups)] = {0}, total = 0, passed = 0;
    struct line *bar = lines_push(out), legend = {0};

    VEC_EACH (segment, inspector->segments) {
        sums[group_of(*segment)] += json_int(*segment, "tokens", 0);
        total += json_int(*segment, "tokens", 0);
    }
    for (size_t i = 0; i < ARRAY_LEN(groups); i++) {
        passed += sums[i];
        line_repeat(bar, STYLE(groups[i].role), groups[i].glyph,
                    (int)(passed * width / MAX_OF(total, 1)) - bar->width);
        line_str(&legend, STYLE(groups[i].role), groups[i].glyph);
        line_printf(&legend, STYLE(ROLE_MUTED), " %s %s  ", groups[i].name,
                    brief_count(sums[i]).text);
    }
    *lines_push(out) = legend;
}

static void draw_totals(const struct inspector *inspector, struct lines *out, int width)
{
    const json *total = json_get(inspector->usage, "total"),
               *last = json_last(json_get(inspector->usage, "steps"));
    int64_t tokens = json_int(inspector->report, "tokens", 0),
            limit = json_int(inspector->report, "limit.context", 0);
    struct line *row = lines_push(out);

    line_printf(row, STYLE(ROLE_TEXT), "About %s tokens", brief_count(tokens).text);
    if (limit) {
        line_printf(row, STYLE(ROLE_MUTED), " of %s (%.0f%%) ", brief_count(limit).text,
                    100.0 * (double)tokens / (double)limit);
        put_meter(row, ROLE_PRIMARY, (double)tokens / (double)limit, width - row->width);
    }
    draw_bar(inspector, out, width);
    if (!last)
        return;
    char *text =
        xasprintf("Cache hits %.0f%%, last step %.0f%% · cost %s · pruning saved %s tokens (%s)",
                  100 * json_num(total, "cacheHit", 0), 100 * json_num(last, "cacheHit", 0),
                  brief_cost(json_num(total, "cost", 0)).text,
                  brief_count(json_int(total, "saved.tokens", 0)).text,
                  brief_cost(json_num(total, "saved.cost", 0)).text);

    put_text(out, STYLE(ROLE_MUTED), text, width, 0);
    free(text);
}

static void draw_segment(struct lines *out, const json *segment, bool selected, int width)
{
    static const char *const states[] = {"pinned", "dropped", "pruned"};
    const char *id = json_str_or(segment, "id", ""), *preview = json_str(segment, "preview"),
               *state = NULL;
    struct line *row = list_row(out, selected);

    for (size_t i = 0; i < ARRAY_LEN(states) && !state; i++)
        state = json_bool(segment, states[i], false) ? states[i] : NULL;
    char *right =
        xasprintf("%s %6s", state ? state : "", brief_count(json_int(segment, "tokens", 0)).text);

    line_printf(row, STYLE(groups[group_of(segment)].role), "%-13s",
                json_str_or(segment, "kind", ""));
    if (json_get(segment, "handle"))
        line_printf(row, STYLE(ROLE_MUTED), "#%d ", (int)json_int(segment, "handle", 0));
    if (*id && !str_starts(id, "prt_"))
        line_printf(row, STYLE(ROLE_TEXT), "%s  ", id);
    if (!json_is(segment, "kind", "call"))
        line_str(row, STYLE(ROLE_MUTED), preview ? preview : json_str(segment, "origin"));
    list_finish_row(row, right, width, selected);
    free(right);
}

static void draw(void *self, struct canvas *canvas)
{
    struct inspector *inspector = self;
    struct lines *out = &canvas->rows;
    int count = (int)inspector->segments.len;

    canvas_title(canvas, "Context of the next request");
    if (!inspector->report) {
        line_str(lines_push(out), STYLE(ROLE_MUTED), "Loading…");
        return;
    }
    if (canvas->height > 12)
        draw_totals(inspector, out, canvas->width);
    lines_push(out);
    inspector->list_row = (int)out->len;
    inspector->page = MAX_OF(canvas->height - inspector->list_row - 2, 1);
    inspector->top = list_scroll(inspector->top, inspector->selected, inspector->page);
    for (int i = inspector->top; i < MIN_OF(count, inspector->top + inspector->page); i++)
        draw_segment(out, inspector->segments.at[i], i == inspector->selected, canvas->width);
    while (!app.mini && (int)out->len < canvas->height - 2)
        lines_push(out);
    line_printf(lines_push(out), STYLE(ROLE_MUTED), "  %d of %d", inspector->selected + 1, count);
    put_hints(lines_push(out), canvas->width,
              HINTS("enter", "exact text", "p", "pin a result", "d", "drop a result"));
}

static void have_report(void *self, struct api_result *result)
{
    struct inspector *inspector = self;

    if (result->error) {
        app_notice(ROLE_ERROR, "%s", result->error);
        layer_close(inspector);
        return;
    }
    slot_set(&inspector->report, fetch_take(result));
    inspector->segments.len = 0;
    JSON_EACH (segment, json_get(inspector->report, "segments"))
        *VEC_PUSH(inspector->segments) = segment;
    inspector->selected = MAX_OF(MIN_OF(inspector->selected, (int)inspector->segments.len - 1), 0);
}

static void have_usage(void *self, struct api_result *result)
{
    slot_set(&((struct inspector *)self)->usage, fetch_take(result));
}

static void reload(void *self, struct api_result *result)
{
    json *body = choice_fields();

    (void)result;
    json_set_bool(body, "text", true);
    if (!app.session) {
        json_set(body, "metadata", json_copy(app.metadata));
        REQUEST_OR_FAIL(self, have_report, body, "POST /context");
        return;
    }
    REQUEST_OR_FAIL(self, have_report, body, "POST /session/%s/context", sync_id());
    REQUEST(self, have_usage, NULL, "GET /session/%s/usage", sync_id());
}

static void toggle_state(struct inspector *inspector, const json *segment, const char *state)
{
    char *handle = xasprintf("%d", (int)json_int(segment, "handle", 0));

    if (json_get(segment, "handle"))
        REQUEST(inspector, reload,
                json_build("{state:s}", json_bool(segment, state, false) ? "auto" : state),
                "PUT /session/%s/result/%s", sync_id(), handle);
    else
        app_notice(ROLE_INFO, "Only a tool's result can be pinned or dropped");
    free(handle);
}

static void open_segment(const json *segment)
{
    char *title = xasprintf("%s · %s · %d characters", json_str_or(segment, "kind", ""),
                            json_str_or(segment, json_get(segment, "handle") ? "id" : "origin", ""),
                            (int)json_int(segment, "size", 0));

    sheet_show_text(title, json_str_or(segment, "text", ""));
    free(title);
}

static bool on_input(void *self, const struct input *input)
{
    struct inspector *inspector = self;
    int count = (int)inspector->segments.len, row = input->row - inspector->list_row;

    if (!count || list_move(input, &inspector->selected, count, inspector->page))
        return count;
    if (input->kind == INPUT_MOUSE && input->mouse == MOUSE_PRESS && row >= 0 &&
        row < MIN_OF(inspector->page, count - inspector->top)) {
        inspector->selected = inspector->top + row;
        open_segment(inspector->segments.at[inspector->selected]);
    }
    const json *segment = inspector->segments.at[inspector->selected];

    if (input->kind != INPUT_KEY)
        return false;
    if (key_plain(input->key, KEY_ENTER))
        open_segment(segment);
    else if (key_plain(input->key, KEY_HOME) || key_plain(input->key, KEY_END))
        inspector->selected = input->key.code == KEY_HOME ? 0 : count - 1;
    else if (key_plain(input->key, 'p') || key_plain(input->key, 'd'))
        toggle_state(inspector, segment, input->key.code == 'p' ? "pinned" : "dropped");
    else if (key_plain(input->key, 'q'))
        layer_close(inspector);
    else
        return false;
    return true;
}

static void on_free(void *self)
{
    struct inspector *inspector = self;

    json_free(inspector->report);
    json_free(inspector->usage);
    free(inspector->segments.at);
    free(inspector);
}

static void inspect(const char *arguments)
{
    static const struct layer_kind kind = {PLACE_SCREEN, draw, on_input, on_free};
    struct inspector *inspector = xcalloc(1, sizeof(*inspector));

    (void)arguments;
    layer_open(&kind, inspector);
    reload(inspector, NULL);
}

const struct slash slash_context[] = {
    {"context", "context_view", inspect},
    {0},
};
