#include "session/agent.h"

#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "config/secrets.h"
#include "session/wording.h"

struct native {
    const char *name, *mode, *description;
    const char *prompt;     /* a file for wording() */
    const char *permission; /* a json_build template */
    bool read_only, hidden;
    bool yields; /* to a user's own agent of that name */
};

static const struct native natives[] = {
    {"build", "primary", "Does the work, with every tool", NULL,
     "{question:'allow', plan_enter:'allow'}"},
    {"plan", "primary", "Investigates and plans, and changes nothing", NULL,
     "{question:'allow', plan_exit:'allow', task:{general:'deny'},"
     "edit:{*:'deny', .opencode/plans/*.md:'allow'}}",
     .read_only = true},
    {"general", "subagent", "any work of several steps", NULL, "{todowrite:'deny'}"},
    {"explore", "subagent", "read-only search of the code", "agent/explore.md",
     "{*:'deny', grep:'allow', glob:'allow', list:'allow', lsp:'allow', bash:'allow', "
     "webfetch:'allow',"
     "websearch:'allow', read_tool_result:'allow'}",
     .read_only = true},
    {"review", "primary", "Comments on a diff", "agent/review.md",
     "{*:'deny', grep:'allow', glob:'allow'}", .read_only = true, .hidden = true, .yields = true},
    {"compaction", "primary", NULL, "agent/compaction.md", "{*:'deny'}", .hidden = true},
    {"title", "primary", NULL, "agent/title.md", "{*:'deny'}", .hidden = true},
};

static const json *configured(const struct instance *instance, const char *name)
{
    return json_get(json_get(instance->config->values, "agent"), name);
}

static const struct native *find_native(const struct instance *instance, const char *name)
{
    const json *own = configured(instance, name);
    bool is_users =
        json_get(own, "prompt") || json_get(own, "description") || json_get(own, "mode");

    for (size_t i = 0; i < ARRAY_LEN(natives); i++)
        if (str_is(natives[i].name, name) && !(natives[i].yields && is_users))
            return &natives[i];
    return NULL;
}

static void add_built(struct rules *rules, const char *template)
{
    json *permission = json_build(template);

    rules_add_config(rules, permission);
    json_free(permission);
}

static void add_folder(struct rules *rules, const char *permission, const char *folder,
                       const char *below, enum action action)
{
    char *real = path_real(folder), *pattern = path_join(real, below);

    rules_add(rules, permission, pattern, action);
    free(pattern);
    free(real);
}

/* Temporary folders are free to use, but not a home or a checkout that happens to live in one. */
static void add_temporary(struct rules *rules, const char *folder, const struct project *project)
{
    char *real = path_real(folder), *home = path_real(path_home());
    const char *const homes[] = {project->directory, home};

    add_folder(rules, "external_directory", real, "*",
               str_is(real, "/") ? ACTION_ASK : ACTION_ALLOW);
    for (size_t i = 0; i < ARRAY_LEN(homes); i++) {
        const char *rest = path_within(real, homes[i]);
        char *top =
            rest ? xasprintf("%.*s%s*", (int)strcspn(rest, "/"), rest, *rest ? "/" : "") : NULL;

        if (top)
            add_folder(rules, "external_directory", real, top, ACTION_ASK);
        free(top);
    }
    free(home);
    free(real);
}

static void add_guards(struct rules *rules, const struct instance *instance)
{
    const struct project *project = instance->project;
    const struct strv *keyed = &instance->config->keyed_files;
    const char *temporary = env_get("TMPDIR");
    char *outputs = root_path(ROOT_DATA, "tool-output");

    add_built(rules, "{doom_loop:'ask', external_directory:'ask', private_address:'ask',"
                     "read:{*:'allow', *.env:'ask', *.env.*:'ask', *.env.example:'allow'}}");
    for (size_t i = 0; i < keyed->len; i++)
        rules_add(rules, "read", path_shorten(project->root, keyed->at[i]), ACTION_ASK);
    add_temporary(rules, "/tmp", project);
    if (str_starts(temporary, "/"))
        add_temporary(rules, temporary, project);
    add_folder(rules, "external_directory", outputs, "*", ACTION_ALLOW);
    free(outputs);
}

static void build_rules(struct rules *rules, const struct instance *instance, const char *name)
{
    const struct native *native = find_native(instance, name);

    add_built(rules, "{*:'allow', question:'deny', plan_enter:'deny', plan_exit:'deny'}");
    if (native)
        add_built(rules, native->permission);
    if (!native || !native->hidden || native->read_only)
        add_guards(rules, instance);
    if (str_is(name, "plan")) {
        char *plans = root_path(ROOT_DATA, "plans");

        add_folder(rules, "external_directory", plans, "*", ACTION_ALLOW);
        add_folder(rules, "edit", plans, "*.md", ACTION_ALLOW);
        free(plans);
    }
    rules_mark_built_in(rules);
    rules_add_config(rules, json_get(instance->config->values, "permission"));
    /* A general "edit": "allow" is not meant to undo plan mode; the agent's own rules can. */
    for (size_t i = 0, count = rules->list.len; str_is(name, "plan") && i < count; i++) {
        struct rule rule = rules->list.at[i];

        if (str_is(rule.permission, "edit") && (rule.built_in || rule.action == ACTION_DENY))
            rules_add(rules, rule.permission, rule.pattern, rule.action);
    }
    rules_add_config(rules, json_get(configured(instance, name), "permission"));
}

