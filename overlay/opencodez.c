#include "opencodez.h"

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

static const char guide[] =
    "## Prompts and pruning\n"
    "Below `{CONFIG}/prompts/`, `core/NAME.md` is a System prompt (how to work), `tone/NAME.md` "
    "a Tone (how to speak), and `templates/NAME.jsonc` a pair, `{\"system\": NAME, \"tone\": "
    "NAME}`. `{NAME} prompt list` shows them all. Defaults go in the settings:\n"
    "```jsonc\n"
    "{ \"opencodez\": {\n"
    "  // by provider/model, model, family, provider or default\n"
    "  \"responses\": { \"system\": { \"default\": \"NAME\" }, \"tone\": { \"default\": \"none\" } "
    "},\n"
    "  // pruning_size: characters of old tool results that stay in context\n"
    "  \"pruning\": { \"enabled\": true, \"pruning_size\": 20000 } } }\n"
    "```";

/* A subagent has a System of its own. A null undoes what it took over in an earlier turn. */
static json *inherit(const json *section)
{
    json *inherited = section ? json_build("{tone:null, pruning:null}") : NULL;

    JSON_EACH (member, section)
        if (str_is(json_key(member), "tone") || str_is(json_key(member), "pruning"))
            json_set(inherited, json_key(member), json_copy(member));
    return inherited;
}

const struct extension opencodez_extension = {
    .abi = EXTENSION_ABI,
    .name = OVERLAY_NAME,
    .identity =
        &(const struct identity){OVERLAY_NAME, build_version, "OPENCODEZ_", build_shown_version},
    .config_keys = config_keys,
    .guide = guide,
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
