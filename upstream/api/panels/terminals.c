#include "tool/terminals.h"

#include "api/ui.h"
#include "base/text.h"

static json *picker(void)
{
    json *list = terminals_list(NULL), *items = json_array();

    JSON_EACH (row, list) {
        char *arguments = xasprintf("stop %d", (int)json_int(row, "id", 0));

        if (json_bool(row, "running", false))
            json_append(items,
                        json_build("{label:c, detail:c, arguments:s}", json_get(row, "command"),
                                   json_get(row, "directory"), arguments));
        free(arguments);
    }
    json_free(list);
    if (json_first(items))
        return json_build("{picker:{title:'Stop a terminal', items:o}}", items);
    json_free(items);
    return ui_notice("No terminal is running.");
}

static json *run(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    int64_t id = 0;

    (void)scope;
    if (!*arguments)
        return picker();
    const struct terminal *terminal =
        str_starts(arguments, "stop ") && str_to_int(arguments + strlen("stop "), &id)
            ? terminals_find(NULL, id)
            : NULL;

    if (!terminal || !terminal->process) {
        error_fill(err, ERROR_INVALID, "No such terminal is running. Usage: /terminals [stop ID]");
        return NULL;
    }
    /* It stays listed for the model, which then learns how it ended. */
    process_stop(terminal->process);
    return ui_notice("Stopped %s", terminal->command);
}

const struct ui_command panel_terminals = {
    "terminals", "[stop ID]", "List and stop the programs that the agent left running", run};
