/* OpenCode's keys and our own. A new key needs trust in a project until held.c lets it through. */
#include "config/schema.h"

#include <math.h>

#include "base/text.h"

#define ANY_KIND (JSON_NULL | JSON_BOOL | JSON_NUMBER | JSON_STRING | JSON_ARRAY | JSON_OBJECT)
#define KEYS(...) ((const struct config_key[]){__VA_ARGS__, {0}})
#define MAP_OF(members) KEYS({"*", JSON_OBJECT, members})
#define ONE_OF(value, ...) is_one_of(value, (const char *const[]){__VA_ARGS__, NULL})

/* A value of another kind has already been allowed by its row. */
static bool is_one_of(const json *value, const char *const *words)
{
    return json_kind(value) != JSON_STRING || str_among(json_str(value, NULL), words);
}

static bool is_whole(const json *value, double least, double most)
{
    double number = json_num(value, NULL, -1);

    return number >= least && number <= most && number == floor(number);
}

static const char *positive(const json *value)
{
    return json_num(value, NULL, 0) > 0 ? NULL : "must be above 0";
}

static const char *from_zero(const json *value)
{
    return is_whole(value, 0, INT32_MAX) ? NULL : "must be a whole number from 0 to 2147483647";
}

static const char *from_one(const json *value)
{
    return is_whole(value, 1, INT32_MAX) ? NULL : "must be a whole number from 1 to 2147483647";
}

static const char *port(const json *value)
{
    return is_whole(value, 0, UINT16_MAX) ? NULL : "must be a whole number from 0 to 65535";
}

static const char *timeout(const json *value)
{
    return json_bool(value, NULL, true) && from_one(value) ? "must be milliseconds or false" : NULL;
}

static const char *mcp_timeout(const json *value)
{
    return json_kind(value) == JSON_OBJECT ? NULL : from_one(value);
}

static const char *action(const json *value)
{
    return ONE_OF(value, "allow", "ask", "deny") ? NULL : "must be \"allow\", \"ask\" or \"deny\"";
}

static const char *agent_mode(const json *value)
{
    return ONE_OF(value, "primary", "subagent", "all")
               ? NULL
               : "must be \"primary\", \"subagent\" or \"all\"";
}

static const char *log_level(const json *value)
{
    return ONE_OF(value, "DEBUG", "INFO", "WARN", "ERROR") ? NULL
                                                           : "must be DEBUG, INFO, WARN or ERROR";
}

static const char *mcp_type(const json *value)
{
    return ONE_OF(value, "local", "remote") ? NULL : "must be \"local\" or \"remote\"";
}

static const char *autoupdate(const json *value)
{
    return ONE_OF(value, "notify") ? NULL : "must be true, false or \"notify\"";
}

static const char *names_model(const json *value)
{
    bool whole =
        json_str(value, NULL) || (json_get(value, "providerID") && json_get(value, "model"));

    return whole ? NULL : "must be \"provider/model\"";
}

/* Ignoring them like an unknown key would drop rules. */
static const char *version_2_rules(const json *value)
{
    (void)value;
    return "is not supported; write the rules under \"permission\"";
}

static const struct config_key model_name[] = {
    {"model", JSON_STRING}, {"providerID", JSON_STRING}, {"variant", JSON_STRING}, {0}};
static const struct config_key strings[] = {{"*", JSON_STRING}, {0}};
static const struct config_key switches[] = {{"*", JSON_BOOL}, {0}};
static const struct config_key patterns[] = {{"*", JSON_STRING, NULL, action}, {0}};

#define RULES JSON_STRING | JSON_OBJECT, patterns, action

/* Any tool has a permission; the named ones are here so that a slip of the pen is noticed. */
static const struct config_key permission[] = {
    {"bash", RULES},     {"doom_loop", RULES},
    {"edit", RULES},     {"external_directory", RULES},
    {"glob", RULES},     {"grep", RULES},
    {"list", RULES},     {"lsp", RULES},
    {"question", RULES}, {"read", RULES},
    {"skill", RULES},    {"task", RULES},
    {"todoread", RULES}, {"todowrite", RULES},
    {"webfetch", RULES}, {"websearch", RULES},
    {"*", RULES},        {0},
};

