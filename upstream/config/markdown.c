/* Agents and commands written as Markdown files. Each becomes a layer. */
#include "config/layers.h"

#include <strings.h>

#include "base/file.h"
#include "base/path.h"
#include "base/prose.h"
#include "base/text.h"
#include "config/frontmatter.h"
#include "config/schema.h"
#include "config/spelling.h"

/* Symlinks can make a folder endless. */
#define MAX_DEPTH 8
#define MAX_ENTRIES 5000

struct kind {
    const char *singular, *plural; /* the folder's names; the first is also the config's key */
    const char *body_key;
    const struct config_key *keys;
};

static const struct kind kinds[] = {
    {"agent", "agents", "prompt", schema_agent},
    {"mode", "modes", "prompt", schema_agent},
    {"command", "commands", "template", schema_command},
};

static const struct kind claude_commands = {"command", "commands", "template", schema_command};

struct scan {
    struct layers *layers;
    const struct kind *kind;
    const char *top;
    size_t entries;
    struct error *err;
};

static json *body_text(struct slice body)
{
    struct buf text = {0};

    prose_tidy(&text, body);
    json *value = json_string(text.data);
    buf_release(&text);
    return value;
}

/* Takes `entry`. Claude's short names for models mean nothing here. */
static json *from_claude(json *entry)
{
    const char *model = json_str(entry, "model");
    json *own = json_build("{description:s, model:s, subtask:o}", json_str(entry, "description"),
                           str_holds(model, "/") ? model : NULL,
                           json_is(entry, "context", "fork") ? json_boolean(true) : NULL);

    json_free(entry);
    return own;
}

static json *read_entry(struct scan *scan, const char *path, struct buf *text, struct error *err)
{
    struct slice body;

    if (file_read(text, path, CONFIG_MAX_BYTES, err) < 0)
        return NULL;
    const char *refusal = prose_refusal(buf_slice(text));

    if (refusal) {
        error_fill(err, ERROR_INVALID, "%s: %s", path, refusal);
        buf_release(text);
        return NULL;
    }
    struct schema_source source = {path, buf_slice(text), frontmatter_line};
    json *entry = frontmatter_parse(source.text, &body, err);
    if (!entry) {
        error_fill_prefix(err, "%s", path);
        return NULL;
    }
    if (scan->kind == &claude_commands)
        entry = from_claude(entry);
    if (schema_check(entry, scan->kind->keys, &source, &scan->layers->config->warnings, err) < 0) {
        json_free(entry);
        return NULL;
    }
    prose_warn(&scan->layers->config->warnings, path, source.text);
    json *value = body_text(body);
    if (value)
        json_set(entry, scan->kind->body_key, value);
    return entry;
}

/* Whether an agent would go on without the rules that its unusable file may hold. */
static bool would_lose_rules(const struct scan *scan, const char *name, const struct buf *text)
{
    static const char *const built_in[] = {"build", "plan", "general", "explore", NULL};
    bool exists = str_among(name, built_in);

    VEC_EACH (layer, scan->layers->list)
        exists = exists || json_get(json_get(layer->tree, "agent"), name);
    return exists && scan->kind->keys == schema_agent &&
           (!text->len || str_holds(text->data, "permission") || str_holds(text->data, "tools"));
}

static void add_layer(struct scan *scan, const char *path, const char *name, json *entry,
                      bool from_project)
{
    json *tree = json_object();

    json_set(json_ensure(tree, scan->kind->singular), name, entry);
    spelling_translate(tree);
    *VEC_PUSH(scan->layers->list) =
        (struct layer){.source = xstrdup(path), .tree = tree, .from_project = from_project};
}

static int add_entry(struct scan *scan, const char *path, bool from_project)
{
    const char *below = path + strlen(scan->top) + 1;
    char *name = xstrndup(below, strlen(below) - strlen(".md"));
    struct error problem = {0};
    struct buf text = {0};
    json *entry = read_entry(scan, path, &text, &problem);
    int rc = 0;

    if (entry)
        add_layer(scan, path, name, entry, from_project);
    else if (would_lose_rules(scan, name, &text))
        rc = error_set_kind(scan->err, ERROR_INVALID, "%s", problem.message);
    else
        strv_take(&scan->layers->config->warnings,
                  xasprintf("%s; the file is skipped", problem.message));
    error_release(&problem);
    buf_release(&text);
    free(name);
    return rc;
}

static int scan_path(struct scan *scan, const char *path, int depth, bool from_project)
{
    enum finding finding = layers_look(scan->layers, path, &from_project);
    struct strv names = {0};

    if (++scan->entries > MAX_ENTRIES)
        return error_set_kind(scan->err, ERROR_INVALID, "%s holds more than %d entries", scan->top,
                              MAX_ENTRIES);
    if (finding == FOUND_FILE && strcasecmp(path_extension(path), ".md") == 0)
        return add_entry(scan, path, from_project);
    if (finding == FOUND_FOLDER && depth > MAX_DEPTH)
        strv_take(&scan->layers->config->warnings,
                  xasprintf("%s is skipped: it is more than %d folders deep", path, MAX_DEPTH));
    if (finding != FOUND_FOLDER || depth > MAX_DEPTH)
        return 0;
    int rc = folder_list(&names, path, scan->err);
    for (size_t i = 0; i < names.len && rc == 0; i++) {
        char *below = path_join(path, names.at[i]);

        /* Editors keep their locks and backups under names with a dot. */
        if (names.at[i][0] != '.')
            rc = scan_path(scan, below, depth + 1, from_project);
        free(below);
    }
    strv_release(&names);
    return rc;
}

int layers_add_markdown(struct layers *layers, const char *folder, const char *name,
                        bool from_project, struct error *err)
{
    for (const struct kind *kind = kinds; kind < kinds + ARRAY_LEN(kinds); kind++) {
        if (!str_is(name, kind->singular) && !str_is(name, kind->plural))
            continue;
        char *top = path_join(folder, name);
        struct scan scan = {.layers = layers, .kind = kind, .top = top, .err = err};
        int rc = scan_path(&scan, top, 0, from_project);
        free(top);
        return rc;
    }
    return 0;
}

int layers_add_claude_commands(struct layers *layers, const char *folder, bool from_project,
                               struct error *err)
{
    char *top = path_join(folder, claude_commands.plural);
    struct scan scan = {.layers = layers, .kind = &claude_commands, .top = top, .err = err};
    int rc = scan_path(&scan, top, 0, from_project);

    free(top);
    return rc;
}
