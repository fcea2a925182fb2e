#include "tui/slash.h"

#include "tui/compose/outbox.h"
#include "tui/dialog/panel.h"
#include "tui/term/keymap.h"

/* The row after `row` in all the tables, or for NULL the first. */
static const struct slash *next_row(const struct slash *const **table, const struct slash *row)
{
    for (row = row ? row + 1 : **table; row && !row->run;)
        row = *++*table;
    return row;
}

static const struct slash *find_row(const char *name)
{
    const struct slash *const *table = all_slash;

    for (const struct slash *row = NULL; (row = next_row(&table, row));)
        if (row->name && str_is(row->name, name))
            return row;
    return NULL;
}

static json *find_command(const json *commands, const char *name)
{
    JSON_EACH (command, commands)
        if (json_is(command, "name", name))
            return command;
    JSON_EACH (command, commands)
        JSON_EACH (alias, json_get(command, "aliases"))
            if (json_is(alias, NULL, name))
                return command;
    return NULL;
}

json *slash_commands(void)
{
    const struct slash *const *table = all_slash;
    json *list = json_array();

    JSON_EACH (command, app.commands)
        if (!json_is(command, "only", "web") &&
            (!json_is(command, "kind", "builtin") || find_row(json_str(command, "name"))))
            json_append(list, json_copy(command));
    for (const struct slash *row = NULL; (row = next_row(&table, row));) {
        /* A server without the list still gets what is built in here. */
        if (row->name && (row->description || !app.commands) && !find_command(list, row->name))
            json_append(list, json_build("{name:s, usage:s, description:s, kind:'builtin'}",
                                         row->name, row->usage, row->description));
        json *command = row->name ? find_command(list, row->name) : NULL;

        if (row->action && json_is(command, "kind", "builtin"))
            json_set_str(command, "key", keymap_hint(row->action));
    }
    return list;
}

static void run_row(const struct slash *row, const char *arguments)
{
    if (!row->needs_session || app.session)
        row->run(arguments);
    else if (row->name)
        app_notice(ROLE_WARNING, "/%s needs a session; send a message first", row->name);
}

bool slash_run(const char *name, const char *arguments)
{
    json *commands = slash_commands();
    const json *command = find_command(commands, name);
    bool found = command != NULL;

    name = json_str(command, "name");
    if (json_is(command, "kind", "builtin"))
        run_row(find_row(name), arguments);
    else if (json_is(command, "kind", "panel"))
        panel_run(name, arguments);
    else if (found)
        outbox_command(name, arguments);
    json_free(commands);
    return found;
}

bool slash_act(const char *action)
{
    const struct slash *const *table = all_slash;

    for (const struct slash *row = NULL; (row = next_row(&table, row));) {
        if (str_is(row->action, action)) {
            run_row(row, "");
            return true;
        }
    }
    return false;
}

bool slash_press(struct key key)
{
    const struct slash *const *table = all_slash;

    for (const struct slash *row = NULL; (row = next_row(&table, row));) {
        /* These keys are the composer's, except in a subagent's session. */
        if (!row->action || str_is(row->action, "session_parent") ||
            str_starts(row->action, "session_child_cycle"))
            continue;
        /* By default its key is also one that leaves. */
        if (str_is(row->action, "session_queued_prompts") && !json_first(app.queue))
            continue;
        if (key_does(key, row->action)) {
            run_row(row, "");
            return true;
        }
    }
    return false;
}
