/* The one running interface. Whoever changes what is shown calls app_paint; a frame is then built
 * from this state, so nothing else draws. */
#pragma once

#include "api/client.h"
#include "base/text.h"
#include "tui/term/settings.h"
#include "tui/text/line.h"

struct app {
    const json *flags;
    const char *url; /* NULL if the agent is in this process */
    struct api_client *client;
    struct tui_settings settings;
    bool mini, done;
    int page_size; /* of the messages that a session opens with */

    /* Of the project, as their routes give them. Each is NULL until it has arrived. */
    json *paths, *config, *agents, *commands, *providers, *vcs, *changes;
    json *sessions, *statuses; /* by id: sessions heard of, and the busy ones with `since` */
    json *activities;          /* by session id: the call that a subagent made last */
    json *asks;                /* open permission requests and questions, oldest first */
    struct strv warnings;
    char *outage; /* why the server cannot be reached */

    json *session;  /* the one on the screen; NULL for a draft */
    json *metadata; /* the draft's */
    json *todos, *queue, *controls;

    char *notice;
    enum role notice_role;
    int64_t notice_ms;
};

extern struct app app;

/* Asks for a frame: at once after the user did something, else at the pace of streaming. */
void app_paint(void);
void app_paint_now(void);
/* As app_paint for text that has been arriving since `since_ms` on the steady clock, of which no
 * more is needed before the next frame. */
void app_paint_streamed(int64_t since_ms);
/* Says something above the composer, until the user has had time to read it and presses a key. */
void app_notice(enum role role, const char *format, ...) PRINTF_LIKE(2, 3);
void app_clear_notice(void);
/* Starts afresh in another folder of the same agent. Not from inside an event. */
void app_move(const char *directory);
/* Takes the reply of POST /demo. */
void app_enter_demo(const json *demo);
void app_quit(void);
/* Runs the interface on the server at `url` with no conversation, until app_quit. `open` opens a
 * layer that fills the screen, takes all input and stays. */
int app_run_alone(const json *flags, const char *url, void (*open)(void), struct error *err);

/* Frees *slot and stores `value`, which it takes. */
void slot_set(json **slot, json *value);
