#include "mcp/mcp.h"
#include <inttypes.h>

#include "api/ui.h"
#include "base/identity.h"
#include "base/text.h"
#include "session/servers.h"

#define USAGE "[on|off|reconnect|login|logout] [NAME]"
enum { POLL_MS = 400 };

static const char *tone_of(const json *row)
{
    if (json_is(row, "status", "connected"))
        return "good";
    if (json_is(row, "status", "disabled"))
        return "muted";
    return json_is(row, "status", "failed") ? "bad" : "warning";
}

static const char *state_of(const json *row)
{
    const char *status = json_str(row, "status");

    return str_is(status, "disabled")     ? "off"
           : str_starts(status, "needs_") ? "needs a login"
                                          : status;
}

static json *status_row(const char *label, const json *row)
{
    return json_build("{label:s, value:s, detail:s, tone:s}", label, state_of(row),
                      json_str(row, "summary"), tone_of(row));
}

static void poll_if_busy(json *panel, const json *row, const char *arguments)
{
    if (json_is(row, "status", "connecting") || json_bool(row, "loggingIn", false))
        json_set(panel, "poll", json_build("{ms:i, arguments:s}", POLL_MS, arguments));
}

static json *overview(const json *report)
{
    if (!json_first(report))
        return ui_notice("No MCP servers are configured. `%s mcp add` adds one.", identity()->name);
    json *rows = json_array();
    json *panel = json_build("{title:'MCP servers', sections:[{rows:o}], actions:[{key:'o', "
                             "label:'Open', arguments:'show'},"
                             "{key:'t', label:'Turn on or off', arguments:'toggle'}]}",
                             rows);

    JSON_EACH (row, report) {
        json_append(rows, status_row(json_key(row), row));
        poll_if_busy(panel, row, "");
    }
    return json_build("{panel:o}", panel);
}

static json *picker(const json *report, const char *verb)
{
    json *items = json_array();

    JSON_EACH (row, report) {
        char *arguments = xasprintf("%s %s", verb, json_key(row));

        json_append(items, json_build("{label:s, detail:s, tone:s, arguments:s}", json_key(row),
                                      state_of(row), tone_of(row), arguments));
        free(arguments);
    }
    return json_build("{picker:{title:'MCP servers', items:o}}", items);
}

static json *add_action(json *panel, const char *key, const char *label, const char *verb,
                        const json *row)
{
    char *arguments = xasprintf("%s %s", verb, json_key(row));
    json *action = json_build("{key:s, label:s, arguments:s}", key, label, arguments);

    json_append(json_get(panel, "actions"), action);
    free(arguments);
    return action;
}

static void add_actions(json *panel, const json *row)
{
    if (json_is(row, "status", "disabled")) {
        add_action(panel, "t", "Turn on", "on", row);
    } else {
        add_action(panel, "t", "Turn off", "off", row);
        add_action(panel, "r", "Reconnect", "reconnect", row);
    }
    if (json_get(row, "loginUrl"))
        json_set(add_action(panel, "p", "Paste the address", "code", row), "input",
                 json_build("{label:'The address that the browser ended at'}"));
    else if (json_bool(row, "oauth", false))
        add_action(panel, "l", "Log in", "login", row);
    if (json_bool(row, "loggedIn", false))
        add_action(panel, "x", "Log out", "logout", row);
    json_append(json_get(panel, "actions"), json_build("{key:'b', label:'Back', arguments:''}"));
}

static json *details(const json *row)
{
    json *facts = json_build("[o, {label:'Address', value:s}]", status_row("Status", row),
                             json_str(row, "address")),
         *tools = json_array();
    char *again = xasprintf("show %s", json_key(row));

    if (json_get(row, "loginUrl"))
        json_append(facts, json_build("{label:'Log in at', detail:s, tone:'warning'}",
                                      json_str(row, "loginUrl")));
    if (json_get(row, "loginError"))
        json_append(facts, json_build("{label:'Login', detail:s, tone:'bad'}",
                                      json_str(row, "loginError")));
    JSON_EACH (tool, json_get(row, "tools")) {
        char *cost = xasprintf("%" PRId64 " tokens", json_int(tool, "tokens", 0));

        json_append(tools, json_build("{label:s, value:s}", json_str(tool, "name"), cost));
        free(cost);
    }
    json *panel =
        json_build("{title:s, sections:[{rows:o}, o], actions:[]}", json_key(row), facts,
                   json_first(tools) ? json_build("{title:'Tools', rows:c}", tools) : NULL);

    add_actions(panel, row);
    poll_if_busy(panel, row, again);
    json_free(tools);
    free(again);
    return json_build("{panel:o}", panel);
}

static int act(struct mcp_server *server, const char *verb, const char *code, struct error *err)
{
    bool is_off = server->status == MCP_DISABLED;

    if (str_is(verb, "login"))
        return mcp_login_start(server, true, err);
    if (str_is(verb, "logout"))
        return mcp_logout(server, err);
    if (str_is(verb, "code"))
        return mcp_login_paste(server, code, err);
    if (str_is(verb, "off") || (str_is(verb, "toggle") && !is_off))
        mcp_disconnect(server, MCP_DISABLED, NULL);
    else if (str_is(verb, "reconnect") || (!str_is(verb, "show") && !server->link))
        mcp_connect(server);
    return 0;
}

/* Leaves the server's name in *name, or NULL. */
static void split_arguments(const char *arguments, char **verb, char **name, const char **code)
{
    static const char *const verbs[] = {"on",     "off",  "toggle", "reconnect", "login",
                                        "logout", "show", "code",   NULL};
    struct slice rest = slice_of(arguments), first = slice_of("");

    slice_split(&rest, ' ', &first);
    *verb = slice_dup(first);
    if (!str_among(*verb, verbs)) {
        str_set(verb, "show");
        rest = slice_of(arguments);
    }
    *code = str_is(*verb, "code") && rest.len ? strrchr(rest.data, ' ') : NULL;
    rest = slice_trim(*code ? slice_part(rest, 0, *code - rest.data) : rest);
    *name = rest.len ? slice_dup(rest) : NULL;
}

static json *draw(const struct ui_scope *scope, const char *verb, const char *name)
{
    json *report = servers_report(scope->request->instance, json_str(scope->choice, "agent"),
                                  scope->session),
         *reply;

    if (!verb || !json_first(report) || (name && str_is(verb, "toggle")))
        reply = overview(report);
    else
        reply = name ? details(json_get(report, name)) : picker(report, verb);
    json_free(report);
    return reply;
}

static json *run(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    const char *directory = servers_load(scope->request->instance), *code;
    char *verb, *name;
    json *reply = NULL;

    split_arguments(arguments, &verb, &name, &code);
    struct mcp_server *server = name ? mcp_find(directory, name) : NULL;

    if (name && !server) {
        error_fill(err, ERROR_INVALID, "There is no MCP server \"%s\". Usage: /mcp " USAGE, name);
    } else if (!server || act(server, verb, code ? code : "", err) == 0) {
        mcp_start(directory);
        reply = draw(scope, *arguments ? verb : NULL, name);
    }
    free(verb);
    free(name);
    return reply;
}

const struct ui_command panel_mcp = {"mcp", USAGE, "See and manage MCP servers", run, "mcps"};
