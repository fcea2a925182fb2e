/* Loading: read the layers, set aside what a project may not say untrusted, fill in placeholders,
 * merge. */
#include "config/config.h"

#include "base/identity.h"
#include "base/jsonc.h"
#include "base/path.h"
#include "base/text.h"
#include "config/held.h"
#include "config/paths.h"
#include "config/placeholder.h"
#include "config/schema.h"
#include "config/secrets.h"
#include "config/spelling.h"
#include "config/trust.h"

#define KEYS_IN_WARNING 5

static struct config *config_new(void)
{
    struct config *config = xcalloc(1, sizeof(*config));

    config->values = json_object();
    config->held = json_array();
    config->digests = json_object();
    config->expansions = json_array();
    config->stamps = xcalloc(1, sizeof(*config->stamps));
    config->trusted = true;
    return config;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    json_free(config->values);
    json_free(config->held);
    json_free(config->digests);
    json_free(config->expansions);
    strv_release(&config->warnings);
    strv_release(&config->folders);
    strv_release(&config->keyed_files);
    strv_release(&config->links);
    stamps_free(config->stamps);
    free(config);
}

/* A copy of `value` with its placeholders filled in. */
static json *expand(struct config *config, const json *value, const char *folder, struct error *err)
{
    const char *written = json_str(value, NULL);

    if (placeholder_in(written)) {
        char *text = placeholder_expand(written, folder, config->stamps, err);
        json *filled = json_string(text);

        if (text)
            json_append(config->expansions, json_build("{written:s, value:s}", written, text));
        free(text);
        return filled;
    }
    if (!json_first(value))
        return json_copy(value);
    json *copy = json_kind(value) == JSON_OBJECT ? json_object() : json_array();
    JSON_EACH (member, value) {
        json *filled = expand(config, member, folder, err);

        if (!filled) {
            json_free(copy);
            return NULL;
        }
        if (json_kind(value) == JSON_OBJECT)
            json_add(copy, json_key(member), filled);
        else
            json_append(copy, filled);
    }
    return copy;
}

static int expand_layer(struct config *config, struct layer *layer, struct error *err)
{
    struct schema_source source = {layer->source, buf_slice(&layer->text), jsonc_line};
    const json *last = json_last(config->expansions);
    struct strv repeated = {0};

    if (!layer->folder)
        return 0;
    json *filled = expand(config, layer->tree, layer->folder, err);
    if (!filled)
        return error_prefix(err, "%s", layer->source);
    json_free(layer->tree);
    layer->tree = filled;
    if (json_last(config->expansions) == last)
        return 0;
    int rc = schema_check(filled, schema_config, &source, &repeated, err);
    strv_release(&repeated);
    return rc;
}

enum selection {
    USER_ONLY,
    WITHOUT_PROJECT_RULES,
    EVERYTHING,
};

static json *merge(const struct layers *layers, enum selection selection)
{
    json *merged = json_object();

    VEC_EACH (layer, layers->list) {
        if (layer->from_project && selection == USER_ONLY)
            continue;
        json *tree = json_copy(layer->tree);
        if (layer->from_project && selection == WITHOUT_PROJECT_RULES) {
            json_set(tree, "permission", NULL);
            JSON_EACH (agent, json_get(tree, "agent"))
                json_set(agent, "permission", NULL);
        }
        spelling_merge(merged, tree);
    }
    return merged;
}

static bool project_has_rules(const struct layers *layers)
{
    bool found = false;

    VEC_EACH (layer, layers->list) {
        found |= layer->from_project && json_get(layer->tree, "permission");
        JSON_EACH (agent, json_get(layer->tree, "agent"))
            found |= layer->from_project && json_get(agent, "permission");
    }
    return found;
}

static void set_limits(json *holder, const json *wished)
{
    const json *rules = json_get(wished, "permission");

    if (rules)
        json_set(json_ensure(holder, "permission"), "$limits", json_copy(rules));
}

/* A call then needs leave both with the project's rules and without them. No order of rules in one
 * list could say that: an "ask" has to beat an "allow" and lose to a "deny". */
static json *merge_with_limits(const struct layers *layers)
{
    json *merged = merge(layers, WITHOUT_PROJECT_RULES), *wished = merge(layers, EVERYTHING);

    set_limits(merged, wished);
    JSON_EACH (agent, json_get(merged, "agent"))
        set_limits(agent, json_get(json_get(wished, "agent"), json_key(agent)));
    json_free(wished);
    return merged;
}

/* Lists what needs trust and, unless that is given, takes it out of the layers. Returns whether the
 * project's permission rules are trusted to loosen. */
static bool hold_back(struct layers *layers, bool known_trusted)
{
    struct config *config = layers->config;
    struct holding holding = {config, layers->project};
    json *user = NULL, *kept = json_array();

    VEC_EACH (layer, layers->list) {
        if (!layer->from_project)
            continue;
        holding.user = user = user ? user : merge(layers, USER_ONLY);
        holding.rules_loosen |= held_rules_loosen(user, layer->tree);
    }
    VEC_EACH (layer, layers->list)
        if (layer->from_project)
            json_append(kept, held_split(&holding, layer));
    VEC_EACH (link, layers->links)
        held_add_link(&holding, link);
    config->trusted =
        known_trusted || !json_first(config->held) || trust_covers(config, layers->project);
    VEC_EACH (layer, layers->list) {
        if (layer->from_project && !config->trusted) {
            json_free(layer->tree);
            layer->tree = json_detach(kept, json_first(kept));
        }
    }
    json_free(kept);
    json_free(user);
    return trust_is_forced() || (config->trusted && holding.rules_loosen);
}

