#include "discovery.h"
#include "overlay.h"
#include "selection.h"

#ifndef OPENCODEZ_VERSION
#define OPENCODEZ_VERSION CONTRACT_VERSION "+opencodez.1"
#endif

static const struct config_key config_keys[] = {
    {"responses", JSON_OBJECT, selection_config_keys},
    {0},
};

static const struct extension overlay = {
    .abi = EXTENSION_ABI,
    .name = OVERLAY_NAME,
    .identity = &(const struct identity){OVERLAY_NAME, OPENCODEZ_VERSION, "OPENCODEZ_"},
    .config_keys = config_keys,
    .commands = overlay_commands,
    .routes = overlay_routes,
    .session_flags = overlay_session_flags,
    .read_flags = overlay_read_flags,
    .choose_project = discovery_choose_project,
    .system_prompt = selection_apply,
};

int main(int argc, char **argv)
{
    return agent_main(argc, argv, (const struct extension *const[]){&overlay, NULL});
}
