/* A setting is held back unless a row of the table below lets it through, so a key that nobody has
 * thought about is safe. Values are judged and recorded as written, before placeholders are filled.
 */
#include "config/held.h"

#include <ctype.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/paths.h"
#include "config/placeholder.h"
#include "extension.h"

enum verdict {
    FREE,
    FREE_WITH_VARIABLES, /* only the user and their own provider see the value */
    HOLD,
    MEMBERS, /* an object's members are judged one by one; anything else is free only if false */
    MODEL_MEMBERS, /* as MEMBERS, but a model without a price would slip past "max_cost" */
    IF_UNSET,
    IF_LOWER,
    IF_FALSE,
    IF_TRUE,
    IF_NO_AGENT_RULES, /* it changes which agent works, and so whose rules apply */
    IF_WITHIN_STEPS,
    IF_TUNING,
    IF_SWITCHED_OFF,
    IF_INERT_COMMAND,
    LOCAL_PATHS, /* a list whose items are judged one by one */
    IF_TIGHTER,
};

struct row {
    const char *path; /* keys joined by dots; "*" is any one key. The first match decides. */
    enum verdict verdict;
    const char *reason; /* by default that of the row above it in the tree */
};

static const char runs[] = "runs a program";
static const char loosens[] = "may loosen permissions";
static const char redirects[] = "changes where requests go or what they carry";
static const char spends[] = "may lift a spending limit";
static const char reads[] = "reads a variable, a secret file or something outside the project";
static const char other[] = "changes a setting that protects you";

static const struct row rows[] = {
    {"$schema", FREE},
    {"agent", MEMBERS},
    {"agent.*", MEMBERS},
    {"agent.*.disable", IF_NO_AGENT_RULES, loosens},
    {"agent.*.fallback_model", HOLD, redirects},
    {"agent.*.hidden", IF_NO_AGENT_RULES, loosens},
    {"agent.*.mode", IF_NO_AGENT_RULES, loosens},
    {"agent.*.model", FREE_WITH_VARIABLES},
    {"agent.*.options", IF_TUNING, redirects},
    {"agent.*.permission", IF_TIGHTER, loosens},
    {"agent.*.steps", IF_WITHIN_STEPS, spends},
    {"agent.*.*", FREE},
    {"attachment", FREE},
    {"autoupdate", IF_FALSE},
    {"command", MEMBERS},
    {"command.*", IF_INERT_COMMAND,
     "runs a program, attaches an outside file or picks its own agent"},
    {"compaction", FREE},
    {"default_agent", IF_NO_AGENT_RULES, loosens},
    {"disabled_providers", IF_UNSET, redirects},
    {"enabled_providers", IF_UNSET, redirects},
    {"experimental", MEMBERS},
    {"experimental.continue_loop_on_deny", IF_FALSE},
    {"experimental.policies", HOLD},
    {"experimental.primary_tools", IF_UNSET, loosens},
    {"experimental.*", FREE},
    {"fallback_model", HOLD, redirects},
    {"fallback_to_hosted", IF_FALSE, redirects},
    {"formatter", MEMBERS, runs},
    {"instructions", LOCAL_PATHS, reads},
    {"logLevel", FREE},
    {"lsp", MEMBERS, runs},
    {"max_cost", IF_LOWER, spends},
    {"max_steps", IF_LOWER, spends},
    {"mcp", MEMBERS},
    {"mcp.*", IF_SWITCHED_OFF, "runs or connects to an MCP server"},
    {"model", FREE_WITH_VARIABLES},
    {"permission", IF_TIGHTER, loosens},
    {"provider", MEMBERS, redirects},
    {"provider.*", MEMBERS},
    {"provider.*.blacklist", IF_UNSET},
    {"provider.*.whitelist", IF_UNSET},
    {"provider.*.models", MEMBERS},
    {"provider.*.models.*", MODEL_MEMBERS},
    {"provider.*.models.*.cost", HOLD, spends},
    {"provider.*.models.*.headers", HOLD},
    {"provider.*.models.*.id", HOLD},
    {"provider.*.models.*.name", IF_UNSET},
    {"provider.*.models.*.options", IF_TUNING},
    {"provider.*.models.*.provider", HOLD},
    {"provider.*.models.*.variants", MEMBERS},
    {"provider.*.models.*.variants.*", IF_TUNING},
    {"provider.*.models.*.*", FREE},
    {"references", HOLD, reads},
    {"server", HOLD, "changes who can reach the server"},
    {"shell", HOLD, runs},
    {"skills", MEMBERS, reads},
    {"skills.paths", LOCAL_PATHS},
    {"small_model", FREE_WITH_VARIABLES},
    {"snapshot", IF_TRUE},
    {"subagent_depth", IF_LOWER, spends},
    {"tool_output", FREE},
    {"username", FREE_WITH_VARIABLES},
    {"watcher", FREE},
    {"websearch", IF_FALSE, redirects},
};

