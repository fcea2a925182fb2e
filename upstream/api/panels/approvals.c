#include "api/ui.h"
#include "base/text.h"

static const char ask_text[] = "Ask before every edit, web fetch and command that may write";
static const char auto_text[] = "Ask only where the permission rules say so";

static json *run(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    bool asks = json_is(scope->metadata, "approvals.mode", "ask");

    if (!*arguments)
        return json_build("{picker:{title:'Approvals', items:[{label:'auto', detail:s, current:b, "
                          "arguments:'auto'},"
                          "{label:'ask', detail:s, current:b, arguments:'ask'}]}}",
                          auto_text, !asks, ask_text, asks);
    if (!str_is(arguments, "ask") && !str_is(arguments, "auto")) {
        error_fill(err, ERROR_INVALID, "Usage: /approvals [auto|ask]");
        return NULL;
    }
    json *changes = json_build("{mode:s}", arguments);
    json *reply =
        ui_change_metadata(scope, "approvals", changes, ui_notice("Approvals: %s", arguments), err);

    json_free(changes);
    return reply;
}

const struct ui_command panel_approvals = {"approvals", "[auto|ask]",
                                           "Choose when to be asked first", run};
