/* What OpenCode's clients ask about features that we lack. Each answer says that there is none. */
#include "api/route.h"

static void empty_list(struct api_request *request)
{
    api_reply(request, json_array());
}

static void capabilities(struct api_request *request)
{
    api_reply(request, json_build("{backgroundSubagents:false}"));
}

static void console(struct api_request *request)
{
    api_reply(request, json_build("{consoleManagedProviders:[], switchableOrgCount:0}"));
}

const struct api_route routes_absent[] = {
    {"GET", "/experimental/capabilities", capabilities, "Optional features; none", ROUTE_GLOBAL},
    {"GET", "/experimental/console", console, "Hosted accounts; none", ROUTE_GLOBAL},
    {"GET", "/experimental/workspace", empty_list, "Workspaces; always empty", ROUTE_GLOBAL},
    {"GET", "/experimental/workspace/status", empty_list, "Their status; always empty",
     ROUTE_GLOBAL},
    {0},
};