#define MAX_ROW_DEPTH 6
/* A template that takes more than this to judge is held back unjudged. */
#define MAX_MENTION_BYTES 512
#define MAX_MENTION_TRIES 500

struct splitter {
    const struct holding *holding;
    const struct layer *layer;
    const char *keys[MAX_ROW_DEPTH + 1];
    size_t depth;
    struct buf record; /* all that the digest covers */
};

static struct row find_row(const struct splitter *splitter)
{
    for (const struct row *row = rows; row < rows + ARRAY_LEN(rows); row++) {
        struct slice rest = slice_of(row->path), key;
        size_t depth = 0;
        bool matches = true;

        while (matches && slice_split(&rest, '.', &key))
            matches = depth++ < splitter->depth &&
                      (slice_is(key, "*") || slice_is(key, splitter->keys[depth - 1]));
        if (matches && depth == splitter->depth)
            return *row;
    }
    for (const struct extension *const *at = extensions(); splitter->depth == 1 && *at; at++)
        if (str_is((*at)->name, splitter->keys[0]))
            return (struct row){.verdict = FREE};
    return (struct row){.verdict = HOLD};
}

static void collect_strings(struct strv *out, const json *value)
{
    if (json_str(value, NULL))
        strv_add(out, json_str(value, NULL));
    JSON_EACH (member, value)
        collect_strings(out, member);
}

/* Adds the actions of every rule in a tree, its agents' included. */
static void collect_actions(struct strv *out, const json *tree)
{
    collect_strings(out, json_get(tree, "permission"));
    JSON_EACH (agent, json_get(tree, "agent"))
        collect_strings(out, json_get(agent, "permission"));
}

bool held_rules_loosen(const json *user, const json *tree)
{
    struct strv own = {0}, theirs = {0};
    bool loosen = false;

    collect_actions(&own, user);
    collect_actions(&theirs, tree);
    bool user_denies = strv_has(&own, "deny");
    for (size_t i = 0; i < theirs.len; i++)
        loosen |= str_is(theirs.at[i], "ask") ? user_denies : !str_is(theirs.at[i], "deny");
    strv_release(&own);
    strv_release(&theirs);
    return loosen;
}

/* A variable in a prompt could be carried off by what the same prompt tells the model to do. */
static bool placeholders_are_free(const struct splitter *splitter, const json *value,
                                  bool with_variables)
{
    const char *text = json_str(value, NULL), *folder = splitter->layer->folder;
    struct strv files = {0};
    bool is_free = true;

    if (folder && placeholder_in(text)) {
        is_free = with_variables || !strstr(text, "{env:");
        placeholder_files(&files, text, folder);
    }
    for (size_t i = 0; i < files.len && is_free; i++)
        is_free = paths_is_free(splitter->holding->project, folder, files.at[i]);
    strv_release(&files);
    JSON_EACH (member, value)
        is_free = is_free && placeholders_are_free(splitter, member, with_variables);
    return is_free;
}

static bool path_is_local(const struct project *project, const char *path)
{
    /* Braces hold placeholders or a glob's alternatives, and ".." may follow a wildcard. */
    bool unforeseeable = strchr(path, '{') || (strpbrk(path, "*?[") && strstr(path, ".."));

    return !unforeseeable && !strstr(path, "://") &&
           paths_is_free(project, project->directory, path);
}

/* A mentioned path may end at any punctuation, such as a full stop or a range of lines. This
 * has to cover every form that session/ attaches. */
static bool template_is_inert(const struct project *project, const char *template)
{
    bool inert = !strstr(template, "!`");
    size_t tries = 0;

    for (const char *at = strchr(template, '@'); at && inert; at = strchr(at + 1, '@')) {
        const char *word = at + 1 + (at[1] == '"');
        size_t word_len = strcspn(word, at[1] == '"' ? "\"\n" : " \t\r\n");

        inert = word_len <= MAX_MENTION_BYTES;
        for (size_t len = 1; len <= word_len && inert; len++) {
            if (len < word_len && isalnum((unsigned char)word[len]))
                continue;
            char *path = xstrndup(word, len);
            inert =
                ++tries <= MAX_MENTION_TRIES && paths_is_free(project, project->directory, path);
            free(path);
        }
    }
    return inert;
}

