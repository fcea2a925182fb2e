#include "config/spelling.h"

#include "base/text.h"

static json *take(json *object, const char *key)
{
    return json_detach(object, json_get(object, key));
}

/* Takes `value` and keeps it wherever `key` does not already say otherwise. */
static void put_under(json *object, const char *key, json *value)
{
    const json *winner = json_get(object, key);

    if (value && winner && json_kind(winner) == JSON_OBJECT)
        json_merge(value, winner);
    else if (!value || winner) {
        json_free(value);
        return;
    }
    json_set(object, key, value);
}

static json *for_any_pattern(const json *action)
{
    json *rules = json_object();

    json_add(rules, "*", json_copy(action));
    return rules;
}

static void translate_permission(json *holder)
{
    static const char *const edits[] = {"write", "patch", "apply_patch", "multiedit", NULL};
    json *tools = take(holder, "tools"), *rules = json_count(tools) ? json_object() : NULL;

    if (json_str(holder, "permission"))
        json_set(holder, "permission", for_any_pattern(json_get(holder, "permission")));
    JSON_EACH (tool, tools) {
        const char *name = str_among(json_key(tool), edits) ? "edit" : json_key(tool);

        json_set_str(rules, name, json_bool(tool, NULL, false) ? "allow" : "deny");
    }
    put_under(holder, "permission", rules);
    json_free(tools);
}

/* "provider/model#variant", or the same as an object. */
static void translate_model(json *holder)
{
    json *model = take(holder, "model");
    const char *name = json_str(model, NULL), *mark = name ? strchr(name, '#') : NULL;

    if (!model)
        return;
    char *plain = name
                      ? xstrndup(name, strcspn(name, "#"))
                      : xasprintf("%s/%s", json_str(model, "providerID"), json_str(model, "model"));
    json_set_str(holder, "model", plain);
    put_under(holder, "variant", json_string(mark ? mark + 1 : json_str(model, "variant")));
    free(plain);
    json_free(model);
}

static void translate_mcp_server(json *server)
{
    static const char *const renamed[][2] = {{"callback_port", "callbackPort"},
                                             {"client_id", "clientId"},
                                             {"client_secret", "clientSecret"},
                                             {"redirect_uri", "redirectUri"}};
    json *oauth = json_get(server, "oauth"), *timeouts = json_get(server, "timeout");

    if (json_get(server, "disabled"))
        put_under(server, "enabled", json_boolean(!json_bool(server, "disabled", false)));
    json_set(server, "disabled", NULL);
    if (json_kind(timeouts) == JSON_OBJECT)
        json_set(server, "timeout", take(timeouts, "execution"));
    for (size_t i = 0; i < ARRAY_LEN(renamed); i++)
        put_under(oauth, renamed[i][1], take(oauth, renamed[i][0]));
}

static void translate_mcp(json *tree)
{
    json *timeouts = take(json_get(tree, "mcp"), "timeout");

    if (json_get(timeouts, "execution"))
        put_under(json_ensure(tree, "experimental"), "mcp_timeout", take(timeouts, "execution"));
    json_free(timeouts);
    put_under(tree, "mcp", take(json_get(tree, "mcp"), "servers"));
    JSON_EACH (server, json_get(tree, "mcp"))
        translate_mcp_server(server);
}

static void translate_agent(json *agent)
{
    static const char *const own[] = {"color",   "description",    "disable",     "hidden",
                                      "mode",    "model",          "options",     "permission",
                                      "prompt",  "steps",          "temperature", "top_p",
                                      "variant", "fallback_model", NULL};

    translate_permission(agent);
    put_under(agent, "steps", take(agent, "maxSteps"));
    put_under(agent, "prompt", take(agent, "system"));
    put_under(agent, "disable", take(agent, "disabled"));
    put_under(agent, "options", take(json_get(agent, "request"), "body"));
    translate_model(agent);
    json_set(agent, "request", NULL);
    json_set(agent, "name", NULL);
    for (json *member = json_first(agent), *next; member; member = next) {
        next = json_next(member);
        if (str_among(json_key(member), own))
            continue;
        json_set(json_ensure(agent, "options"), json_key(member), json_copy(member));
        json_free(json_detach(agent, member));
    }
}

static void translate_agents(json *tree)
{
    JSON_EACH (agent, json_get(tree, "agent"))
        translate_agent(agent);
    JSON_EACH (agent, json_get(tree, "agents"))
        translate_agent(agent);
    put_under(tree, "agent", take(tree, "agents"));

    json *modes = take(tree, "mode");
    JSON_EACH (agent, modes) {
        translate_agent(agent);
        json_set_str(agent, "mode", "primary");
    }
    if (modes)
        spelling_merge(tree, json_build("{agent:o}", modes));
}

static void translate_skills(json *tree)
{
    const json *list = json_get(tree, "skills");

    if (!list || json_kind(list) != JSON_ARRAY)
        return;
    json *skills = json_build("{paths:[], urls:[]}");
    JSON_EACH (item, list) {
        bool is_url = str_holds(json_str(item, NULL), "://");

        json_append(json_get(skills, is_url ? "urls" : "paths"), json_copy(item));
    }
    json_set(tree, "skills", skills);
}

void spelling_translate(json *tree)
{
    static const char *const unused[] = {"keybinds", "layout", "theme", "tui", "variant"};
    json *compaction = json_get(tree, "compaction");

    translate_permission(tree);
    translate_agents(tree);
    translate_skills(tree);
    put_under(tree, "attachment", take(tree, "media"));
    put_under(tree, "command", take(tree, "commands"));
    put_under(tree, "references", take(tree, "reference"));
    put_under(tree, "snapshot", take(tree, "snapshots"));
    put_under(tree, "subagent_depth", take(json_get(tree, "experimental"), "subagent_depth"));
    translate_mcp(tree);
    translate_model(tree);
    JSON_EACH (command, json_get(tree, "command"))
        translate_model(command);
    if (compaction) {
        put_under(compaction, "reserved", take(compaction, "buffer"));
        put_under(compaction, "preserve_recent_tokens",
                  take(json_get(compaction, "keep"), "tokens"));
        json_set(compaction, "keep", NULL);
    }
    for (size_t i = 0; i < ARRAY_LEN(unused); i++)
        json_set(tree, unused[i], NULL);
}

/* A later {"git *": "allow"} adds to an earlier "ask" rather than wiping it out. */
static void keep_earlier_actions(json *into, const json *from)
{
    json *earlier = json_get(into, "permission");

    JSON_EACH (rules, json_get(from, "permission")) {
        const json *action = json_get(earlier, json_key(rules));

        if (json_kind(rules) == JSON_OBJECT && json_str(action, NULL))
            json_set(earlier, json_key(rules), for_any_pattern(action));
    }
}

static void gather_instructions(const json *into, json *from)
{
    struct strv all = {0};

    if (!json_get(from, "instructions"))
        return;
    JSON_EACH (item, json_get(into, "instructions"))
        strv_add(&all, json_str(item, NULL));
    JSON_EACH (item, json_get(from, "instructions"))
        strv_add_once(&all, json_str(item, NULL));
    json_set(from, "instructions", json_strings(&all));
    strv_release(&all);
}

void spelling_merge(json *into, json *from)
{
    keep_earlier_actions(into, from);
    JSON_EACH (agent, json_get(from, "agent"))
        keep_earlier_actions(json_get(json_get(into, "agent"), json_key(agent)), agent);
    gather_instructions(into, from);
    json_merge(into, from);
    json_free(from);
}