const struct config_key schema_agent[] = {
    {"color", JSON_STRING},
    {"description", JSON_STRING},
    {"disable", JSON_BOOL},
    {"disabled", JSON_BOOL},
    {"fallback_model", JSON_STRING},
    {"hidden", JSON_BOOL},
    {"maxSteps", JSON_NUMBER, NULL, from_one},
    {"mode", JSON_STRING, NULL, agent_mode},
    {"model", JSON_STRING | JSON_OBJECT, model_name, names_model},
    {"name", JSON_STRING},
    {"options", JSON_OBJECT},
    {"permission", JSON_STRING | JSON_OBJECT, permission, action},
    {"permissions", ANY_KIND, NULL, version_2_rules},
    {"prompt", JSON_STRING},
    {"request", JSON_OBJECT, KEYS({"body", JSON_OBJECT})},
    {"steps", JSON_NUMBER, NULL, from_one},
    {"system", JSON_STRING},
    {"temperature", JSON_NUMBER},
    {"tools", JSON_OBJECT, switches},
    {"top_k", JSON_NUMBER},
    {"top_p", JSON_NUMBER},
    {"variant", JSON_STRING},
    {"*", ANY_KIND},
    {0},
};

const struct config_key schema_command[] = {
    {"agent", JSON_STRING},
    {"description", JSON_STRING},
    {"model", JSON_STRING | JSON_OBJECT, model_name, names_model},
    {"name", JSON_STRING},
    {"subtask", JSON_BOOL},
    {"template", JSON_STRING},
    {"variant", JSON_STRING},
    {0},
};

#define PRICES                                                                                     \
    {"input", JSON_NUMBER}, {"output", JSON_NUMBER}, {"cache_read", JSON_NUMBER},                  \
    {                                                                                              \
        "cache_write", JSON_NUMBER                                                                 \
    }

static const struct config_key model[] = {
    {"attachment", JSON_BOOL},
    {"cost", JSON_OBJECT, KEYS(PRICES, {"context_over_200k", JSON_OBJECT, KEYS(PRICES)})},
    {"experimental", JSON_BOOL},
    {"family", JSON_STRING},
    {"headers", JSON_OBJECT, strings},
    {"id", JSON_STRING},
    {"interleaved", JSON_BOOL | JSON_STRING | JSON_OBJECT, KEYS({"field", JSON_STRING})},
    {"limit", JSON_OBJECT,
     KEYS({"context", JSON_NUMBER}, {"input", JSON_NUMBER}, {"output", JSON_NUMBER})},
    {"modalities", JSON_OBJECT,
     KEYS({"input", JSON_ARRAY, strings}, {"output", JSON_ARRAY, strings})},
    {"name", JSON_STRING},
    {"options", JSON_OBJECT},
    {"provider", JSON_OBJECT, KEYS({"npm", JSON_STRING}, {"api", JSON_STRING})},
    {"reasoning", JSON_BOOL},
    {"reasoning_options", JSON_ARRAY,
     MAP_OF(KEYS({"type", JSON_STRING}, {"values", JSON_ARRAY, strings}, {"min", JSON_NUMBER},
                 {"max", JSON_NUMBER}))},
    {"release_date", JSON_STRING},
    {"status", JSON_STRING},
    {"temperature", JSON_BOOL},
    {"tool_call", JSON_BOOL},
    {"variants", JSON_OBJECT, MAP_OF(KEYS({"disabled", JSON_BOOL}, {"*", ANY_KIND}))},
    {0},
};

static const struct config_key provider_options[] = {
    {"apiKey", JSON_STRING},
    {"baseURL", JSON_STRING},
    {"chunkTimeout", JSON_NUMBER | JSON_BOOL, NULL, timeout},
    {"enterpriseUrl", JSON_STRING},
    {"headerTimeout", JSON_NUMBER | JSON_BOOL, NULL, timeout},
    {"headers", JSON_OBJECT, strings},
    {"maxRetries", JSON_NUMBER, NULL, from_zero},
    {"setCacheKey", JSON_BOOL},
    {"timeout", JSON_NUMBER | JSON_BOOL, NULL, timeout},
    {"*", ANY_KIND},
    {0},
};

