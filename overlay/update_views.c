#include "update_views.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/console.h"
#include "base/identity.h"
#include "base/loop.h"
#include "base/text.h"
#include "build.h"
#include "update.h"

enum { REDRAW_MS = 100, PLAIN_LINE_MS = 2000, POLL_MS = 200 };

const struct flag update_flags[] = {
    {"check", 0, NULL, "Only say whether there is one"},
    {"current", 0, NULL, "Print this program's release version"},
    {"force", 'f', NULL, "Even if updates are off, or the version is installed"},
    {0},
};

struct printer {
    bool redraws, line_open, ended;
    int stage, status;
    int64_t drawn_bytes, drawn_ms;
};

static void print_progress(struct printer *printer, const struct update_event *event, bool last)
{
    int64_t now = clock_steady_ms();

    if (event->done == printer->drawn_bytes ||
        (!last && now < printer->drawn_ms + (printer->redraws ? REDRAW_MS : PLAIN_LINE_MS)))
        return;
    char *text = update_progress_text(event);

    fprintf(stderr, printer->redraws ? "\r  %s\033[K" : "  %s\n", text);
    free(text);
    printer->line_open = printer->redraws;
    printer->drawn_bytes = event->done;
    printer->drawn_ms = now;
}

static void print_event(void *arg, const struct update_event *event)
{
    struct printer *printer = arg;
    bool is_new = (int)event->stage != printer->stage;

    if (printer->stage == UPDATE_DOWNLOADING)
        print_progress(printer, event, is_new);
    if (!is_new)
        return;
    if (printer->line_open)
        fputc('\n', stderr);
    printer->line_open = false;
    printer->stage = event->stage;
    printer->ended = update_has_ended(event->stage);
    if (event->stage == UPDATE_FAILED)
        printer->status = console_error("%s", event->text);
    else if (printer->ended)
        console_printf("%s\n", event->text);
    else
        console_say("%s", event->text);
}

int update_command(const struct args *args)
{
    struct printer printer = {.redraws = isatty(2) && !str_is(env_get("TERM"), "dumb"),
                              .stage = -1};
    struct update_wish wish = {args->words.len ? args->words.at[0] : NULL,
                               json_bool(args->flags, "check", false),
                               json_bool(args->flags, "force", false)};

    if (json_bool(args->flags, "current", false)) {
        console_printf("%s\n", build_version);
        return 0;
    }
    update_start(&wish, print_event, &printer);
    loop_run_until(&printer.ended);
    return printer.status;
}

/* A process runs one update at a time, and every client's panel shows that one. */
static json *latest_panel;

static json *event_row(const struct update_event *event)
{
    const char *tone = event->stage == UPDATE_FAILED    ? "bad"
                       : update_has_ended(event->stage) ? "good"
                                                        : NULL;
    json *row = json_build("{label:s, tone:s}", event->text, tone);

    if (event->stage == UPDATE_DOWNLOADING) {
        char *progress = update_progress_text(event);

        json_set_str(row, "value", progress);
        if (event->total > 0)
            json_set_num(row, "bar", (double)event->done / (double)event->total);
        free(progress);
    }
    return row;
}

static void draw_panel(void *arg, const struct update_event *event)
{
    json *actions = json_array();

    (void)arg;
    if (event->stage == UPDATE_AVAILABLE) {
        char *arguments = xasprintf("install %s", event->version);

        json_append(actions, json_build("{key:'i', label:'Install', arguments:s}", arguments));
        free(arguments);
    }
    json_free(latest_panel);
    latest_panel =
        json_build("{title:'Update', sections:[{rows:[o]}], actions:o}", event_row(event), actions);
    if (!update_has_ended(event->stage))
        json_set(latest_panel, "poll", json_build("{ms:i, arguments:'status'}", POLL_MS));
}

json *update_panel(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    bool installs = str_is(arguments, "install") || str_starts(arguments, "install "),
         asks_status = str_is(arguments, "status");
    const char *version = asks_status ? "" : arguments + (installs ? strlen("install") : 0);

    (void)scope, (void)err;
    version += strspn(version, " ");
    if (!latest_panel || (!asks_status && !json_get(latest_panel, "poll"))) {
        draw_panel(NULL, &(struct update_event){UPDATE_CHECKING, "Checking for a release"});
        update_start(&(struct update_wish){*version ? version : NULL, !installs}, draw_panel, NULL);
    }
    return json_build("{panel:c}", latest_panel);
}
