#include "config/layers.h"

#include <dirent.h>

#include "base/file.h"
#include "base/jsonc.h"
#include "base/path.h"
#include "base/prose.h"
#include "base/text.h"
#include "config/instructions.h"
#include "config/paths.h"
#include "config/placeholder.h"
#include "config/schema.h"
#include "config/secrets.h"
#include "config/skills.h"
#include "config/spelling.h"

static const char *const file_names[] = {"opencode.json", "opencode.jsonc", NULL};

/* Returns whether a path in the project is such a link, or lies behind one. */
static bool note_outside_link(struct layers *layers, const char *path)
{
    char *target = path_real(path);
    bool outside = !str_is(target, path) && !paths_is_free(layers->project, "/", target);
    bool known = false;

    VEC_EACH (link, layers->links)
        known |= str_is(link->path, path);
    if (outside && !known)
        *VEC_PUSH(layers->links) = (struct outside_link){xstrdup(path), xstrdup(target)};
    free(target);
    return outside;
}

static void note_listed_links(struct layers *layers, const json *entries)
{
    JSON_EACH (entry, entries) {
        char *path = paths_fixed_part(layers->project->directory, json_str(entry, NULL));

        if (project_holds(layers->project, path))
            note_outside_link(layers, path);
        free(path);
    }
}

enum finding layers_look(struct layers *layers, const char *path, bool *from_project)
{
    const struct stamp *stamp = stamps_take(layers->config->stamps, path);

    if (stamp_is_absent(stamp))
        return FOUND_NOTHING;
    if (stamp->is_link && *from_project && note_outside_link(layers, path)) {
        if (!layers->follow_links)
            return FOUND_NOTHING;
        *from_project = false;
    }
    return !stamp->failure && S_ISDIR(stamp->status.st_mode) ? FOUND_FOLDER : FOUND_FILE;
}

static void drop_unsupported(struct layers *layers, json *tree, const char *source)
{
    const struct {
        const char *key;
        bool wanted;
    } features[] = {
        {"plugin", json_count(json_get(tree, "plugin")) > 0},
        {"plugins", json_count(json_get(tree, "plugins")) > 0},
        {"share", !str_is(json_str_or(tree, "share", "disabled"), "disabled")},
        {"autoshare", json_bool(tree, "autoshare", false)},
        {"enterprise", json_count(json_get(tree, "enterprise")) > 0},
    };

    for (size_t i = 0; i < ARRAY_LEN(features); i++) {
        if (features[i].wanted)
            strv_take(&layers->unsupported, xasprintf("\"%s\" in %s", features[i].key, source));
        json_set(tree, features[i].key, NULL);
    }
}

json *layers_parse(struct slice text, struct error *err)
{
    struct buf plain = {0};
    json *tree = NULL;

    if (placeholder_fill_bare(&plain, text, err) == 0) {
        bool empty = slice_trim(slice_skip_bom(buf_slice(&plain))).len == 0;

        tree = empty ? json_object() : json_parse(buf_slice(&plain), err);
    }
    buf_release(&plain);
    return tree;
}

static int add_text(struct layers *layers, const char *source, const char *folder,
                    struct slice text, bool from_project, struct error *err)
{
    struct schema_source where = {source, text, jsonc_line, .has_placeholders = true};
    struct layer *layer = VEC_PUSH(layers->list);

    *layer = (struct layer){xstrdup(source), xstrdup(folder), .from_project = from_project};
    buf_add_slice(&layer->text, text);
    layer->tree = layers_parse(text, err);
    if (!layer->tree)
        return error_prefix(err, "%s", source);
    if (schema_check(layer->tree, schema_config, &where, &layers->config->warnings, err) < 0)
        return -1;
    prose_warn(&layers->config->warnings, source, text);
    drop_unsupported(layers, layer->tree, source);
    spelling_translate(layer->tree);
    if (from_project && secrets_written_in(layer->tree))
        strv_take(&layers->config->keyed_files, path_real(source));
    if (from_project && json_get(layer->tree, "cockpit")) {
        strv_take(&layers->config->warnings,
                  xasprintf("%s: \"cockpit\" counts only in the global config", source));
        json_set(layer->tree, "cockpit", NULL);
    }
    if (from_project) {
        note_listed_links(layers, json_get(layer->tree, "instructions"));
        note_listed_links(layers, json_at(layer->tree, "skills.paths"));
    }
    return 0;
}