static const struct config_key provider[] = {
    {"api", JSON_STRING},
    {"blacklist", JSON_ARRAY, strings},
    {"env", JSON_ARRAY, strings},
    {"id", JSON_STRING},
    {"login", JSON_OBJECT,
     KEYS({"api", JSON_STRING}, {"clientId", JSON_STRING}, {"enterpriseApi", JSON_STRING},
          {"enterpriseIssuer", JSON_STRING}, {"issuer", JSON_STRING},
          {"port", JSON_NUMBER, NULL, from_zero})},
    {"models", JSON_OBJECT, MAP_OF(model)},
    {"name", JSON_STRING},
    {"npm", JSON_STRING},
    {"options", JSON_OBJECT, provider_options},
    {"whitelist", JSON_ARRAY, strings},
    {0},
};

static const struct config_key mcp_timeouts[] = {
    {"catalog", JSON_NUMBER, NULL, from_one},
    {"execution", JSON_NUMBER, NULL, from_one},
    {"startup", JSON_NUMBER, NULL, from_one},
    {0},
};

static const struct config_key mcp_oauth[] = {
    {"callbackPort", JSON_NUMBER, NULL, port},
    {"callback_port", JSON_NUMBER, NULL, port},
    {"clientId", JSON_STRING},
    {"client_id", JSON_STRING},
    {"clientSecret", JSON_STRING},
    {"client_secret", JSON_STRING},
    {"redirectUri", JSON_STRING},
    {"redirect_uri", JSON_STRING},
    {"scope", JSON_STRING},
    {0},
};

static const struct config_key mcp_server[] = {
    {"command", JSON_ARRAY, strings},
    {"cwd", JSON_STRING},
    {"disabled", JSON_BOOL},
    {"enabled", JSON_BOOL},
    {"environment", JSON_OBJECT, strings},
    {"headers", JSON_OBJECT, strings},
    {"oauth", JSON_BOOL | JSON_OBJECT, mcp_oauth},
    {"timeout", JSON_NUMBER | JSON_OBJECT, mcp_timeouts, mcp_timeout},
    {"type", JSON_STRING, NULL, mcp_type},
    {"url", JSON_STRING},
    {0},
};

static const struct config_key language_server[] = {
    {"command", JSON_ARRAY, strings},
    {"disabled", JSON_BOOL},
    {"env", JSON_OBJECT, strings},
    {"extensions", JSON_ARRAY, strings},
    {"initialization", JSON_OBJECT},
    {"markers", JSON_ARRAY, strings},
    {"timeout", JSON_NUMBER, NULL, from_one},
    {0},
};

static const struct config_key formatter[] = {
    {"command", JSON_ARRAY, strings},
    {"disabled", JSON_BOOL},
    {"environment", JSON_OBJECT, strings},
    {"extensions", JSON_ARRAY, strings},
    {0},
};

static const struct config_key references[] = {
    {"*", JSON_STRING | JSON_OBJECT,
     KEYS({"branch", JSON_STRING}, {"description", JSON_STRING}, {"hidden", JSON_BOOL},
          {"path", JSON_STRING}, {"repository", JSON_STRING})},
    {0},
};

static const struct config_key attachment[] = {
    {"image", JSON_OBJECT,
     KEYS({"auto_resize", JSON_BOOL}, {"max_base64_bytes", JSON_NUMBER, NULL, from_one},
          {"max_height", JSON_NUMBER, NULL, from_one}, {"max_width", JSON_NUMBER, NULL, from_one})},
    {0},
};

static const struct config_key compaction[] = {
    {"auto", JSON_BOOL},
    {"buffer", JSON_NUMBER, NULL, from_zero},
    {"keep", JSON_OBJECT, KEYS({"tokens", JSON_NUMBER, NULL, from_zero})},
    {"preserve_recent_tokens", JSON_NUMBER, NULL, from_zero},
    {"prune", JSON_BOOL},
    {"reserved", JSON_NUMBER, NULL, from_zero},
    {"tail_turns", JSON_NUMBER, NULL, from_zero},
    {0},
};

