/* Providers, their models and their credentials. No answer holds a key. */
#include "api/route.h"
#include "base/text.h"
#include "provider/credentials.h"
#include "provider/demo.h"
#include "provider/listing.h"
#include "provider/providers.h"
#include "provider/refresh.h"

enum { REFRESH_TIMEOUT_MS = 120000 };

static void reply_connected(void *arg)
{
    api_reply(arg, json_raw(listing_connected(api_config(arg))));
}

static void list_connected(struct api_request *request)
{
    providers_prepare_list(api_config(request), NULL, reply_connected, request);
}

static void reply_all(void *arg)
{
    struct api_request *request = arg;
    enum listing_models models = json_is(request->query, "models", "none") ? LISTING_NO_MODELS
                                 : json_is(request->query, "models", "connected")
                                     ? LISTING_CONNECTED_MODELS
                                     : LISTING_ALL_MODELS;
    struct error err = {0};
    char *text =
        listing_all(api_config(request), json_str(request->query, "provider"), models, &err);

    api_conclude(request, text ? json_raw(text) : NULL, &err);
}

static void list_all(struct api_request *request)
{
    static const char *const choices[] = {"all", "connected", "none", NULL};

    if (!str_among(json_str_or(request->query, "models", "all"), choices))
        api_refuse(request, 400, "models must be all, connected or none");
    else
        providers_prepare_list(api_config(request), json_str(request->query, "provider"), reply_all,
                               request);
}

static void reply_default(void *arg)
{
    struct api_request *request = arg;
    struct error err = {0};
    struct model *model = providers_find(api_config(request), NULL, &err);
    json *body = model ? json_build("{providerID:s, modelID:s, name:s}", model->provider_id,
                                    model->id, model->name)
                       : NULL;

    model_free(model);
    api_conclude(request, body, &err);
}

static void get_default(struct api_request *request)
{
    providers_prepare_list(api_config(request), NULL, reply_default, request);
}

static void list_login_methods(struct api_request *request)
{
    api_reply(request, listing_login_methods(api_config(request)));
}

static void on_refreshed(void *arg, const char *failure)
{
    if (failure)
        api_refuse(arg, 502, "%s", failure);
    else
        api_reply(arg, json_boolean(true));
}

static void refresh_catalog(struct api_request *request)
{
    refresh_now(REFRESH_TIMEOUT_MS, on_refreshed, request);
}

static void list_credentials(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request, listing_credentials(&err), &err);
}

static void save_credential(struct api_request *request, const json *entry)
{
    struct error err = {0};

    api_confirm(request, credentials_save(json_str(request->params, "providerID"), entry, &err),
                &err);
}

static void put_credential(struct api_request *request)
{
    if (request->body)
        save_credential(request, request->body);
    else
        api_refuse(request, 400, "the body must be a credential");
}

static void delete_credential(struct api_request *request)
{
    save_credential(request, NULL);
}

static void start_demo(struct api_request *request)
{
    struct error err = {0};
    char *directory = NULL;

    if (demo_config())
        directory = demo_make_project(&err);
    else
        error_fill(&err, ERROR_FAILED, "cannot start the demo: no loopback port can be opened");
    api_conclude(request,
                 directory ? json_build("{directory:s, model:s, prompt:s}", directory,
                                        DEMO_PROVIDER "/" DEMO_MODEL, DEMO_PROMPT)
                           : NULL,
                 &err);
    free(directory);
}

const struct api_route routes_provider[] = {
    {"GET", "/config/providers", list_connected,
     "The providers that are set up, with their models"},
    {"GET", "/provider", list_all,
     "Every provider; ?models=connected or none leaves models out, ?provider=ID picks one"},
    {"GET", "/provider/default", get_default, "The model used when none is named"},
    {"GET", "/provider/auth", list_login_methods, "The ways to log in to each provider"},
    {"POST", "/provider/refresh", refresh_catalog, "Load the model catalog now", ROUTE_GLOBAL},
    {"GET", "/auth", list_credentials, "Which providers have credentials, and from where",
     ROUTE_GLOBAL},
    {"PUT", "/auth/{providerID}", put_credential, "Store a credential", ROUTE_GLOBAL},
    {"DELETE", "/auth/{providerID}", delete_credential, "Remove a credential", ROUTE_GLOBAL},
    {"POST", "/demo", start_demo, "Create a scratch project for the scripted demo", ROUTE_GLOBAL},
    {0},
};
