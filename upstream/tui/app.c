/* Starting, pacing the frames, and ending. */
#include "tui/app.h"

#include "base/clock.h"
#include "base/console.h"
#include "base/http.h"
#include "base/loop.h"
#include "base/path.h"
#include "cli/resume.h"
#include "tui/compose/composer.h"
#include "tui/compose/outbox.h"
#include "tui/dialog/ask.h"
#include "tui/dialog/layer.h"
#include "tui/dialog/setup.h"
#include "tui/keys.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/state/prefs.h"
#include "tui/state/sync.h"
#include "tui/term/terminal.h"
#include "tui/text/theme.h"
#include "tui/tui.h"
#include "tui/view/frame.h"

enum { STREAM_FRAME_MS = 50, SLACK_MS = 5, FIRST_PAGE = 60 };
/* What follows the text waits too while a stream is left unread, and may be the step's end. So a
 * rest is at most a twentieth of the time that the text has taken, and a short text has none. */
enum { REST_SHARE = 20, MIN_REST_MS = 5 };

struct app app;

static struct timer *painter;
static int64_t painted_ms, due_ms;
static bool changed, streamed; /* since the last frame: anything but the answer's text; that text */
static bool sends_draft;       /* --prompt waits in the composer until nothing stands in its way */

void slot_set(json **slot, json *value)
{
    json_free(*slot);
    *slot = value;
}

static void paint_at(int64_t when_ms)
{
    if (!painter || (timer_pending(painter) && due_ms <= when_ms))
        return;
    due_ms = when_ms;
    timer_start(painter, MAX_OF(when_ms - clock_steady_ms(), 0));
}

void app_paint(void)
{
    changed = true;
    paint_at(painted_ms + STREAM_FRAME_MS);
}

void app_paint_streamed(int64_t since_ms)
{
    int rest_ms = (int)MIN_OF((clock_steady_ms() - since_ms) / REST_SHARE, STREAM_FRAME_MS);

    if (rest_ms >= MIN_REST_MS)
        http_let_gather(rest_ms);
    streamed = true;
    paint_at(painted_ms + STREAM_FRAME_MS - SLACK_MS);
}

void app_paint_now(void)
{
    changed = true;
    paint_at(0);
}

static void paint(void *arg)
{
    (void)arg;
    if (app.done)
        return;
    if (sends_draft && choice_model() && setup_is_over() && !layer_top() &&
        !fetch_waits(&app.commands)) {
        sends_draft = false;
        composer_submit();
    }
    int wait_ms = ask_update();
    bool whole = changed || layer_top();

    changed = false;
    int tick_ms = frame_paint(whole);

    painted_ms = clock_steady_ms();
    if (wait_ms)
        paint_at(painted_ms + wait_ms);
    /* Waking is most of a frame's cost, so the spinner rides on the frames that text brings. */
    if (tick_ms)
        paint_at(painted_ms + MAX_OF(tick_ms, streamed ? 2 * STREAM_FRAME_MS : 0));
    streamed = false;
    changed |= wait_ms || layer_top();
}

void app_notice(enum role role, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    free(app.notice);
    app.notice = text;
    app.notice_role = role;
    app.notice_ms = clock_steady_ms();
    app_paint_now();
}

void app_clear_notice(void)
{
    str_set(&app.notice, NULL);
}

void app_quit(void)
{
    app.done = true;
}

static void connect_to(const char *directory)
{
    struct api_client *client = resume_connect(app.flags, app.url, directory);

    api_client_free(app.client);
    fetch_release();
    app.client = client;
}

void app_move(const char *directory)
{
    layer_close_all();
    outbox_release();
    connect_to(directory);
    sync_release();
    FETCH(&app.paths, NULL, "GET /path");
    FETCH(&app.config, NULL, "GET /config");
    FETCH(&app.agents, NULL, "GET /agent");
    sync_start();
    sync_show(NULL);
}

static void offer_demo(const json *demo)
{
    choice_override(demo);
    composer_set(json_str(demo, "prompt"));
    app_notice(ROLE_INFO, "Demo: a scripted model in a scratch project. Press enter to watch it.");
}

void app_enter_demo(const json *demo)
{
    app_move(json_str(demo, "directory"));
    offer_demo(demo);
}

static void on_input(void *arg, const struct input *input)
{
    (void)arg;
    if (!app.done)
        keys_handle(input);
    app_paint_now();
}

static void on_redraw(void *arg)
{
    (void)arg;
    app_paint_now();
}

static void on_quit(void *arg)
{
    (void)arg;
    app_quit();
}

/* What the flags lead to. */
struct opening {
    json *demo, *session, *metadata;
};