/* The template as it reads when the command is given no arguments. */
static char *without_arguments(const char *template)
{
    struct buf out = {0};

    for (const char *at = template; *at;) {
        if (str_starts(at, "$ARGUMENTS"))
            at += strlen("$ARGUMENTS");
        else if (*at == '$' && isdigit((unsigned char)at[1]))
            at += 1 + strspn(at + 1, "0123456789");
        else
            buf_add_char(&out, *at++);
    }
    return buf_detach(&out);
}

static bool command_is_inert(const struct splitter *splitter, const json *command)
{
    const struct holding *holding = splitter->holding;
    const char *written = json_str_or(command, "template", ""), *folder = splitter->layer->folder;
    char *template = folder ? placeholder_expand(written, folder, holding->config->stamps, NULL)
                            : xstrdup(written);
    char *bare = template ? without_arguments(template) : NULL;
    bool inert = template && template_is_inert(holding->project, template) &&
                 template_is_inert(holding->project, bare);

    free(bare);
    free(template);
    return inert;
}

/* Other options reach the request's body as they are, where they can name servers to call. */
static bool only_tunes(const json *options)
{
    static const char *const names[] = {"disabled",         "effort",        "reasoningEffort",
                                        "reasoningSummary", "textVerbosity", "thinking",
                                        "thinkingConfig",   "top_k",         NULL};

    JSON_EACH (option, options)
        if (!str_among(json_key(option), names))
            return false;
    return true;
}

static bool user_restricts_agents(const json *user)
{
    JSON_EACH (agent, json_get(user, "agent"))
        if (json_get(agent, "permission") || json_get(agent, "disable") || json_get(agent, "steps"))
            return true;
    return json_get(user, "default_agent") != NULL;
}

/* Whether an agent is one that only the project knows, so that describing it displaces nothing. */
static bool is_new_agent(const struct splitter *splitter)
{
    static const char *const built_in[] = {"build", "plan", "general", "explore", NULL};
    const char *name = splitter->keys[1];

    return splitter->depth > 1 && !str_among(name, built_in) &&
           !json_get(json_get(splitter->holding->user, "agent"), name);
}

static bool at_most(const json *value, const json *limit)
{
    return !limit || json_num(value, NULL, 0) <= json_num(limit, NULL, 0);
}

/* `users` is what the user's own config says in the same place. */
static bool passes(const struct splitter *splitter, enum verdict verdict, const json *value,
                   const json *users)
{
    const json *user = splitter->holding->user;

    switch (verdict) {
    case FREE:
    case FREE_WITH_VARIABLES:
        return true;
    case HOLD:
    case LOCAL_PATHS:
    case MODEL_MEMBERS:
        return false;
    case IF_UNSET:
        return !users;
    case IF_LOWER:
        return at_most(value, users);
    case MEMBERS:
    case IF_FALSE:
        return !json_bool(value, NULL, true);
    case IF_TRUE:
        return json_bool(value, NULL, false) && json_bool(users, NULL, true);
    case IF_NO_AGENT_RULES:
        return is_new_agent(splitter) || !user_restricts_agents(user);
    case IF_WITHIN_STEPS:
        return at_most(value, users) && at_most(value, json_get(user, "max_steps"));
    case IF_TUNING:
        return only_tunes(value);
    case IF_SWITCHED_OFF:
        return json_count(value) == 1 && !json_bool(value, "enabled", true);
    case IF_INERT_COMMAND:
        return command_is_inert(splitter, value) &&
               !(json_get(value, "agent") && user_restricts_agents(user));
    case IF_TIGHTER:
        return !splitter->holding->rules_loosen;
    }
    return false;
}

/* What a held value reads from the project is part of what the user agrees to. */
static void record_files(struct splitter *splitter, const json *value)
{
    struct strv strings = {0}, files = {0};

    collect_strings(&strings, value);
    for (size_t i = 0; splitter->layer->folder && i < strings.len; i++)
        placeholder_files(&files, strings.at[i], splitter->layer->folder);
    for (size_t i = 0; i < files.len; i++) {
        char *real = path_real(files.at[i]);
        struct buf bytes = {0};

        stamps_take(splitter->holding->config->stamps, files.at[i]);
        if (project_holds(splitter->holding->project, real))
            file_read(&bytes, real, CONFIG_MAX_BYTES, NULL);
        buf_printf(&splitter->record, "%s\n%zu\n", real, bytes.len);
        buf_add_slice(&splitter->record, buf_slice(&bytes));
        buf_release(&bytes);
        free(real);
    }
    strv_release(&strings);
    strv_release(&files);
}

