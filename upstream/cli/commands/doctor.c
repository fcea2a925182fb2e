#include "api/client.h"
#include "base/args.h"
#include "base/console.h"

static bool print_finding(const json *finding)
{
    struct slice rest = slice_of(json_str(finding, "detail")), line;
    const char *status = json_str_or(finding, "status", ""),
               *name = json_str_or(finding, "name", "");

    for (; slice_line(&rest, &line); status = name = "")
        console_printf("%-8s %-12s %.*s\n", status, name, SLICE_ARGS(line));
    return json_is(finding, "status", "failed");
}

static int run(const struct args *args)
{
    const char *model = json_str(args->flags, "model");
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *findings = model ? api_wait(client, &err, NULL, "GET /doctor?model=%s", model)
                           : api_wait(client, &err, NULL, "GET /doctor");
    int status = findings ? 0 : console_fail(&err);

    JSON_EACH (finding, findings)
        status |= print_finding(finding);
    json_free(findings);
    api_client_free(client);
    return status;
}

static const struct flag flags[] = {
    {"model", 'm', "PROVIDER/MODEL", "Check this model instead of the default"},
    {0},
};

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Check the config, the store, credentials and the provider",
    .flags = flags,
    .run = run,
};
