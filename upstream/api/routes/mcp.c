#include "mcp/mcp.h"
#include "api/route.h"
#include "base/text.h"
#include "config/schema.h"
#include "config/secrets.h"
#include "session/servers.h"

static const char *directory_of(const struct api_request *request)
{
    return request->instance->project->directory;
}

static const char *name_of(const struct api_request *request)
{
    return json_str_or(request->params, "name", json_str(request->body, "name"));
}

/* Answers if there is none. */
static struct mcp_server *server_of(struct api_request *request)
{
    struct mcp_server *server = mcp_find(directory_of(request), name_of(request));
    char *message = xasprintf("there is no MCP server \"%s\"", name_of(request));

    if (!server)
        api_reply_status(request, 404,
                         json_build("{_tag:'McpServerNotFoundError', name:s, message:s}",
                                    name_of(request), message));
    free(message);
    return server;
}

static struct mcp_server *load_server(struct api_request *request)
{
    servers_load(request->instance);
    return server_of(request);
}

static void when(struct api_request *request, enum mcp_goal goal, loop_fn reply)
{
    mcp_wait(directory_of(request), name_of(request), goal, 0, reply, request);
}

static json *status_of(const struct mcp_server *server)
{
    bool has_error = server->status == MCP_FAILED || server->status == MCP_NEEDS_CLIENT;

    return json_build("{status:s, error:s}", mcp_status_name(server->status),
                      has_error ? server->error : NULL);
}

static void reply_statuses(void *arg)
{
    struct api_request *request = arg;

    if (json_is(request->query, "details", "true")) {
        api_reply(request, servers_report(request->instance, NULL, NULL));
        return;
    }
    json *statuses = json_object();

    MCP_EACH(server, directory_of(request))
    json_set(statuses, server->name, status_of(server));
    api_reply(request, statuses);
}

static void list(struct api_request *request)
{
    const char *directory = servers_load(request->instance);

    if (json_is(request->query, "wait", "false")) {
        mcp_start_soon(directory);
        reply_statuses(request);
        return;
    }
    mcp_start(directory);
    mcp_wait(directory, NULL, MCP_SETTLED, 0, reply_statuses, request);
}

static int check_server(const char *name, const json *config, struct error *err)
{
    if (str_blank(name) || !(json_first(json_get(config, "command")) || json_str(config, "url")))
        return error_set_kind(
            err, ERROR_INVALID,
            "a server needs a \"name\", and a \"config\" with a \"command\" or a \"url\"");
    json *tree = json_build("{mcp:{server:c}}", config);
    struct strv warnings = {0};
    int rc =
        schema_check(tree, schema_config, &(struct schema_source){"the request"}, &warnings, err);

    if (rc == 0)
        secrets_hide_from_log(tree);
    strv_release(&warnings);
    json_free(tree);
    return rc;
}

static void add(struct api_request *request)
{
    const json *config = json_get(request->body, "config");
    struct error err = {0};

    if (check_server(name_of(request), config, &err) < 0) {
        api_fail(request, &err);
        return;
    }
    mcp_add(directory_of(request), name_of(request), config);
    if (json_is(request->query, "wait", "false")) {
        list(request);
        return;
    }
    mcp_start(servers_load(request->instance));
    when(request, MCP_SETTLED, reply_statuses);
}

static void reply_connected(void *arg)
{
    const struct mcp_server *server = server_of(arg);

    if (server)
        api_reply(arg, json_boolean(server->status == MCP_CONNECTED));
}

static void connect_server(struct api_request *request)
{
    struct mcp_server *server = load_server(request);

    if (!server)
        return;
    mcp_connect(server);
    when(request, MCP_SETTLED, reply_connected);
}

static void disconnect_server(struct api_request *request)
{
    struct mcp_server *server = load_server(request);

    if (!server)
        return;
    mcp_disconnect(server, MCP_DISABLED, NULL);
    api_reply(request, json_boolean(true));
}

static void reply_login_url(void *arg)
{
    const struct mcp_server *server = server_of(arg);

    if (server && server->login_url)
        api_reply(arg, json_build("{authorizationUrl:s, oauthState:s}", server->login_url,
                                  mcp_login_state(server)));
    else if (server)
        api_refuse(arg, 400, "%s",
                   server->login_error ? server->login_error : "the login was given up");
}