static void hold(struct splitter *splitter, const json *value, const char *reason)
{
    struct buf key = {0};

    for (size_t i = 0; i < splitter->depth; i++) {
        buf_printf(&key, "%s%s", i ? "." : "", splitter->keys[i]);
        json_write_string(&splitter->record, slice_of(splitter->keys[i]));
    }
    json_write(&splitter->record, value);
    record_files(splitter, value);
    json_append(splitter->holding->config->held,
                json_build("{file:s, key:s, value:c, reason:s}", splitter->layer->source,
                           buf_str(&key), value, reason));
    buf_release(&key);
}

/* A rule whose action is a placeholder cannot be filled in yet, so it asks. */
static json *rules_as_limits(const json *rules)
{
    if (json_kind(rules) != JSON_OBJECT)
        return placeholder_in(json_str(rules, NULL)) ? json_string("ask") : json_copy(rules);
    json *limits = json_object();
    JSON_EACH (rule, rules)
        json_add(limits, json_key(rule), rules_as_limits(rule));
    return limits;
}

static json *split(struct splitter *splitter, const json *value, const json *users,
                   const char *reason);

static json *split_members(struct splitter *splitter, const json *object, const json *users,
                           const char *reason)
{
    json *kept = json_object();

    JSON_EACH (member, object) {
        splitter->keys[splitter->depth++] = json_key(member);
        json *part = split(splitter, member, json_get(users, json_key(member)), reason);
        splitter->depth--;
        if (part)
            json_add(kept, json_key(member), part);
    }
    /* An empty "lsp" or "formatter" would switch on the built-in ones. */
    if (json_first(kept) || (!json_first(object) && reason != runs))
        return kept;
    if (!json_first(object))
        hold(splitter, object, reason);
    json_free(kept);
    return NULL;
}

static json *split_paths(struct splitter *splitter, const json *list, const char *reason)
{
    json *kept = json_array(), *held = json_array();

    JSON_EACH (item, list) {
        bool is_local = path_is_local(splitter->holding->project, json_str(item, NULL));

        json_append(is_local ? kept : held, json_copy(item));
    }
    if (json_first(held))
        hold(splitter, held, reason);
    json_free(held);
    return kept;
}

/* The part of a value that may load, or NULL. */
static json *split(struct splitter *splitter, const json *value, const json *users,
                   const char *reason)
{
    struct row row = find_row(splitter);

    if (row.verdict == MODEL_MEMBERS)
        row = !users && json_get(splitter->holding->user, "max_cost")
                  ? (struct row){.verdict = HOLD, .reason = spends}
                  : (struct row){.verdict = MEMBERS};
    reason = row.reason ? row.reason : reason;
    if (row.verdict == MEMBERS && json_kind(value) == JSON_OBJECT)
        return split_members(splitter, value, users, reason);
    if (row.verdict == LOCAL_PATHS)
        return split_paths(splitter, value, reason);
    bool reads_more = !placeholders_are_free(splitter, value, row.verdict == FREE_WITH_VARIABLES);
    if (!reads_more && passes(splitter, row.verdict, value, users))
        return json_copy(value);
    hold(splitter, value, reads_more && reason == other ? reads : reason);
    return row.verdict == IF_TIGHTER ? rules_as_limits(value) : NULL;
}

static void add_digest(const struct holding *holding, const char *file, struct slice record)
{
    char *digest = sha256_hex(record);

    json_set_str(holding->config->digests, file, digest);
    free(digest);
}

json *held_split(const struct holding *holding, const struct layer *layer)
{
    struct splitter splitter = {.holding = holding, .layer = layer};
    json *kept = split_members(&splitter, layer->tree, holding->user, other);

    if (splitter.record.len)
        add_digest(holding, layer->source, buf_slice(&splitter.record));
    buf_release(&splitter.record);
    return kept ? kept : json_object();
}

void held_add_link(const struct holding *holding, const struct outside_link *link)
{
    json_append(holding->config->held,
                json_build("{file:s, key:'symlink', value:s, reason:s}", link->path, link->target,
                           "leads to a secret file or out of the project"));
    add_digest(holding, link->path, slice_of(link->target));
}
