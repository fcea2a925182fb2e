#include "api/route.h"
#include "cockpit/engine.h"
#include "lsp/lsp.h"
#include "mcp/mcp.h"
#include "provider/providers.h"
#include "session/instance.h"
#include "session/runner.h"
#include "session/title.h"
#include "store/store.h"

void api_shutdown(void)
{
    engine_stop();
    runners_stop();
    titles_cancel();
    providers_stop();
    mcp_stop();
    lsp_stop(NULL);
    instance_forget(NULL);
    store_close();
}
