#include "tui/remote.h"

#include "tui/compose/composer.h"
#include "tui/slash.h"
#include "tui/state/sync.h"

/* A command is a key action with dots for underscores, but for these. */
static const struct {
    const char *prefix, *action;
} renamed[] = {
    {"session_page_", "messages_page_"}, {"session_half_", "messages_half_"},
    {"session_line_", "messages_line_"}, {"session_first", "messages_first"},
    {"session_last", "messages_last"},   {"session_undo", "messages_undo"},
    {"session_redo", "messages_redo"},   {"theme_switch", "theme_list"},
};

static void execute(const char *command)
{
    struct buf action = {0};

    for (; *command; command++)
        buf_add_char(&action, *command == '.' ? '_' : *command);
    for (size_t i = 0; i < ARRAY_LEN(renamed); i++)
        if (str_starts(action.data, renamed[i].prefix))
            buf_splice(&action, 0, strlen(renamed[i].prefix), slice_of(renamed[i].action));
    if (str_is(action.data, "prompt_submit"))
        composer_submit();
    else if (str_is(action.data, "prompt_clear"))
        composer_set(NULL);
    else
        slash_act(buf_str(&action));
    buf_release(&action);
}

static void show_toast(const json *toast)
{
    const char *title = json_str(toast, "title");
    enum role role = json_is(toast, "variant", "error")     ? ROLE_ERROR
                     : json_is(toast, "variant", "warning") ? ROLE_WARNING
                     : json_is(toast, "variant", "success") ? ROLE_SUCCESS
                                                            : ROLE_INFO;

    app_notice(role, "%s%s%s", title ? title : "", title ? ": " : "",
               json_str_or(toast, "message", ""));
}

void remote_obey(const char *type, const json *properties)
{
    if (str_is(type, "tui.prompt.append"))
        editor_insert(composer_editor(), slice_of(json_str(properties, "text")));
    else if (str_is(type, "tui.command.execute"))
        execute(json_str_or(properties, "command", ""));
    else if (str_is(type, "tui.toast.show"))
        show_toast(properties);
    else if (str_is(type, "tui.session.select"))
        sync_show_id(json_str(properties, "sessionID"));
}