static int find_session(struct opening *opening, struct error *err)
{
    json *found = NULL;

    if (!(opening->metadata = resume_metadata(app.client, app.flags, err)) ||
        !(found = resume_find(app.client, app.flags, err)))
        return -1;
    bool resumes = json_kind(found) != JSON_NULL;

    if (resumes) {
        connect_to(json_str(found, "directory"));
        opening->session = resume_apply(app.client, app.flags, found, opening->metadata, err);
    }
    json_free(found);
    return resumes && !opening->session ? -1 : 0;
}

/* Waits only for what the first frame shows, none of which leaves the agent's machine. */
static int prepare(struct opening *opening, const struct args *args, struct error *err)
{
    const char *agent = json_str(app.flags, "agent");
    json *checked = resume_choice(app.flags, err);
    int64_t page_size = FIRST_PAGE;

    json_free(checked);
    if (!checked || args_int(args, "replay-limit", 1, &page_size, err) < 0)
        return -1;
    app.page_size = (int)MIN_OF(page_size, 100000);
    if (json_get(app.flags, "demo")) {
        if (!(opening->demo = api_wait(app.client, err, json_object(), "POST /demo")))
            return -1;
        connect_to(json_str(opening->demo, "directory"));
    }
    if (find_session(opening, err) < 0 ||
        !(app.paths = api_wait(app.client, err, NULL, "GET /path")) ||
        !(app.config = api_wait(app.client, err, NULL, "GET /config")) ||
        !(app.agents = api_wait(app.client, err, NULL, "GET /agent")))
        return -1;
    if (agent && !choice_find_agent(agent))
        return error_set(err, "there is no agent \"%s\"", agent);
    return 0;
}

static void load_settings(void)
{
    /* A server's folder need not exist here. */
    char *cwd = app.url ? path_cwd(NULL) : NULL;
    const char *theme = json_str(prefs(), "theme");

    tui_settings_load(&app.settings, cwd ? cwd : json_str_or(app.paths, "directory", "/"),
                      &app.warnings);
    if (theme && !app.settings.theme_chosen)
        theme_select(theme, NULL);
    if (app.warnings.len)
        app_notice(ROLE_WARNING, "%s", app.warnings.at[0]);
    free(cwd);
}

static void begin(struct opening *opening)
{
    painter = timer_new(paint, NULL);
    composer_init();
    sync_start();
    sync_show(opening->session);
    choice_override(app.flags);
    if (!opening->session && json_first(opening->metadata))
        app.metadata = json_copy(opening->metadata);
    if (opening->demo)
        offer_demo(opening->demo);
    if ((sends_draft = !str_blank(json_str(app.flags, "prompt"))))
        composer_set(json_str(app.flags, "prompt"));
    sync_load_controls();
    paint(NULL);
}

static void end(void)
{
    frame_finish();
    terminal_close();
    if (app.session && !json_get(app.session, "parentID"))
        console_note("To continue: %s%s%s -s %s", identity()->name, app.url ? " attach " : "",
                     app.url ? app.url : "", sync_id());
    timer_free(painter);
    painter = NULL;
    layer_close_all();
    outbox_release();
    composer_release();
}

static const struct terminal_events events = {on_input, on_redraw, on_quit};

int app_run_alone(const json *flags, const char *url, void (*open)(void), struct error *err)
{
    int rc = -1;

    app = (struct app){flags, url};
    connect_to(NULL);
    if ((app.paths = api_wait(app.client, err, NULL, "GET /path"))) {
        load_settings();
        rc = terminal_open(&app.settings, true, &events, NULL, err);
    }
    if (rc == 0) {
        painter = timer_new(paint, NULL);
        composer_init();
        open();
        loop_run_until(&app.done);
        end();
    }
    api_client_free(app.client);
    sync_release();
    fetch_release();
    prefs_release();
    app_clear_notice();
    return rc;
}

int tui_run(const struct args *args, const char *url, const char *directory)
{
    struct opening opening = {0};
    struct error err = {0};

    app = (struct app){args->flags, url, .mini = json_get(args->flags, "mini")};
    connect_to(directory);
    int rc = prepare(&opening, args, &err);

    if (rc == 0) {
        load_settings();
        rc = terminal_open(&app.settings, !app.mini, &events, NULL, &err);
    }
    if (rc == 0) {
        begin(&opening);
        loop_run_until(&app.done);
        end();
    }
    api_client_free(app.client);
    sync_release();
    fetch_release();
    choice_release();
    prefs_release();
    app_clear_notice();
    json_free(opening.demo);
    json_free(opening.session);
    json_free(opening.metadata);
    return rc < 0 ? console_fail(&err) : 0;
}
