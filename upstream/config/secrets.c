#include "config/secrets.h"

#include <pthread.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/jsonc.h"
#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "config/placeholder.h"
#include "project/changes.h"

enum {
    FILE_MAX_BYTES = 32 << 20,
    KEY_MIN_BYTES = 16,    /* local servers take a word such as "not-needed" */
    LITERAL_MIN_BYTES = 6, /* longer than a rule's action */
};

/* The sections that hold credentials, directly or inside addresses and command lines. */
static const char *const connections[] = {"provider",     "mcp",    "lsp",        "formatter",
                                          "instructions", "skills", "references", NULL};
/* Objects in which any value may be one. */
static const char *const containers[] = {"headers", "environment", "env", NULL};

struct masking {
    const json *expansions;
    bool in_connection; /* placeholders are shown as written, and addresses are cleaned */
    bool in_container;
    bool for_trust;
};

bool secrets_names_credential(const char *key)
{
    static const char *const parts[] = {"key",    "token",      "secret", "passw",
                                        "cookie", "credential", "auth"};

    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        if (str_holds(key, parts[i]))
            return true;
    return false;
}

char *secrets_mask_address(const char *text)
{
    const char *scheme = strstr(text, "://"), *equals = strchr(text, '=');
    struct buf out = {0};

    if (equals && (!scheme || equals < scheme)) {
        buf_add(&out, text, (size_t)(equals - text) + 1);
        char *rest = secrets_names_credential(out.data) ? xstrdup(SECRET_MASK)
                     : scheme ? secrets_mask_address(equals + 1 + strspn(equals + 1, "="))
                              : xstrdup(equals + 1);
        buf_add_str(&out, rest);
        free(rest);
        return buf_detach(&out);
    }
    if (!scheme)
        return xstrdup(text);
    const char *at = scheme + strlen("://");
    size_t user_len = strcspn(at, "@/?#");
    buf_add(&out, text, (size_t)(at - text));
    if (at[user_len] == '@') {
        buf_add_str(&out, SECRET_MASK);
        at += user_len;
    }
    for (bool in_query = false; *at; at++) {
        buf_add_char(&out, *at);
        in_query |= *at == '?';
        if (in_query && *at == '=') {
            buf_add_str(&out, SECRET_MASK);
            at += strcspn(at + 1, "&");
        }
    }
    return buf_detach(&out);
}

static json *mask_string(const char *text, bool is_secret, struct masking masking)
{
    if (masking.for_trust)
        return json_string(is_secret && !placeholder_in(text) ? SECRET_MASK : text);
    if (is_secret)
        return json_string(SECRET_MASK);
    JSON_EACH (expansion, masking.in_connection ? masking.expansions : NULL)
        if (json_is(expansion, "value", text))
            return json_copy(json_get(expansion, "written"));

    char *inner = masking.in_connection ? secrets_mask_address(text) : xstrdup(text);
    char *shown = log_mask(inner);
    json *value = json_string(masking.in_connection || str_is(inner, shown) ? inner : SECRET_MASK);
    free(shown);
    free(inner);
    return value;
}

/* In a command line, the word after a flag such as --api-key or --header. */
static bool is_secret_flag(const char *flag)
{
    return *flag == '-' && !strchr(flag, '=') &&
           (secrets_names_credential(flag) || str_is(flag, "--header") || str_is(flag, "-H"));
}

static json *mask(const json *value, const char *key, struct masking masking)
{
    if (json_str(value, NULL))
        return mask_string(json_str(value, NULL),
                           masking.in_container || secrets_names_credential(key), masking);
    if (!json_first(value) || (str_is(key, "permission") && !masking.in_connection))
        return json_copy(value);
    if (json_kind(value) == JSON_ARRAY) {
        json *list = json_array();
        const json *previous = NULL;

        JSON_EACH (item, value) {
            bool is_secret = !masking.for_trust && is_secret_flag(json_str_or(previous, NULL, ""));

            json_append(list, mask(item, is_secret ? "secret" : NULL, masking));
            previous = item;
        }
        return list;
    }
    json *object = json_object();
    masking.in_container |=
        masking.for_trust ? str_is(key, "headers") : key && str_among(key, containers);
    JSON_EACH (member, value)
        json_add(object, json_key(member), mask(member, json_key(member), masking));
    return object;
}