static const struct config_key experimental[] = {
    {"batch_tool", JSON_BOOL},
    {"continue_loop_on_deny", JSON_BOOL},
    {"disable_paste_summary", JSON_BOOL},
    {"mcp_listed_bytes", JSON_NUMBER, NULL, from_zero},
    {"mcp_timeout", JSON_NUMBER, NULL, from_one},
    {"mcp_wait", JSON_NUMBER, NULL, from_zero},
    {"openTelemetry", JSON_BOOL},
    {"policies", JSON_ARRAY,
     MAP_OF(KEYS({"action", JSON_STRING}, {"effect", JSON_STRING}, {"resource", JSON_STRING}))},
    {"primary_tools", JSON_ARRAY, strings},
    {"subagent_depth", JSON_NUMBER, NULL, from_zero},
    {0},
};

static const struct config_key server[] = {
    {"cors", JSON_ARRAY, strings},
    {"hostname", JSON_STRING},
    {"hostnames", JSON_ARRAY, strings},
    {"mdns", JSON_BOOL},
    {"mdnsDomain", JSON_STRING},
    {"port", JSON_NUMBER, NULL, port},
    {0},
};

static const struct config_key sandbox[] = {
    {"enabled", JSON_BOOL}, {"network", JSON_BOOL}, {"write", JSON_ARRAY, strings}, {0}};

static const char *tracker_type(const json *value)
{
    return ONE_OF(value, "github", "forgejo", "gitea", "github_issues", "forgejo_issues",
                  "gitea_issues")
               ? NULL
               : "must be \"github\", \"forgejo\" or \"gitea\"";
}

static const char *hook_mode(const json *value)
{
    return ONE_OF(value, "strict", "standard", "relaxed")
               ? NULL
               : "must be \"strict\", \"standard\" or \"relaxed\"";
}

static const char *log_policy(const json *value)
{
    return ONE_OF(value, "strict", "standard", "minimal")
               ? NULL
               : "must be \"strict\", \"standard\" or \"minimal\"";
}

static const char *tmux_mode(const json *value)
{
    return ONE_OF(value, "new_window", "new_pane") ? NULL
                                                   : "must be \"new_window\" or \"new_pane\"";
}

static const char *windows_mode(const json *value)
{
    return ONE_OF(value, "new_tab", "new_window") ? NULL : "must be \"new_tab\" or \"new_window\"";
}

static const struct config_key role[] = {
    {"metadata", JSON_OBJECT}, {"model", JSON_STRING}, {"variant", JSON_STRING}, {0}};
static const struct config_key roles[] = {{"clarifier", JSON_OBJECT, role},
                                          {"coder", JSON_OBJECT, role},
                                          {"reviewer", JSON_OBJECT, role},
                                          {0}};

static const struct config_key worktree[] = {
    {"base_dir", JSON_STRING},
    {"max_cost", JSON_NUMBER, NULL, positive},
    {"max_per_project", JSON_NUMBER, NULL, from_one},
    {"max_review_rounds", JSON_NUMBER, NULL, from_one},
    {"poll_seconds", JSON_NUMBER, NULL, positive},
    {"pr_poll_seconds", JSON_NUMBER, NULL, positive},
    {0},
};

static const struct config_key cockpit_project[] = {
    {"base_branch", JSON_STRING},
    {"hook_mode", JSON_STRING, NULL, hook_mode},
    {"name", JSON_STRING},
    {"path", JSON_STRING},
    {"profile", JSON_STRING},
    {"repo", JSON_STRING},
    {"roles", JSON_OBJECT, roles},
    {"sandbox", JSON_BOOL | JSON_OBJECT, sandbox},
    {"tags", JSON_ARRAY, strings},
    {"tracker", JSON_STRING},
    {"worktree", JSON_OBJECT, worktree},
    {0},
};

static const struct config_key cockpit[] = {
    {"notification", JSON_OBJECT,
     KEYS({"desktop", JSON_BOOL}, {"re_remind_minutes", JSON_NUMBER}, {"sound", JSON_BOOL},
          {"tui_alert", JSON_BOOL}, {"windows_toast", JSON_BOOL})},
    {"profiles", JSON_OBJECT,
     MAP_OF(KEYS({"instructions", JSON_STRING}, {"log_policy", JSON_STRING, NULL, log_policy}))},
    {"projects", JSON_OBJECT, MAP_OF(cockpit_project)},
    {"roles", JSON_OBJECT, roles},
    {"terminal", JSON_OBJECT,
     KEYS({"tmux_mode", JSON_STRING, NULL, tmux_mode},
          {"windows_mode", JSON_STRING, NULL, windows_mode})},
    {"trackers", JSON_OBJECT,
     MAP_OF(KEYS({"token_env", JSON_STRING}, {"type", JSON_STRING, NULL, tracker_type},
                 {"url", JSON_STRING}, {"write_gap_ms", JSON_NUMBER, NULL, from_zero}))},
    {"worktree", JSON_OBJECT, worktree},
    {0},
};

