#include "api/client.h"
#include "base/args.h"
#include "base/console.h"
#include "base/identity.h"

static void print_models(const json *provider, bool verbose)
{
    const json *models = json_get(provider, "models");
    struct strv ids = {0};

    JSON_EACH (model, models)
        strv_add(&ids, json_key(model));
    strv_sort(&ids);
    for (size_t i = 0; i < ids.len; i++) {
        console_printf("%s/%s\n", json_str_or(provider, "id", ""), ids.at[i]);
        if (verbose)
            console_json(json_get(models, ids.at[i]));
    }
    strv_release(&ids);
}

static int list(struct api_client *client, const char *only, bool verbose)
{
    struct error err = {0};
    json *listing = only ? api_wait(client, &err, NULL, "GET /provider?provider=%s", only)
                         : api_wait(client, &err, NULL, "GET /config/providers");
    const char *program = identity()->name;

    if (!listing)
        return console_fail(&err);
    JSON_EACH (provider, json_get(listing, only ? "all" : "providers"))
        print_models(provider, verbose);
    if (!json_first(json_get(listing, "default")))
        console_note("No models are set up; `%s doctor` says what is missing.", program);
    else if (only && !json_first(json_get(listing, "connected")))
        console_note("%s has no key yet; run `%s auth login %s`.", only, program, only);
    json_free(listing);
    return 0;
}

static int refresh(struct api_client *client)
{
    struct error err = {0};
    json *done = api_wait(client, &err, NULL, "POST /provider/refresh");
    int status = done ? 0 : console_fail(&err);

    json_free(done);
    return status;
}

static int run(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    int status = json_get(args->flags, "refresh") ? refresh(client) : 0;

    if (status == 0 && !json_get(args->flags, "quiet"))
        status = list(client, args->words.len ? args->words.at[0] : NULL,
                      json_get(args->flags, "verbose") != NULL);
    api_client_free(client);
    return status;
}

static const struct flag flags[] = {
    {"verbose", 0, NULL, "Show limits, prices and variants"},
    {"refresh", 0, NULL, "Load the model catalog first"},
    {"quiet", 0, NULL, "With --refresh, list nothing"},
    {0},
};

const struct command command_models = {
    .name = "models",
    .usage = "[PROVIDER]",
    .summary = "List the models that are set up, or one provider's",
    .flags = flags,
    .run = run,
    .max_words = 1,
};
