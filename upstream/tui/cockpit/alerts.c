#include "base/clock.h"
#include "base/identity.h"
#include "base/loop.h"
#include "base/process.h"
#include "tui/cockpit/board.h"
#include "tui/term/terminal.h"

enum { BODY_CHARS = 160 };

/* The texts come through the environment, so PowerShell never reads them as code. */
static const char toast_script[] =
    "$m=[Windows.UI.Notifications.ToastNotificationManager,Windows.UI.Notifications,"
    "ContentType=WindowsRuntime];$x=$m::GetTemplateContent('ToastText02');"
    "$t=$x.GetElementsByTagName('text');$t.Item(0).InnerText=$env:NOTICE_TITLE;"
    "$t.Item(1).InnerText=$env:NOTICE_BODY;$m::CreateToastNotifier("
    "'{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe').Show("
    "[Windows.UI.Notifications.ToastNotification]::new($x))";

static json *called; /* for each wait that goes on, when the user was last told of it */
static struct timer *reminder;

/* notify-send reads its body as markup with backslash escapes. */
static char *without_markup(const char *text)
{
    struct buf out = {0};

    for (; *text; text++)
        if (strchr("<>&\\", *text))
            buf_printf(&out, "&#%d;", *text);
        else
            buf_add_char(&out, *text);
    return buf_detach(&out);
}

static bool add_program(struct strv *argv, const char *name)
{
    char *path = process_which(name);

    if (path)
        strv_take(argv, path);
    return path != NULL;
}

/* False if this machine has no desktop in front of the user. */
static bool notify_desktop(const char *title, const char *body)
{
    struct strv argv = {0}, env = {0};

    if (env_get("SSH_CONNECTION"))
        return false;
    if (env_get("WSL_DISTRO_NAME") && add_program(&argv, "powershell.exe")) {
        text_split_words(&argv, "-NoProfile -NonInteractive -Command");
        strv_add(&argv, toast_script);
        strv_add(&env, "WSLENV=NOTICE_TITLE:NOTICE_BODY");
        strv_take(&env, xasprintf("NOTICE_TITLE=%s", title));
        strv_take(&env, xasprintf("NOTICE_BODY=%s", body));
    } else if ((env_get("DISPLAY") || env_get("WAYLAND_DISPLAY")) &&
               add_program(&argv, "notify-send")) {
        strv_add(&argv, "--");
        strv_add(&argv, title);
        strv_take(&argv, without_markup(body));
    } else if (add_program(&argv, "osascript")) {
        text_split_words(&argv, "-e 'on run a' -e 'display notification (item 2 of a) with title "
                                "(item 1 of a)' -e 'end run' --");
        strv_add(&argv, title);
        strv_add(&argv, body);
    } else {
        return false;
    }
    launch(&argv, &env);
    return true;
}

static void call_user(const struct item *item, int others)
{
    const json *settings = json_get(board.state, "notification"), *data = item->data;
    const char *detail =
        json_str_or(data, "draft.title", json_str_or(data, "question", json_str(data, "reason")));
    char *body = text_one_line(detail ? detail : json_str_or(data, "title", ""), BODY_CHARS);
    struct buf title = {0};

    buf_printf(&title, "%s: %s", board_place_of(item), item_standing(item)->words);
    if (others)
        buf_printf(&title, " (and %d more)", others);
    if (json_bool(settings, "tui_alert", true))
        app_notice(ROLE_WARNING, "%s", buf_str(&title));
    terminal_alert(json_bool(settings, "sound", true),
                   json_bool(settings, "desktop", true) && !notify_desktop(buf_str(&title), body)
                       ? buf_str(&title)
                       : NULL);
    buf_release(&title);
    free(body);
}

static void remind(void *arg)
{
    (void)arg;
    alerts_update();
}

/* What already waits when the dashboard opens is in plain sight, so it only gets reminders. */
void alerts_update(void)
{
    double minutes = json_num(board.state, "notification.re_remind_minutes", 0);
    int64_t now = clock_steady_ms(), every_ms = (int64_t)(MIN_OF(minutes, 1e6) * 60000);
    int64_t oldest = now;
    json *waits = json_object();
    const struct item *first = NULL;
    int others = 0;

    VEC_EACH (item, board.items) {
        /* An agent with nothing to say has just been opened or stopped, by the user. */
        if (!item_standing(item)->needs_user ||
            (item->kind == ITEM_AGENT && !json_get(item->data, "question")))
            continue;
        char *key =
            xasprintf("%s %s %s %.0f", item_id(item), item_standing(item)->state,
                      json_str_or(item->data, "requestID", ""), json_num(item->data, "since", 0));
        int64_t told = json_int(called, key, called ? -1 : now);

        if (told < 0 || (every_ms > 0 && now - told >= every_ms)) {
            others += first != NULL;
            first = first ? first : item;
            told = now;
        }
        oldest = MIN_OF(oldest, told);
        json_set_num(waits, key, (double)told);
        free(key);
    }
    if (json_count(waits) < json_count(called) && app.notice_role == ROLE_WARNING)
        app_clear_notice();
    slot_set(&called, waits);
    if (first)
        call_user(first, others);
    if (!reminder)
        reminder = timer_new(remind, NULL);
    if (every_ms > 0 && json_first(waits))
        timer_start(reminder, oldest + every_ms - now);
    else
        timer_stop(reminder);
}

void alerts_release(void)
{
    if (reminder)
        timer_free(reminder);
    reminder = NULL;
    slot_set(&called, NULL);
}
