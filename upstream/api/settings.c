#include "api/settings.h"

#include "session/instance.h"

json *api_server_settings(struct error *err)
{
    struct instance *instance = instance_get(NULL, err);

    if (!instance)
        return NULL;
    json *settings = json_object();

    json_merge(settings, json_get(instance->config->values, "server"));
    instance_drop(instance);
    return settings;
}
