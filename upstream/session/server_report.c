/* The state of the MCP servers and what each costs, for people. */
#include <inttypes.h>

#include "base/text.h"
#include "config/secrets.h"
#include "mcp/mcp.h"
#include "session/assemble.h"
#include "session/servers.h"
#include "store/store.h"

static size_t spec_bytes(const json *entry)
{
    char *text = json_text(json_get(entry, "spec"));
    size_t len = strlen(text);

    free(text);
    return len;
}

static void add_costs(json *row, const struct context *context, const struct mcp_server *server)
{
    const json *survey = servers_settled(context),
               *settled = json_get(json_get(survey, "servers"), server->name);
    size_t listed = 0, all = 0;
    size_t besides = slice_of(json_str(settled, "instructions")).len +
                     (json_bool(settled, "unlisted", false) ? strlen(server->name) + 2 : 0);

    JSON_EACH (entry, json_get(survey, "tools"))
        if (json_is(entry, "server", server->name) && servers_allow(context, entry))
            listed += spec_bytes(entry);
    JSON_EACH (entry, server->tools) {
        if (!servers_allow(context, entry))
            continue;
        all += spec_bytes(entry);
        json_append(json_get(row, "tools"),
                    json_build("{name:s, tokens:I}", json_str(entry, "spec.name"),
                               estimate_tokens(spec_bytes(entry))));
    }
    json_set_num(row, "tokens", (double)estimate_tokens(listed + besides));
    json_set_num(row, "tokensOnDemand", (double)estimate_tokens(all > listed ? all - listed : 0));
}

static char *summary_of(const json *row, const struct mcp_server *server)
{
    size_t count = json_count(json_get(row, "tools"));
    struct buf text = {0};

    if (server->status >= MCP_FAILED)
        return mcp_excuse(server);
    if (server->status == MCP_CONNECTED)
        buf_printf(&text, "%zu tool%s, %" PRId64 " tokens a request", count, count == 1 ? "" : "s",
                   json_int(row, "tokens", 0));
    if (text.len && json_int(row, "tokensOnDemand", 0))
        buf_printf(&text, ", %" PRId64 " on demand", json_int(row, "tokensOnDemand", 0));
    return buf_detach(&text);
}

static json *describe(const struct context *context, const struct mcp_server *server)
{
    const char *url = json_str(server->config, "url");
    /* A command's arguments can hold secrets of any shape. */
    char *address = url ? secrets_mask_address(url)
                        : xstrdup(json_str(json_first(json_get(server->config, "command")), NULL));
    json *row = json_build("{status:s, error:s, type:s, address:s, tools:[], prompts:[], oauth:b, "
                           "loggedIn:b, loggingIn:b, loginUrl:s, loginError:s, info:c, protocol:s}",
                           mcp_status_name(server->status), server->error, url ? "remote" : "local",
                           address, mcp_uses_oauth(server->config), mcp_is_logged_in(server),
                           server->login != NULL, server->login_url, server->login_error,
                           json_get(server->hello, "serverInfo"),
                           json_str(server->hello, "protocolVersion"));

    JSON_EACH (prompt, server->prompts)
        json_append(json_get(row, "prompts"), json_string(json_str(prompt, "name")));
    add_costs(row, context, server);
    char *summary = summary_of(row, server);

    json_set_str(row, "summary", summary);
    free(summary);
    free(address);
    return row;
}

json *servers_report(struct instance *instance, const char *agent_name, const json *session)
{
    struct agent *agent =
        agent_find(instance, agent_name ? agent_name : json_str(session, "agent"), NULL);
    struct context context = {.instance = instance, .present = json_object()};
    json *report = json_object();

    if (agent) {
        rules_add_list(&agent->rules, json_get(session, "permission"));
        context.policy.rules = agent->rules;
    }
    context.preamble = session ? store_get_value(json_str(session, "id"), "preamble", NULL) : NULL;
    servers_refresh(&context);
    MCP_EACH(server, instance->project->directory)
    json_set(report, server->name, describe(&context, server));
    json_free(context.preamble);
    json_free(context.present);
    agent_free(agent);
    return report;
}