/* Copies the rules that tighten, leaving out the exceptions that the user's rules decide. */
static void add_limits(json *rules, const json *limits)
{
    JSON_EACH (limit, limits) {
        const char *key = json_key(limit);

        if (json_kind(limit) == JSON_OBJECT) {
            json *patterns = json_object(), *own = json_get(rules, key);

            if (json_str(own, NULL))
                json_add(patterns, "*", json_copy(own));
            else if (own)
                json_merge(patterns, own);
            add_limits(patterns, limit);
            json_set(rules, key, patterns);
        } else if (!json_is(limit, NULL, "allow") && !json_is(json_get(rules, key), NULL, "deny")) {
            json_set(rules, key, json_copy(limit));
        }
    }
}

/* Clients know only OpenCode's shape, so they get the nearest thing to the limits in that. */
static void fold_limits(json *holder)
{
    json *rules = json_get(holder, "permission");
    json *limits = json_detach(rules, json_get(rules, "$limits"));

    add_limits(rules, limits);
    json_free(limits);
}

json *secrets_public_values(const struct config *config)
{
    json *shown = json_object();

    JSON_EACH (section, config->values) {
        struct masking masking = {config->expansions, str_among(json_key(section), connections)};

        json_add(shown, json_key(section), mask(section, json_key(section), masking));
    }
    fold_limits(shown);
    JSON_EACH (agent, json_get(shown, "agent"))
        fold_limits(agent);
    return shown;
}

json *secrets_public_options(const json *options)
{
    return mask(options, NULL, (struct masking){0});
}

/* Not simply the last key: a project could name a server "headers" to hide its command. */
static const char *masked_as(const char *path)
{
    return str_starts(path, "provider.") && str_ends(path, ".headers") ? "headers" : NULL;
}

json *secrets_public_held(const struct config *config)
{
    json *shown = json_copy(config->held);

    JSON_EACH (item, shown)
        json_set(item, "value",
                 mask(json_get(item, "value"), masked_as(json_str(item, "key")),
                      (struct masking){.for_trust = true}));
    return shown;
}

static void replace_string(struct buf *text, const json *value, const json *shown)
{
    char *from = json_text(value), *to = json_text(shown);
    const char *found;

    for (size_t at = 0;
         (found = slice_find(slice_part(buf_slice(text), at, text->len), slice_of(from)));
         at += strlen(to)) {
        at = (size_t)(found - text->data);
        buf_splice(text, at, strlen(from), slice_of(to));
    }
    free(from);
    free(to);
}

/* `shown` is `value` masked, and so has its shape. */
static void mask_written(struct buf *text, const json *value, const json *shown)
{
    const json *twin = json_first(shown);

    if (json_str(value, NULL) && !placeholder_in(json_str(value, NULL)) &&
        !json_equal(value, shown))
        replace_string(text, value, shown);
    JSON_EACH (member, value) {
        mask_written(text, member, twin);
        twin = json_next(twin);
    }
}

static void mask_as_on_disk(struct buf *text, const char *path)
{
    struct buf bytes = {0};
    json *file = NULL;

    if (file_read(&bytes, path, FILE_MAX_BYTES, NULL) == 0)
        file = jsonc_parse(buf_slice(&bytes), NULL);
    for (const char *const *name = connections; file && *name; name++) {
        const json *section = json_get(file, *name);
        json *shown =
            section ? mask(section, *name, (struct masking){.in_connection = true}) : NULL;

        mask_written(text, section, shown);
        json_free(shown);
    }
    json_free(file);
    buf_release(&bytes);
}

/* The length of the string that `rest` starts with, without its quotes; it may end with its line.
 */
static size_t literal_len(struct slice rest)
{
    size_t len = 0;

    while (len < rest.len && rest.data[len] != '"' && rest.data[len] != '\n')
        len += rest.data[len] == '\\' && len + 1 < rest.len && rest.data[len + 1] != '\n' ? 2 : 1;
    return len;
}

static void add_literal(struct buf *out, const char *text, bool is_secret)
{
    char *shown = strchr(text, ' ') ? xstrdup(text) : secrets_mask_address(text);

    if (placeholder_in(text) || strlen(text) < LITERAL_MIN_BYTES)
        buf_add_str(out, text);
    else
        buf_add_str(out, is_secret ? SECRET_MASK : shown);
    free(shown);
}

/* Judges each string by the one before it, and so needs no whole document: old versions, comments
 * and the lines of a diff are covered too. */