static void reply_login_result(void *arg)
{
    const struct mcp_server *server = server_of(arg);

    if (server && server->login_error && server->status != MCP_NEEDS_CLIENT)
        api_reply(arg, json_build("{status:'failed', error:s}", server->login_error));
    else if (server)
        api_reply(arg, status_of(server));
}

static void log_in(struct api_request *request, bool opens_browser, enum mcp_goal goal,
                   loop_fn reply)
{
    struct mcp_server *server = load_server(request);
    struct error err = {0};

    if (server && mcp_login_start(server, opens_browser, &err) < 0)
        api_fail(request, &err);
    else if (server)
        when(request, goal, reply);
}

static void start_login(struct api_request *request)
{
    log_in(request, false, MCP_LOGIN_READY, reply_login_url);
}

static void authenticate(struct api_request *request)
{
    log_in(request, true, MCP_LOGIN_OVER, reply_login_result);
}

static void await_login(struct api_request *request)
{
    when(request, MCP_LOGIN_OVER, reply_login_result);
}

static void finish_login(struct api_request *request)
{
    struct mcp_server *server = load_server(request);
    struct error err = {0};

    if (server && mcp_login_paste(server, json_str_or(request->body, "code", ""), &err) < 0)
        api_fail(request, &err);
    else if (server)
        await_login(request);
}

static void log_out(struct api_request *request)
{
    struct mcp_server *server = load_server(request);
    struct error err = {0};

    if (server)
        api_conclude(request, mcp_logout(server, &err) < 0 ? NULL : json_build("{success:true}"),
                     &err);
}

struct gathering {
    struct api_request *request;
    json *resources;
    size_t pending;
};

struct share {
    struct gathering *gathering;
    char *server;
};

static void one_less(struct gathering *gathering)
{
    if (--gathering->pending)
        return;
    api_reply(gathering->request, gathering->resources);
    free(gathering);
}

static void on_resources(void *arg, const json *result, const char *failure)
{
    struct share *share = arg;

    (void)failure;
    JSON_EACH (resource, json_get(result, "resources")) {
        const char *uri = json_str_or(resource, "uri", "");
        char *key = xasprintf("%s:%s", share->server, uri);

        json_set(share->gathering->resources, key,
                 json_build("{name:s, uri:s, description:s, mimeType:s, client:s}",
                            json_str_or(resource, "name", uri), uri,
                            json_str(resource, "description"), json_str(resource, "mimeType"),
                            share->server));
        free(key);
    }
    one_less(share->gathering);
    free(share->server);
    free(share);
}

static void gather_resources(void *request)
{
    struct gathering *gathering = xmalloc(sizeof(*gathering));

    *gathering = (struct gathering){request, json_object(), 1};
    MCP_EACH(server, directory_of(request))
    {
        if (server->status != MCP_CONNECTED || !json_at(server->hello, "capabilities.resources"))
            continue;
        struct share *share = xmalloc(sizeof(*share));

        *share = (struct share){gathering, xstrdup(server->name)};
        gathering->pending++;
        mcp_request(server, "resources/list", NULL, on_resources, share);
    }
    one_less(gathering);
}

static void list_resources(struct api_request *request)
{
    mcp_start(servers_load(request->instance));
    mcp_wait(directory_of(request), NULL, MCP_SETTLED, 0, gather_resources, request);
}

const struct api_route routes_mcp[] = {
    {"GET", "/mcp", list, "The MCP servers once they have connected; ?wait=false, ?details=true"},
    {"POST", "/mcp", add, "Add an MCP server until the program ends; ?wait=false"},
    {"POST", "/mcp/{name}/connect", connect_server, "Connect an MCP server, or connect it again"},
    {"POST", "/mcp/{name}/disconnect", disconnect_server, "Turn an MCP server off"},
    {"POST", "/mcp/{name}/auth", start_login, "Start a login, and give its address"},
    {"GET", "/mcp/{name}/auth", await_login, "Wait for the end of a login"},
    {"DELETE", "/mcp/{name}/auth", log_out, "Forget a login"},
    {"POST", "/mcp/{name}/auth/callback", finish_login, "Finish a login with its code"},
    {"POST", "/mcp/{name}/auth/authenticate", authenticate,
     "Log in through this machine's browser"},
    {"GET", "/experimental/resource", list_resources, "The MCP servers' resources"},
    {0},
};