const struct config_key schema_config[] = {
    {"$schema", JSON_STRING},
    {"agent", JSON_OBJECT, MAP_OF(schema_agent)},
    {"agents", JSON_OBJECT, MAP_OF(schema_agent)},
    {"attachment", JSON_OBJECT, attachment},
    {"autoshare", JSON_BOOL},
    {"autoupdate", JSON_BOOL | JSON_STRING, NULL, autoupdate},
    {"cockpit", JSON_OBJECT, cockpit},
    {"command", JSON_OBJECT, MAP_OF(schema_command)},
    {"commands", JSON_OBJECT, MAP_OF(schema_command)},
    {"compaction", JSON_OBJECT, compaction},
    {"default_agent", JSON_STRING},
    {"disabled_providers", JSON_ARRAY, strings},
    {"enabled_providers", JSON_ARRAY, strings},
    {"enterprise", JSON_OBJECT},
    {"experimental", JSON_OBJECT, experimental},
    {"fallback_model", JSON_STRING},
    {"fallback_to_hosted", JSON_BOOL},
    {"formatter", JSON_BOOL | JSON_OBJECT, MAP_OF(formatter)},
    {"instructions", JSON_ARRAY, strings},
    {"keybinds", ANY_KIND},
    {"layout", JSON_STRING},
    {"logLevel", JSON_STRING, NULL, log_level},
    {"lsp", JSON_BOOL | JSON_OBJECT, MAP_OF(language_server)},
    {"max_cost", JSON_NUMBER, NULL, positive},
    {"max_steps", JSON_NUMBER, NULL, from_one},
    {"mcp", JSON_OBJECT,
     KEYS({"servers", JSON_OBJECT, MAP_OF(mcp_server)}, {"timeout", JSON_OBJECT, mcp_timeouts},
          {"*", JSON_OBJECT, mcp_server})},
    {"media", JSON_OBJECT, attachment},
    {"mode", JSON_OBJECT, MAP_OF(schema_agent)},
    {"model", JSON_STRING | JSON_OBJECT, model_name, names_model},
    {"permission", JSON_STRING | JSON_OBJECT, permission, action},
    {"permissions", ANY_KIND, NULL, version_2_rules},
    {"plugin", JSON_ARRAY},
    {"plugins", JSON_ARRAY},
    {"provider", JSON_OBJECT, MAP_OF(provider)},
    {"reference", JSON_OBJECT, references},
    {"references", JSON_OBJECT, references},
    {"sandbox", JSON_BOOL | JSON_OBJECT, sandbox},
    {"server", JSON_OBJECT, server},
    {"share", JSON_STRING},
    {"shell", JSON_STRING},
    {"skills", JSON_OBJECT | JSON_ARRAY,
     KEYS({"paths", JSON_ARRAY, strings}, {"urls", JSON_ARRAY, strings}, {"[]", JSON_STRING})},
    {"small_model", JSON_STRING},
    {"snapshot", JSON_BOOL},
    {"snapshots", JSON_BOOL},
    {"subagent_depth", JSON_NUMBER, NULL, from_zero},
    {"theme", ANY_KIND},
    {"tool_output", JSON_OBJECT,
     KEYS({"max_bytes", JSON_NUMBER, NULL, from_one}, {"max_lines", JSON_NUMBER, NULL, from_one},
          {"condense", JSON_BOOL}, {"condense_min_tokens", JSON_NUMBER, NULL, from_one},
          {"condense_timeout", JSON_NUMBER, NULL, from_one})},
    {"tools", JSON_OBJECT, switches},
    {"tui", ANY_KIND},
    {"username", JSON_STRING},
    {"watcher", JSON_OBJECT, KEYS({"ignore", JSON_ARRAY, strings})},
    {"websearch", JSON_BOOL | JSON_OBJECT,
     KEYS({"url", JSON_STRING}, {"headers", JSON_OBJECT, strings})},
    {0},
};