static void mask_literals(struct buf *text)
{
    struct slice rest = buf_slice(text), gap;
    struct buf out = {0};
    char *previous = xstrdup("");
    bool in_container = false;

    for (const char *quote; (quote = memchr(rest.data, '"', rest.len));) {
        gap = slice_part(rest, 0, quote + 1 - rest.data);
        rest = slice_part(rest, gap.len, rest.len);
        size_t len = literal_len(rest);
        char *literal = xstrndup(rest.data, len);
        bool is_value =
            slice_starts(slice_trim(gap), ":") && !slice_count(gap, '{') && !slice_count(gap, ',');

        if (slice_count(gap, '{') || slice_count(gap, '}'))
            in_container = !slice_count(gap, '}') && str_among(previous, containers);
        buf_add_slice(&out, gap);
        add_literal(&out, literal,
                    is_value ? in_container || secrets_names_credential(previous)
                             : is_secret_flag(previous));
        buf_add_slice(&out, slice_part(rest, len, len + 1));
        rest = slice_part(rest, len + 1, rest.len);
        free(previous);
        previous = literal;
    }
    buf_splice(text, 0, text->len - rest.len, buf_slice(&out));
    buf_release(&out);
    free(previous);
}

/* A provider's key is otherwise not known until the provider is looked up. */
static void note_keys_in_environment(void)
{
    extern char **environ;

    for (char **entry = environ; *entry; entry++) {
        const char *end = strstr(*entry, "_API_KEY=");

        if (end && strchr(end, '=') == strchr(*entry, '='))
            log_add_secret(strchr(end, '=') + 1);
    }
}

bool secrets_is_config_file(const char *path)
{
    return str_is(path_name(path), "opencode.json") || str_is(path_name(path), "opencode.jsonc");
}

void secrets_mask_file(struct buf *text, const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (text->len && secrets_is_config_file(path)) {
        mask_as_on_disk(text, path);
        mask_literals(text);
    }
    pthread_once(&once, note_keys_in_environment);
    log_mask_in(text, KEY_MIN_BYTES, SECRET_MASK);
}

void secrets_mask_file_in(struct buf *text, const char *folder, const char *name)
{
    char *path = path_resolve(folder, name);

    secrets_mask_file(text, path);
    free(path);
}

void secrets_mask_changes(struct changes *changes, const struct project *project)
{
    VEC_EACH (change, changes->list) {
        uint64_t whole = hash_bytes(buf_slice(&change->patch));

        secrets_mask_file_in(&change->patch, project->root, change->file);
        if (change->old_file)
            secrets_mask_file_in(&change->patch, project->root, change->old_file);
        change->masked = hash_bytes(buf_slice(&change->patch)) != whole;
        change->stamp ^= change->masked ? whole : 0;
    }
}

static bool spells_credential(const json *value)
{
    JSON_EACH (member, value) {
        const char *text = json_str_or(member, NULL, "");

        if ((strlen(text) >= KEY_MIN_BYTES && secrets_names_credential(json_key(member)) &&
             !placeholder_in(text)) ||
            spells_credential(member))
            return true;
    }
    return false;
}

bool secrets_written_in(const json *tree)
{
    return spells_credential(json_get(tree, "provider")) ||
           spells_credential(json_get(tree, "mcp"));
}

static void hide_from_log(const json *value)
{
    JSON_EACH (member, value) {
        if (json_str(member, NULL) && secrets_names_credential(json_key(member)))
            log_add_secret(json_str(member, NULL));
        hide_from_log(member);
    }
}

void secrets_hide_from_log(const json *values)
{
    hide_from_log(json_get(values, "provider"));
    hide_from_log(json_get(values, "mcp"));
}

void secrets_withhold_tokens(const json *values)
{
    JSON_EACH (tracker, json_at(values, "cockpit.trackers")) {
        const char *name = json_str(tracker, "token_env");

        if (name) {
            process_withhold(name);
            /* As it is sent: a file of variables may have left a CR at its end. */
            char *token = slice_dup(slice_trim(slice_of(getenv(name))));

            log_add_secret(token);
            free(token);
        }
    }
}

static bool mentions(const json *value, const char *text)
{
    bool found = str_holds(json_str(value, NULL), text);

    JSON_EACH (member, value)
        found = found || mentions(member, text);
    return found;
}

int secrets_refuse_tokens(const json *tree, const json *own, struct error *err)
{
    int rc = 0;

    JSON_EACH (tracker, json_at(own, "cockpit.trackers")) {
        char *placeholder = xasprintf("{env:%s}", json_str_or(tracker, "token_env", ""));

        JSON_EACH (member, tree)
            if (rc == 0 && !str_is(json_key(member), "mcp") && mentions(member, placeholder))
                rc = error_set(err, "\"%s\" in a project cannot use %s, which is a tracker's token",
                               json_key(member), placeholder);
        free(placeholder);
    }
    return rc;
}
