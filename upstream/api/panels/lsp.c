#include "lsp/lsp.h"
#include "api/ui.h"
#include "base/path.h"
#include "base/text.h"
#include "config/trust.h"
#include "lsp/programs.h"
#include "session/instance.h"

static void add_rows(json *rows, const struct project *project, const json *program,
                     const json *started)
{
    const char *id = json_str(program, "id");
    const json *last = json_last(rows);

    JSON_EACH (server, started) {
        const char *failure = json_str(server, "failure");
        const char *state = json_bool(server, "ready", false) ? "running" : "starting";
        const char *root = path_shorten(project->directory, json_str(server, "root"));

        if (json_is(server, "id", id))
            json_append(rows, json_build("{label:s, value:s, detail:s, tone:s}", id,
                                         failure ? "failed" : state, failure ? failure : root,
                                         failure ? "bad" : "good"));
    }
    if (json_last(rows) != last)
        return;
    char *path = program_locate(program, project);

    json_append(rows,
                json_build("{label:s, value:s, detail:s, tone:s}", id,
                           path ? "installed" : "not installed", path, path ? NULL : "muted"));
    free(path);
}

static json *show(const struct config *config, const struct project *project)
{
    json *programs = programs_servers(config), *started = lsp_status(config, project);
    json *rows = json_array(), *actions = json_array();
    bool is_on = config->lsp_allowed;
    bool is_configured = json_get(config->values, "lsp");
    const char *off = is_configured ? "Off in the config"
                                    : "Off here, since they can run this project's own code";

    JSON_EACH (program, programs)
        add_rows(rows, project, program, started);
    if (!is_configured)
        json_append(actions,
                    json_build("{key:s, label:s, arguments:s}", is_on ? "f" : "a",
                               is_on ? "Turn off" : "Allow in this project", is_on ? "off" : "on"));
    if (json_first(started))
        json_append(actions, json_build("{key:'r', label:'Restart', arguments:'restart'}"));
    json_free(programs);
    json_free(started);
    return json_build("{panel:{title:'Language servers', sections:[{title:s, rows:o}], actions:o}}",
                      is_on ? "Each starts when a file of its language is read or changed" : off,
                      rows, actions);
}

static json *run(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    const struct instance *instance = scope->request->instance;
    int rc = 0;

    if (str_is(arguments, "restart"))
        lsp_stop(instance->project->directory);
    else if (*arguments && !str_is(arguments, "on") && !str_is(arguments, "off"))
        rc = error_set_kind(err, ERROR_INVALID, "Usage: /lsp [on|off|restart]");
    else if (*arguments && json_get(instance->config->values, "lsp"))
        rc = error_set_kind(err, ERROR_INVALID, "The config's lsp key decides this.");
    else if (*arguments)
        rc = trust_set_servers(instance->project, str_is(arguments, "on"), err);
    struct instance *fresh = rc < 0 ? NULL : instance_get(instance->project->directory, err);
    json *reply = fresh ? show(fresh->config, fresh->project) : NULL;

    instance_drop(fresh);
    return reply;
}

const struct ui_command panel_lsp = {"lsp", "[on|off|restart]", "Show and allow language servers",
                                     run};