static int add_file(struct layers *layers, const char *path, bool from_project, struct error *err)
{
    char *folder = path_parent(path);
    struct buf text = {0};
    int rc = file_read(&text, path, CONFIG_MAX_BYTES, err);

    if (rc == 0)
        rc = add_text(layers, path, folder, buf_slice(&text), from_project, err);
    buf_release(&text);
    free(folder);
    return rc;
}

/* Those of `names` that the folder has. */
static int add_files(struct layers *layers, const char *folder, const char *const *names,
                     bool from_project, struct error *err)
{
    int rc = 0;

    for (; *names && rc == 0; names++) {
        char *path = path_join(folder, *names);
        bool inside = from_project;

        if (layers_look(layers, path, &inside) != FOUND_NOTHING)
            rc = add_file(layers, path, inside, err);
        free(path);
    }
    return rc;
}

/* Skills are read later, but a link to one has to be known now, to be offered for trust. */
static void look_at_skills(struct layers *layers, const char *folder, const char *name)
{
    char *top = path_join(folder, name);
    bool inside = true;
    DIR *entries =
        layers_look(layers, top, &inside) == FOUND_FOLDER && inside ? opendir(top) : NULL;

    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        char *path = entry->d_type == DT_LNK ? path_join(top, entry->d_name) : NULL;

        if (path)
            layers_look(layers, path, &(bool){true});
        free(path);
    }
    if (entries)
        closedir(entries);
    free(top);
}

static int add_subfolder(struct layers *layers, const char *folder, const char *name,
                         bool from_project, struct error *err)
{
    static const char *const scripts[] = {"plugin", "plugins", "tool", "tools", NULL};

    if (str_among(name, scripts))
        strv_take(&layers->unsupported, path_join(folder, name));
    if (from_project && str_starts(name, "skill"))
        look_at_skills(layers, folder, name);
    return layers_add_markdown(layers, folder, name, from_project, err);
}

enum folder_kind { GLOBAL_FOLDER, USER_FOLDER, PROJECT_FOLDER };

static int add_folder(struct layers *layers, const char *folder, enum folder_kind kind,
                      struct error *err)
{
    bool from_project = kind == PROJECT_FOLDER;
    struct strv names = {0};

    if (strv_has(&layers->config->folders, folder) ||
        layers_look(layers, folder, &from_project) != FOUND_FOLDER)
        return 0;
    strv_add(&layers->config->folders, folder);
    /* The global files have been read before all others. */
    int rc = kind == GLOBAL_FOLDER ? 0 : add_files(layers, folder, file_names, from_project, err);
    if (rc == 0)
        rc = folder_list(&names, folder, err);
    for (size_t i = 0; i < names.len && rc == 0; i++)
        rc = add_subfolder(layers, folder, names.at[i], from_project, err);
    strv_release(&names);
    return rc;
}

int layers_read_global(struct layers *layers, struct error *err)
{
    static const char *const names[] = {"config.json", "opencode.json", "opencode.jsonc", NULL};
    char *root = root_path(ROOT_CONFIG, NULL);
    int rc = 0;

    for (const struct extension *const *each = extensions(); *each && rc == 0; each++)
        if ((*each)->config)
            rc = add_text(layers, (*each)->name, root, slice_of((*each)->config), false, err);
    if (rc == 0)
        rc = add_files(layers, root, names, false, err);
    free(root);
    return rc;
}

/* The path in a variable, which starts at the working directory if it is relative. */
static char *named_path(const struct layers *layers, const char *variable)
{
    if (!env_get(variable))
        return NULL;
    char *start = path_cwd(NULL);
    char *path = path_resolve(start ? start : layers->project->directory, env_get(variable));
    free(start);
    return path;
}

static int add_named_file(struct layers *layers, struct error *err)
{
    char *path = named_path(layers, "OPENCODE_CONFIG");
    int rc = 0;

    if (path && stamp_is_absent(stamps_take(layers->config->stamps, path)))
        strv_take(&layers->config->warnings,
                  xasprintf("OPENCODE_CONFIG names %s, which does not exist", path));
    else if (path)
        rc = add_file(layers, path, false, err);
    free(path);
    return rc;
}

