#include "provider/azure.h"

#include <ctype.h>

#include "base/codec.h"
#include "base/identity.h"
#include "base/text.h"

#define AZURE "@ai-sdk/azure"
#define DEPLOYMENTS_VERSION "2025-04-01-preview"

int azure_check_resource(const char *name, struct error *err)
{
    bool valid = *name;

    for (const char *at = name; *at; at++)
        valid &= isalnum((unsigned char)*at) || *at == '-';
    return valid ? 0
                 : error_set_kind(err, ERROR_INVALID,
                                  "\"%s\" is not an Azure resource name; give only the NAME of "
                                  "https://NAME.openai.azure.com",
                                  name);
}

void azure_adjust_spec(json *spec, const json *stored)
{
    const char *variable = json_str_or(json_first(json_get(spec, "env")), NULL, "");

    if (!json_is(spec, "npm", AZURE) || json_str(spec, "api"))
        return;
    if (!str_ends(variable, "RESOURCE_NAME"))
        variable = "AZURE_RESOURCE_NAME";
    if (!json_str(spec, "options.resourceName") && json_str(stored, "metadata.resourceName"))
        json_set_str(json_ensure(spec, "options"), "resourceName",
                     json_str(stored, "metadata.resourceName"));
    const char *resource = json_str(spec, "options.resourceName");
    char *address = resource ? xasprintf("https://%s.openai.azure.com/openai/v1", resource)
                             : xasprintf("https://${%s}.openai.azure.com/openai/v1", variable);

    json_set_str(spec, "api", address);
    free(address);
}

void azure_adjust_model(struct model *model)
{
    if (!str_is(model->npm, AZURE))
        return;
    bool by_deployment = json_bool(model->options, "useDeploymentBasedUrls", false);
    const char *version =
        json_str_or(model->options, "apiVersion", by_deployment ? DEPLOYMENTS_VERSION : NULL);
    struct buf address = {0};

    /* Only Chat Completions is served below a deployment. */
    if (by_deployment || json_bool(model->options, "useCompletionUrls", false))
        model->protocol = PROTOCOL_CHAT;
    if (version)
        json_set_str(json_ensure(model->options, "queryParams"), "api-version", version);
    buf_add_str(&address, model->base_url);
    if (by_deployment) {
        buf_set_len(&address, address.len - (str_ends(model->base_url, "/v1") ? 3 : 0));
        buf_add_str(&address, "/deployments/");
        url_encode(&address, model->api_id, "");
    } else if (str_ends(model->base_url, "/openai")) {
        buf_add_str(&address, "/v1");
    }
    free(model->base_url);
    model->base_url = buf_detach(&address);
}
