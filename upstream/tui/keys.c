#include "tui/keys.h"

#include "base/clock.h"
#include "tui/compose/complete.h"
#include "tui/compose/composer.h"
#include "tui/dialog/ask.h"
#include "tui/slash.h"
#include "tui/state/sync.h"
#include "tui/term/keymap.h"
#include "tui/term/screen.h"
#include "tui/term/terminal.h"
#include "tui/view/frame.h"
#include "tui/view/viewport.h"

enum { READING_MS = 2500, TWICE_MS = 800 };

static int64_t escaped_ms;

static void on_escape(void)
{
    int64_t now = clock_steady_ms();
    bool twice = escaped_ms && now - escaped_ms < TWICE_MS;

    escaped_ms = 0;
    if (composer_is_rewinding()) {
        composer_stop_rewinding();
        composer_set(NULL);
    } else if (sync_is_busy(sync_id())) {
        slash_act("session_interrupt");
    } else if (json_get(app.session, "parentID")) {
        slash_act("session_parent");
    } else if (twice && composer_is_empty()) {
        composer_rewind_last();
    } else {
        app_clear_notice();
        escaped_ms = now;
    }
}

/* Ctrl+C stops the turn, then clears the draft, then leaves. */
static void on_clear(struct key key)
{
    if (sync_is_busy(sync_id()))
        slash_act("session_interrupt");
    else if (!composer_is_empty())
        composer_discard();
    else if (key_does(key, "app_exit"))
        slash_act("app_exit");
}

static bool subagent_key(struct key key)
{
    static const char *const actions[] = {"session_parent", "session_child_cycle",
                                          "session_child_cycle_reverse"};

    for (size_t i = 0; i < ARRAY_LEN(actions); i++)
        if (key_does(key, actions[i]))
            return slash_act(actions[i]);
    return slash_press(key);
}

static void on_key(struct key key)
{
    if (complete_key(key))
        return;
    if (key.code == KEY_ESCAPE && key.mods == MOD_ALT) {
        /* Two in one read. */
        on_escape();
        on_escape();
    } else if (key_plain(key, KEY_ESCAPE) &&
               (key_does(key, "session_interrupt") || !sync_is_busy(sync_id()))) {
        on_escape();
    } else if (key_does(key, "input_clear")) {
        on_clear(key);
    } else if (json_get(app.session, "parentID")) {
        subagent_key(key);
    } else if (composer_is_empty() && !key_is_text(key)) {
        /* Home, End and Ctrl+D have other work while there is nothing to edit. */
        if (!slash_press(key))
            composer_key(key);
    } else if (!composer_key(key)) {
        slash_press(key);
    }
}

void keys_handle(const struct input *input)
{
    struct input led = *input;

    if (led.kind == INPUT_FOCUS || (led.kind == INPUT_KEY && keymap_lead(&led.key)))
        return;
    if (led.kind == INPUT_KEY) {
        viewport_unselect();
        if (clock_steady_ms() - app.notice_ms > READING_MS)
            app_clear_notice();
    }
    if (led.kind == INPUT_PASTE || key_plain(led.key, KEY_ENTER) ||
        (led.kind == INPUT_KEY && key_is_text(led.key)))
        ask_yield();
    if (led.kind == INPUT_KEY && key_does(led.key, "terminal_suspend"))
        terminal_suspend();
    else if (led.kind == INPUT_KEY && !app.mini && key_does(led.key, "screen_redraw"))
        screen_invalidate();
    else if (led.kind == INPUT_PASTE_REFUSED)
        app_notice(ROLE_ERROR, "The paste is over the limit of %zu MiB", PASTE_MAX_BYTES >> 20);
    else if (led.kind == INPUT_MOUSE)
        frame_mouse(&led);
    else if (layer_pass_input(&led))
        return;
    else if (led.kind == INPUT_PASTE)
        composer_paste(led.text);
    else if (led.kind == INPUT_KEY)
        on_key(led.key);
    complete_update();
}
