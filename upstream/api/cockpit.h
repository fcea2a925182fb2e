/* The cockpit's engine, for servers and for the command that looks for one. */
#pragma once

#include "base/json.h"

/* Says that this process now serves at `url`, and so may run the engine. */
void api_cockpit_offer(const char *url);
/* {pid, url} of the live server that runs this data folder's engine, or NULL. */
json *api_cockpit_owner(void);
