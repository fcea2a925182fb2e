#include "api/route.h"
#include "base/identity.h"
#include "base/path.h"
#include "config/save.h"
#include "config/secrets.h"
#include "session/bus.h"
#include "session/instance.h"

static void get_config(struct api_request *request)
{
    api_reply(request, secrets_public_values(request->instance->config));
}

static void get_warnings(struct api_request *request)
{
    api_reply(request, json_strings(&request->instance->config->warnings));
}

static void get_global(struct api_request *request)
{
    struct error err = {0};
    struct config *config = config_load_global(&err);

    api_conclude(request, config ? secrets_public_values(config) : NULL, &err);
    config_free(config);
}

static void patch_global(struct api_request *request)
{
    struct error err = {0};
    struct config *config = config_load_global(&err);
    int rc = config ? config_save_global(config, request->body, &err) : -1;

    config_free(config);
    if (rc < 0) {
        api_fail(request, &err);
        return;
    }
    instance_forget(NULL);
    bus_publish(NULL, "global.disposed", json_object());
    get_global(request);
}

static void patch_config(struct api_request *request)
{
    const struct project *project = request->instance->project;
    struct error err = {0};

    if (config_save_project(request->instance->config, project, request->body, &err) < 0) {
        api_fail(request, &err);
        return;
    }
    /* The file may also apply in other folders of the project. */
    instance_forget(NULL);
    bus_publish(project, "server.instance.disposed",
                json_build("{directory:s}", project->directory));
    struct instance *fresh = instance_get(project->directory, &err);
    api_conclude(request, fresh ? secrets_public_values(fresh->config) : NULL, &err);
    if (fresh)
        instance_drop(fresh);
}

static void get_roots(struct api_request *request)
{
    static const struct {
        const char *name;
        enum root root;
        const char *below;
    } places[] = {
        {"config", ROOT_CONFIG}, {"data", ROOT_DATA},   {"log", ROOT_DATA, "log"},
        {"state", ROOT_STATE},   {"cache", ROOT_CACHE},
    };
    json *paths = json_build("{home:s}", path_home());

    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        char *path = root_path(places[i].root, places[i].below);

        json_set_str(paths, places[i].name, path);
        free(path);
    }
    api_reply(request, paths);
}

const struct api_route routes_config[] = {
    {"GET", "/config", get_config, "The merged config, with secrets masked"},
    {"PATCH", "/config", patch_config, "Change the project's config file"},
    {"GET", "/config/warnings", get_warnings, "What loading the config skipped or did not know"},
    {"GET", "/global/config", get_global, "The global config, with secrets masked", ROUTE_GLOBAL},
    {"PATCH", "/global/config", patch_global, "Change the global config file", ROUTE_GLOBAL},
    {"GET", "/global/paths", get_roots, "Where the program keeps its files", ROUTE_GLOBAL},
    {0},
};
