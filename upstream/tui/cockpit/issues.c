#include "base/browser.h"
#include "base/identity.h"
#include "tui/cockpit/board.h"
#include "tui/dialog/sheet.h"
#include "tui/state/fetch.h"
#include "tui/view/widgets.h"

enum { STATUS_WIDTH = 24 };

struct issues {
    json *project, *list;
    char *problem;
    int selected, top, page;
};

void link_open(const char *url)
{
    if (!str_starts(url, "http://") && !str_starts(url, "https://"))
        app_notice(ROLE_INFO, "There is no tracker page for this");
    else if (env_get("SSH_CONNECTION") || browser_open(url, NULL) < 0)
        app_notice(ROLE_INFO, "%s", url);
}

/* As written, not as Markdown, which could hide part of what the agents will read. */
static void draw_text(struct lines *out, const json *issue, int width)
{
    struct slice rest = slice_of(json_str(issue, "body"));

    put_text(out, STYLE(ROLE_TEXT, ATTR_BOLD), json_str(issue, "title"), width, 0);
    JSON_EACH (problem, json_get(issue, "problems"))
        put_text(out, STYLE(ROLE_ERROR), json_str(problem, NULL), width, 0);
    lines_push(out);
    for (struct slice line; slice_line(&rest, &line);) {
        char *text = slice_dup(line);

        put_text(out, STYLE(*text == '#' ? ROLE_HEADING : ROLE_TEXT), *text ? text : " ", width, 0);
        free(text);
    }
}

static void filed(void *owner, struct api_result *result)
{
    (void)owner;
    app_notice(ROLE_SUCCESS, "Filed as #%d, pending. Press s, then y, to confirm it.",
               (int)json_int(result->body, "number", 0));
}

/* What is filed is what was shown, even if the clarifier has written another draft since. */
static void choose(int button, const json *draft)
{
    const char *session_id = json_str(draft, "sessionID");

    if (button == 0)
        attach_session(session_id, json_str(draft, "project"));
    else
        REQUEST(&board, filed,
                json_build("{sessionID:s, title:s, body:s}", session_id, json_str(draft, "title"),
                           json_str(draft, "body")),
                "POST /cockpit/project/%s/issue", json_str(draft, "project"));
}

void draft_open(const struct item *agent)
{
    static const char *const sound[] = {"Talk to the clarifier", "File as pending", NULL};
    static const char *const faulty[] = {"Talk to the clarifier", NULL};
    json *draft = json_copy(item_draft(agent));

    json_set_str(draft, "sessionID", item_id(agent));
    json_set_str(draft, "project", json_str_or(agent->data, "project", ""));
    sheet_open(&(struct sheet_spec){
        "Drafted issue", draw_text, draft, .fills_screen = true,
        .buttons = json_first(json_get(draft, "problems")) ? faulty : sound, .choose = choose});
}

static void put_issue(struct lines *out, const json *issue, bool selected, int width)
{
    const char *status = json_str_or(issue, "status", "");
    struct line *row = list_row(out, selected);

    line_printf(row, STYLE(ROLE_SECONDARY), "#%-5d ", (int)json_int(issue, "number", 0));
    line_str(row, STYLE(str_is(status, "pending") ? ROLE_WARNING : ROLE_INFO), status);
    line_pad(row, STYLE(ROLE_TEXT), STATUS_WIDTH);
    line_str(row, STYLE(ROLE_TEXT), json_str(issue, "title"));
    list_finish_row(row, NULL, width, selected);
}

static void draw(void *self, struct canvas *canvas)
{
    struct issues *issues = self;
    char *title = xasprintf("Issues of %s", json_str_or(issues->project, "name", ""));
    int index = 0;

    canvas_title(canvas, title);
    lines_push(&canvas->rows);
    issues->page = MAX_OF(canvas->height - 4, 1);
    issues->top = list_scroll(issues->top, issues->selected, issues->page);
    if (issues->problem)
        put_text(&canvas->rows, STYLE(ROLE_ERROR), issues->problem, canvas->width, 0);
    else if (!json_first(issues->list))
        put_text(&canvas->rows, STYLE(ROLE_MUTED), issues->list ? "None are open." : "Loading…",
                 canvas->width, 0);
    JSON_EACH (issue, issues->list) {
        if (index >= issues->top && index < issues->top + issues->page)
            put_issue(&canvas->rows, issue, index == issues->selected, canvas->width);
        index++;
    }
    while ((int)canvas->rows.len < canvas->height - 1)
        lines_push(&canvas->rows);
    put_hints(lines_push(&canvas->rows), canvas->width,
              HINTS("y", "confirm (pending → todo)", "enter", "read", "p", "open in the tracker"));
    free(title);
}

static void listed(void *self, struct api_result *result)
{
    struct issues *issues = self;

    str_set(&issues->problem, result->error);
    slot_set(&issues->list, result->error ? NULL : fetch_take(result));
}

static void confirmed(void *self, struct api_result *result)
{
    const struct issues *issues = self;
    int64_t number = json_int(result->body, "number", 0);

    JSON_EACH (issue, issues->list)
        if (json_int(issue, "number", -1) == number)
            json_update(issue, result->body);
    app_notice(ROLE_SUCCESS, "#%d is now todo", (int)number);
}

static void confirm(struct issues *issues, const json *issue)
{
    char *number = json_text(json_get(issue, "number"));

    if (json_is(issue, "status", "pending"))
        REQUEST(issues, confirmed, json_object(), "POST /cockpit/project/%s/issue/%s/confirm",
                json_str(issues->project, "id"), number);
    else
        app_notice(ROLE_INFO, "#%s is not pending", number);
    free(number);
}

static bool on_input(void *self, const struct input *input)
{
    struct issues *issues = self;
    const json *issue = list_item(issues->list, issues->selected);

    if (list_move(input, &issues->selected, (int)json_count(issues->list), issues->page))
        return true;
    if (input->kind != INPUT_KEY)
        return false;
    if (key_plain(input->key, 'q'))
        layer_close(issues);
    else if (issue && key_plain(input->key, 'y'))
        confirm(issues, issue);
    else if (issue && key_plain(input->key, 'p'))
        link_open(json_str(issue, "url"));
    else if (issue && key_plain(input->key, KEY_ENTER))
        sheet_open(&(struct sheet_spec){"Issue", draw_text, json_copy(issue), true});
    else
        return false;
    return true;
}

static void on_free(void *self)
{
    struct issues *issues = self;

    json_free(issues->project);
    json_free(issues->list);
    free(issues->problem);
    free(issues);
}

void issues_open(const json *project)
{
    static const struct layer_kind kind = {PLACE_SCREEN, draw, on_input, on_free};
    struct issues *issues = xmalloc(sizeof(*issues));

    *issues = (struct issues){json_copy(project)};
    layer_open(&kind, issues);
    REQUEST_OR_FAIL(issues, listed, NULL, "GET /cockpit/project/%s/issue", json_str(project, "id"));
}
