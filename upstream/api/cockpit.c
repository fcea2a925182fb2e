#include "api/cockpit.h"

#include "cockpit/engine.h"

void api_cockpit_offer(const char *url)
{
    engine_offer(url);
}

json *api_cockpit_owner(void)
{
    return engine_owner();
}
