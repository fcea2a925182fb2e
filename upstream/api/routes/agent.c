#include "session/agent.h"
#include "api/route.h"

static void list(struct api_request *request)
{
    api_reply(request, agents_list(request->instance, true));
}

const struct api_route routes_agent[] = {
    {"GET", "/agent", list, "List agents, the default first"},
    {0},
};
