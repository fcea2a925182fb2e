#include "base/text.h"
#include "build.h"
#include "discovery.h"
#include "overlay.h"
#include "prompt_ui.h"
#include "pruning.h"
#include "selection.h"
#include "web_servers.h"

static const struct config_key config_keys[] = {
    {"responses", JSON_OBJECT, selection_config_keys},
    {"pruning", JSON_OBJECT, pruning_config_keys},
    {0},
};

/* A subagent has a System of its own. A null undoes what it took over in an earlier turn. */
static json *inherit(const json *section)
{
    json *inherited = section ? json_build("{tone:null, pruning:null}") : NULL;

    JSON_EACH (member, section)
        if (str_is(json_key(member), "tone") || str_is(json_key(member), "pruning"))
            json_set(inherited, json_key(member), json_copy(member));
    return inherited;
}

static const struct extension overlay = {
    .abi = EXTENSION_ABI,
    .name = OVERLAY_NAME,
    .identity =
        &(const struct identity){OVERLAY_NAME, build_version, "OPENCODEZ_", build_shown_version},
    .config_keys = config_keys,
    .commands = overlay_commands,
    .routes = overlay_routes,
    .ui_commands = overlay_ui_commands,
    .ui_controls = ui_prompt_controls,
    .session_flags = overlay_session_flags,
    .read_flags = overlay_read_flags,
    .choose_project = discovery_choose_project,
    .prune = pruning_decide,
    .inherit = inherit,
    .web_servers = web_servers_seed,
    .system_prompt = selection_apply,
};

int main(int argc, char **argv)
{
    return agent_main(argc, argv, (const struct extension *const[]){&overlay, NULL});
}