static int expand_layers(struct layers *layers, bool from_project, struct error *err)
{
    VEC_EACH (layer, layers->list)
        if (layer->from_project == from_project && expand_layer(layers->config, layer, err) < 0)
            return -1;
    return 0;
}

/* An agent can write a project's config, so there a tracker's token is for MCP servers alone. */
static int refuse_tokens(const struct layers *layers, struct error *err)
{
    VEC_EACH (layer, layers->list) {
        if (!layer->from_project || !layer->folder)
            continue;
        VEC_EACH (own, layers->list)
            if (!own->from_project && secrets_refuse_tokens(layer->tree, own->tree, err) < 0)
                return error_prefix(err, "%s", layer->source);
    }
    return 0;
}

static int combine(struct layers *layers, struct error *err)
{
    struct config *config = layers->config;

    if (expand_layers(layers, false, err) < 0)
        return -1;
    bool rules_trusted = hold_back(layers, layers->follow_links);
    if (refuse_tokens(layers, err) < 0 || expand_layers(layers, true, err) < 0)
        return -1;
    json_free(config->values);
    config->values = !rules_trusted && project_has_rules(layers) ? merge_with_limits(layers)
                                                                 : merge(layers, EVERYTHING);
    VEC_EACH (link, layers->links)
        if (config->trusted)
            strv_add(&config->links, link->target);
    return 0;
}

static void warn_unsupported(const struct layers *layers)
{
    if (!layers->unsupported.len)
        return;
    char *places = strv_join(&layers->unsupported, ", ");
    strv_take(
        &layers->config->warnings,
        xasprintf("JavaScript plugins and hosted sharing are not supported; ignoring %s", places));
    free(places);
}

static void warn_untrusted(struct config *config, const struct project *project)
{
    size_t count = 0;
    struct buf text = {0};

    buf_add_str(&text, "this project is not trusted, so these of its settings are skipped: ");
    JSON_EACH (item, config->held) {
        const char *file = path_shorten(project->root, json_str(item, "file"));
        char *key = text_one_line(json_str(item, "key"), 80);

        if (count++ < KEYS_IN_WARNING)
            buf_printf(&text, "%s%s (%s)", count > 1 ? ", " : "", key, file);
        free(key);
    }
    if (count > KEYS_IN_WARNING)
        buf_printf(&text, " and %zu more", count - KEYS_IN_WARNING);
    buf_printf(&text, ". Run `%s trust` to review and allow them.", identity()->name);
    strv_take(&config->warnings, buf_detach(&text));
}

static void apply_switches(json *values)
{
    if (env_is_on(env_get("OPENCODE_DISABLE_AUTOCOMPACT")))
        json_set_bool(json_ensure(values, "compaction"), "auto", false);
    if (env_is_on(env_get("OPENCODE_DISABLE_PRUNE")))
        json_set_bool(json_ensure(values, "compaction"), "prune", false);
}

/* Without a project it reads only the global files. */
static struct config *load(const struct project *project, bool follow_links, struct error *err)
{
    struct config *config = config_new();
    struct layers layers = {.config = config, .project = project, .follow_links = follow_links};
    int rc = project ? layers_read_all(&layers, err) : layers_read_global(&layers, err);

    if (rc == 0)
        rc = combine(&layers, err);
    warn_unsupported(&layers);
    layers_release(&layers);
    if (rc < 0) {
        /* A file that is missing or unreadable is the config's fault, not the request's. */
        if (err)
            err->kind = ERROR_INVALID;
        config_free(config);
        return NULL;
    }
    secrets_hide_from_log(config->values);
    secrets_withhold_tokens(config->values);
    return config;
}

/* Links are followed only once they are known to be trusted, which takes a second reading. What is
 * on record stays that of the first, since what they lead to counts as the user's own. */
static struct config *load_through_links(struct config *first, const struct project *project,
                                         struct error *err)
{
    struct config *config = load(project, true, err);

    if (config) {
        json_free(config->held);
        json_free(config->digests);
        config->held = json_copy(first->held);
        config->digests = json_copy(first->digests);
        trust_covers(config, project);
    }
    config_free(first);
    return config;
}

struct config *config_load(const struct project *project, struct error *err)
{
    struct config *config = load(project, trust_is_forced(), err);

    if (config && config->links.len && !trust_is_forced())
        config = load_through_links(config, project, err);
    if (!config)
        return NULL;
    apply_switches(config->values);
    config->lsp_allowed = json_get(config->values, "lsp") ? json_bool(config->values, "lsp", true)
                                                          : trust_allows_servers(config, project);
    if (!config->trusted)
        warn_untrusted(config, project);
    return config;
}

struct config *config_load_global(struct error *err)
{
    return load(NULL, false, err);
}

bool config_is_stale(const struct config *config)
{
    return stamps_changed(config->stamps);
}

bool config_may_read(const struct config *config, const struct project *project, const char *path)
{
    char *folder = path_parent(path);
    bool in_project = project_holds(project, path) || path_within(folder, project->directory);

    free(folder);
    if (trust_is_forced() || !in_project)
        return true;
    char *real = path_real(path);
    bool allowed = str_is(real, path) || paths_is_free(project, "/", real);
    for (size_t i = 0; config && i < config->links.len; i++)
        allowed = allowed || path_within(config->links.at[i], real);
    free(real);
    return allowed;
}

void config_project_chain(struct strv *out, const struct project *project)
{
    if (env_is_on(env_get("OPENCODE_DISABLE_PROJECT_CONFIG")))
        return;
    for (char *folder = xstrdup(project->directory);; folder = path_parent(folder)) {
        const char *below = path_within(project->root, folder);

        strv_take(out, folder);
        if (!below || !*below)
            return;
    }
}
