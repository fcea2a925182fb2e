#include "api/client.h"
#include "base/args.h"
#include "base/console.h"

static int generate(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *document = api_wait(client, &err, NULL, "GET /doc");
    int status = document ? 0 : console_fail(&err);

    (void)args;
    if (document)
        console_json(document);
    json_free(document);
    api_client_free(client);
    return status;
}

const struct command command_generate = {
    .name = "generate",
    .summary = "Print the server's routes in OpenAPI",
    .run = generate,
    .options = COMMAND_HIDDEN,
};