json *model_reference(const char *name)
{
    const char *slash = name ? strchr(name, '/') : NULL;

    if (!slash)
        return NULL;
    return json_build("{providerID:S, modelID:s}", (struct slice){name, slash - name}, slash + 1);
}

char *model_reference_name(const json *reference)
{
    const char *provider = json_str(reference, "providerID");
    const char *id = json_str_or(reference, "modelID", json_str(reference, "id"));

    return provider && id ? xasprintf("%s/%s", provider, id) : xstrdup(json_str(reference, NULL));
}

static json *build_info(const struct instance *instance, const char *name)
{
    static const char *const copied[] = {"description", "mode",  "prompt", "variant", "temperature",
                                         "steps",       "color", "hidden", "options"};
    const struct native *native = find_native(instance, name);
    const json *own = configured(instance, name);

    if ((!native && !own) || json_bool(own, "disable", false))
        return NULL;
    json *info = json_build("{name:s, mode:s, native:b, options:{}, description:s, prompt:s}", name,
                            native ? native->mode : "all", native != NULL,
                            native ? native->description : NULL,
                            native && native->prompt ? wording(native->prompt) : NULL);
    if (native && native->hidden)
        json_set_bool(info, "hidden", true);
    for (size_t i = 0; i < ARRAY_LEN(copied); i++)
        if (json_get(own, copied[i]))
            json_set(info, copied[i], json_copy(json_get(own, copied[i])));
    json_set(info, "topP", json_copy(json_get(own, "top_p")));
    json_set(info, "model", model_reference(json_str(own, "model")));
    return info;
}

static void list_names(struct strv *names, const struct instance *instance)
{
    const char *preferred = json_str(instance->config->values, "default_agent");

    if (preferred)
        strv_add(names, preferred);
    for (size_t i = 0; i < ARRAY_LEN(natives); i++)
        strv_add_once(names, natives[i].name);
    JSON_EACH (own, json_get(instance->config->values, "agent"))
        strv_add_once(names, json_key(own));
}

json *agents_list(const struct instance *instance, bool with_permissions)
{
    struct strv names = {0};
    json *list = json_array();

    list_names(&names, instance);
    VEC_EACH (name, names) {
        json *info = build_info(instance, *name);
        struct rules rules = {0};

        if (info && with_permissions) {
            build_rules(&rules, instance, *name);
            json_set(info, "permission", rules_to_list(&rules));
            json_set(info, "options", secrets_public_options(json_get(info, "options")));
        }
        json_append(list, info);
        rules_release(&rules);
    }
    strv_release(&names);
    return list;
}

static json *default_info(const struct instance *instance, struct error *err)
{
    json *list = agents_list(instance, false), *found = NULL;

    JSON_EACH (info, list)
        if (!found && !json_is(info, "mode", "subagent") && !json_bool(info, "hidden", false))
            found = json_copy(info);
    json_free(list);
    if (!found)
        error_fill(err, ERROR_INVALID, "the config disables every primary agent");
    return found;
}

static void unknown_agent(const struct instance *instance, const char *name, struct error *err)
{
    json *list = agents_list(instance, false);
    struct buf known = {0};

    JSON_EACH (info, list)
        if (!json_bool(info, "hidden", false))
            buf_printf(&known, "%s%s", known.len ? ", " : "", json_str(info, "name"));
    error_fill(err, ERROR_INVALID, "there is no agent \"%s\"; there are %s", name, buf_str(&known));
    buf_release(&known);
    json_free(list);
}

struct agent *agent_find(const struct instance *instance, const char *name, struct error *err)
{
    name = name ? name : json_str(instance->config->values, "default_agent");
    json *info = name ? build_info(instance, name) : default_info(instance, err);

    if (!info) {
        if (name)
            unknown_agent(instance, name, err);
        return NULL;
    }
    struct agent *agent = xcalloc(1, sizeof(*agent));
    const struct native *native = find_native(instance, json_str(info, "name"));

    agent->info = info;
    agent->name = json_str(info, "name");
    agent->read_only = native && native->read_only;
    build_rules(&agent->rules, instance, agent->name);
    return agent;
}

const char *agent_prompt(const struct instance *instance, const char *name)
{
    const char *own = json_str(configured(instance, name), "prompt");

    return own ? own : wording(find_native(instance, name)->prompt);
}

void agent_free(struct agent *agent)
{
    if (!agent)
        return;
    json_free(agent->info);
    rules_release(&agent->rules);
    free(agent);
}