static int add_folders(struct layers *layers, const struct strv *chain, struct error *err)
{
    char *root = root_path(ROOT_CONFIG, NULL), *named = named_path(layers, "OPENCODE_CONFIG_DIR");
    int rc = add_folder(layers, root, GLOBAL_FOLDER, err);

    for (size_t i = 0; i < chain->len && rc == 0; i++) {
        char *folder = path_join(chain->at[i], ".opencode");

        /* The one in the home folder is OpenCode's own. */
        if (!str_is(chain->at[i], path_home()) && !str_is(folder, named))
            rc = add_folder(layers, folder, PROJECT_FOLDER, err);
        free(folder);
    }
    if (rc == 0 && named)
        rc = add_folder(layers, named, USER_FOLDER, err);
    free(named);
    free(root);
    return rc;
}

static int add_variable(struct layers *layers, const char *name, const char *key, struct error *err)
{
    const char *value = env_get(name);

    if (!value)
        return 0;
    char *text = key ? xasprintf("{\"%s\":%s}", key, value) : xstrdup(value);
    int rc = add_text(layers, name, layers->project->directory, slice_of(text), false, err);
    free(text);
    return rc;
}

static int add_managed(struct layers *layers, struct error *err)
{
    char *folder = path_join("/etc", identity()->name);
    int rc = add_files(layers, folder, file_names, false, err);

    free(folder);
    return rc;
}

/* instructions.c reads these; a link among them has to be known now, to be offered for trust. */
static void look_at_instructions(struct layers *layers, const char *folder)
{
    for (const char *const *name = instruction_names; *name; name++) {
        char *path = path_join(folder, *name);

        layers_look(layers, path, &(bool){true});
        free(path);
    }
}

static int add_claude_commands(struct layers *layers, const char *base, bool from_project,
                               struct error *err)
{
    char *folder = path_join(base, ".claude");
    bool wanted = !env_is_on(env_get("OPENCODE_DISABLE_CLAUDE_CODE")) &&
                  layers_look(layers, folder, &from_project) == FOUND_FOLDER;
    int rc = wanted ? layers_add_claude_commands(layers, folder, from_project, err) : 0;

    free(folder);
    return rc;
}

static void look_at_foreign_skills(struct layers *layers, const char *base)
{
    for (const char *const *name = skills_foreign_folders(); *name; name++) {
        char *folder = path_join(base, *name);
        bool inside = true;

        if (layers_look(layers, folder, &inside) == FOUND_FOLDER && inside)
            look_at_skills(layers, folder, "skills");
        free(folder);
    }
}

/* What was written for other agents comes before all that was written for this one. */
static int add_foreign(struct layers *layers, const struct strv *chain, struct error *err)
{
    int rc = add_claude_commands(layers, path_home(), false, err);

    for (size_t i = chain->len; i-- > 0 && rc == 0;) {
        if (str_is(chain->at[i], path_home()))
            continue;
        look_at_foreign_skills(layers, chain->at[i]);
        rc = add_claude_commands(layers, chain->at[i], true, err);
    }
    return rc;
}

int layers_read_all(struct layers *layers, struct error *err)
{
    struct strv chain = {0};

    config_project_chain(&chain, layers->project);
    bool failed = add_foreign(layers, &chain, err) < 0 || layers_read_global(layers, err) < 0 ||
                  add_named_file(layers, err) < 0;

    for (size_t i = chain.len; i > 0 && !failed; i--) {
        failed = add_files(layers, chain.at[i - 1], file_names, true, err) < 0;
        look_at_instructions(layers, chain.at[i - 1]);
    }
    failed = failed || add_folders(layers, &chain, err) < 0 ||
             add_variable(layers, "OPENCODE_CONFIG_CONTENT", NULL, err) < 0 ||
             add_managed(layers, err) < 0 ||
             add_variable(layers, "OPENCODE_PERMISSION", "permission", err) < 0;
    strv_release(&chain);
    return failed ? -1 : 0;
}

void layers_release(struct layers *layers)
{
    VEC_EACH (layer, layers->list) {
        free(layer->source);
        free(layer->folder);
        buf_release(&layer->text);
        json_free(layer->tree);
    }
    VEC_EACH (link, layers->links) {
        free(link->path);
        free(link->target);
    }
    free(layers->list.at);
    free(layers->links.at);
    strv_release(&layers->unsupported);
}
