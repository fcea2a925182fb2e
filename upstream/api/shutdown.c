#include "api/route.h"
#include "mcp/mcp.h"
#include "provider/providers.h"
#include "session/instance.h"
#include "session/runner.h"
#include "session/title.h"
#include "store/store.h"

void api_shutdown(void)
{
    runners_stop();
    titles_cancel();
    providers_stop();
    mcp_stop();
    instance_forget(NULL);
    store_close();
}
