#include "selection.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "library.h"
#include "overlay.h"

static const struct config_key names_by_model[] = {{"*", JSON_STRING}, {0}};

const struct config_key selection_config_keys[] = {
    {"system", JSON_OBJECT | JSON_STRING, names_by_model},
    {"tone", JSON_OBJECT | JSON_STRING, names_by_model},
    {0},
};

/* The first row that a model is at least as new as, and whose variant it has, applies. */
static const struct codex_row {
    int version; /* major * 100 + minor */
    const char *variant, *system;
} codex_rows[] = {
    {505, "", "codex_gpt_5_5"},
    {504, "-mini", "codex_gpt_5_4_mini"},
    {504, "-nano", "codex_gpt_5_4_mini"},
    {504, "", "codex_gpt_5_4"},
    {503, "-codex", "codex_gpt_5_3_codex"},
    {502, "-codex", "codex_gpt_5_2_codex"},
    {502, "", "codex_gpt_5_2"},
};

static int gpt_version(const char *id)
{
    const char *name = id ? strcasestr(id, "gpt-") : NULL;
    char *end;

    if (!name || !isdigit((unsigned char)name[4]))
        return 0;
    long major = strtol(name + 4, &end, 10);
    long minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    /* Azure writes 3.5 as "gpt-35". */
    return major < 35 && minor >= 0 && minor < 100 ? (int)(major * 100 + minor) : 0;
}

static const char *codex_system(const json *model)
{
    const char *id = json_str(model, "apiID");

    if (!json_is(model, "protocol", "responses"))
        return NULL;
    if (!gpt_version(id))
        id = json_str(model, "id"); /* the name on the wire may be a deployment's */
    for (const struct codex_row *row = codex_rows; row < codex_rows + ARRAY_LEN(codex_rows); row++)
        if (gpt_version(id) >= row->version && str_holds(id, row->variant))
            return row->system;
    return NULL;
}

static const char *configured(const struct turn_context *context, enum prompt_kind kind)
{
    const json *model = context->model;
    const json *names =
        json_get(json_at(context->config, OVERLAY_NAME ".responses"), library_key(kind));

    if (json_kind(names) != JSON_OBJECT)
        return json_str(names, NULL);
    char *full =
        xasprintf("%s/%s", json_str_or(model, "providerID", ""), json_str_or(model, "id", ""));
    const char *keys[] = {full,
                          json_str(model, "id"),
                          json_str(model, "apiID"),
                          json_str(model, "family"),
                          json_str(model, "providerID"),
                          "default"};
    const char *name = NULL;
    for (size_t i = 0; i < ARRAY_LEN(keys) && !name; i++)
        name = keys[i] ? json_str(json_get(names, keys[i]), NULL) : NULL;
    free(full);
    return name;
}

struct choice {
    const char *id, *source;
};

static struct choice choose(const struct turn_context *context, const struct prompt_plan *plan,
                            enum prompt_kind kind)
{
    const char *id = json_str(json_get(context->metadata, OVERLAY_NAME), library_key(kind));
    const char *own = PROMPT_NONE;

    if (id)
        return (struct choice){id, "session"};
    VEC_EACH (segment, plan->segments) {
        if (!str_is(segment->kind, library_key(kind)))
            continue;
        if (str_is(segment->origin, "agent"))
            return (struct choice){segment->id, "agent"};
        own = segment->id;
    }
    if ((id = configured(context, kind)))
        return (struct choice){id, "config"};
    if ((id = codex_system(context->model)))
        return (struct choice){kind == PROMPT_SYSTEM ? id : "codex_pragmatic", "default"};
    return (struct choice){own, "default"};
}

static bool is_none(const char *name)
{
    return strcasecmp(name, PROMPT_NONE) == 0;
}

/* As library_read, where "none" is a prompt without text. */
static int read_choice(struct prompt *out, enum prompt_kind kind, const char *name,
                       struct error *err)
{
    *out = (struct prompt){0};
    return is_none(name) ? 0 : library_read(out, kind, name, err);
}

static int apply(struct prompt_plan *plan, enum prompt_kind kind, struct choice choice,
                 struct error *err)
{
    const char *key = library_key(kind);
    char *id = xstrdup(choice.id); /* may belong to the segment that is being replaced */
    struct prompt prompt;
    int rc = read_choice(&prompt, kind, id, err);
    const char *origin = prompt.path ? prompt.path : prompt.origin;

    if (rc == 0)
        prompt_plan_set(plan, key, id, origin ? origin : choice.source, buf_str(&prompt.text));
    else if (str_is(choice.source, "session"))
        error_fill_prefix(err, "cannot use this session's choice of %s", key);
    else if (str_is(choice.source, "config"))
        error_fill_prefix(err, "cannot use the config's " OVERLAY_NAME ".responses.%s", key);
    prompt_release(&prompt);
    free(id);
    return rc;
}

int selection_apply(const struct turn_context *context, struct prompt_plan *plan, struct error *err)
{
    /* Metadata that comes from a config, as a cockpit role's does, may name a template. */
    const char *name = json_str(context->metadata, OVERLAY_NAME ".template");
    json *template = name ? library_template(name, err) : NULL;
    int rc = name && !template ? -1 : 0;

    for (enum prompt_kind kind = PROMPT_SYSTEM; kind <= PROMPT_TONE && rc == 0; kind++) {
        struct choice choice = choose(context, plan, kind);

        if (!str_is(choice.source, "session") && json_str(template, library_key(kind)))
            choice = (struct choice){json_str(template, library_key(kind)), "session"};
        if (!str_is(choice.source, "agent"))
            rc = apply(plan, kind, choice, err);
    }
    json_free(template);
    return rc;
}

static int check_member(json *changes, const json *member, struct error *err)
{
    const char *key = json_key(member), *name = json_str(member, NULL);
    enum prompt_kind kind = str_is(key, library_key(PROMPT_TONE)) ? PROMPT_TONE : PROMPT_SYSTEM;
    struct prompt prompt;

    if (!str_is(key, library_key(kind)))
        return error_set_kind(err, ERROR_INVALID,
                              "\"%s\" is not \"system\", \"tone\" or the name of a template", key);
    if (json_kind(member) == JSON_NULL) {
        json_set(changes, key, json_null());
        return 0;
    }
    if (!name)
        return error_set_kind(err, ERROR_INVALID, "\"%s\" must be a name or null", key);
    int rc = read_choice(&prompt, kind, name, err);
    prompt_release(&prompt);
    json_set_str(changes, key, is_none(name) ? PROMPT_NONE : name);
    return rc;
}

static json *check_pair(const json *pair, struct error *err)
{
    json *changes = json_object();

    JSON_EACH (member, pair) {
        if (check_member(changes, member, err) < 0) {
            json_free(changes);
            return NULL;
        }
    }
    return changes;
}

json *selection_check(const json *wish, struct error *err)
{
    const char *name = json_str(wish, "template");

    if (json_kind(wish) != JSON_OBJECT) {
        error_fill(err, ERROR_INVALID, "expected {\"system\", \"tone\"} or {\"template\"}");
        return NULL;
    }
    if (!name)
        return check_pair(wish, err);
    if (json_count(wish) > 1) {
        error_fill(err, ERROR_INVALID, "--template cannot be combined with --system or --tone.");
        return NULL;
    }
    json *pair = library_template(name, err), *changes = pair ? check_pair(pair, err) : NULL;
    if (pair && !changes)
        error_fill_prefix(err, "the template \"%s\" was not applied", name);
    json_free(pair);
    return changes;
}
