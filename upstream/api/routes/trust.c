/* A project's standing is {root, trusted, digest, held: [{file, key, value, reason}]}. A client
 * sends the digest back with its consent, so that only what the user saw is trusted. */
#include "config/trust.h"
#include "api/route.h"
#include "config/secrets.h"
#include "lsp/lsp.h"
#include "mcp/mcp.h"
#include "session/bus.h"
#include "session/instance.h"

static void get_trust(struct api_request *request)
{
    const struct config *config = request->instance->config;
    char *digest = trust_digest(config);

    api_reply(request, json_build("{root:s, trusted:b, digest:s, held:o}",
                                  trust_root(request->instance->project), config->trusted, digest,
                                  secrets_public_held(config)));
    free(digest);
}

/* The record covers every folder of the project, so no instance can be kept. */
static void announce(const struct project *project)
{
    instance_forget(NULL);
    bus_publish(project, "server.instance.disposed",
                json_build("{directory:s}", project->directory));
}

static void grant(struct api_request *request)
{
    const struct instance *instance = request->instance;
    char *digest = trust_digest(instance->config);
    bool seen = !json_get(request->body, "digest") || json_is(request->body, "digest", digest);
    struct error err = {0};

    free(digest);
    if (!seen) {
        api_refuse(request, 409, "the project's settings changed after they were shown");
        return;
    }
    int rc = trust_grant(instance->config, instance->project, &err);
    if (rc == 0)
        announce(instance->project);
    api_confirm(request, rc, &err);
}

/* Ends the MCP servers that are no longer in force. So does a config that cannot be loaded. */
static void stop_servers(void)
{
    struct strv directories = {0};

    mcp_directories(&directories);
    for (size_t i = 0; i < directories.len; i++) {
        struct instance *instance = instance_get(directories.at[i], NULL);

        mcp_load(instance ? instance->config : &(struct config){0}, directories.at[i]);
        instance_drop(instance);
    }
    strv_release(&directories);
}

static void withdraw(struct api_request *request)
{
    struct error err = {0};
    struct project *project = project_open(json_str_or(request->query, "directory", "."), &err);
    int rc = project ? trust_revoke(project, &err) : -1;

    if (rc == 0) {
        lsp_stop(NULL);
        announce(project);
        stop_servers();
    }
    project_free(project);
    api_confirm(request, rc, &err);
}

static void list(struct api_request *request)
{
    api_reply(request, trust_list());
}

const struct api_route routes_trust[] = {
    {"GET", "/trust", get_trust,
     "The project's settings that need trust, and whether they have it"},
    {"POST", "/trust", grant, "Trust those settings as they stand"},
    {"DELETE", "/trust", withdraw, "Stop trusting the project", ROUTE_GLOBAL},
    {"GET", "/global/trust", list, "The projects that have been trusted", ROUTE_GLOBAL},
    {0},
};
