#include "config/save.h"

#include "base/file.h"
#include "base/jsonc.h"
#include "base/path.h"
#include "base/text.h"
#include "config/layers.h"
#include "config/placeholder.h"
#include "config/schema.h"
#include "config/secrets.h"
#include "config/trust.h"

struct edit {
    const struct config *config;
    char *folder;
    struct buf text;
    struct strv path;
    bool changed;
    struct error *err;
};

/* What stands at one path: in the file, in force, and in what clients are shown. */
struct standing {
    const json *written, *in_force, *shown;
};

static struct standing standing_at(struct standing outer, const char *key)
{
    return (struct standing){json_get(outer.written, key), json_get(outer.in_force, key),
                             json_get(outer.shown, key)};
}

static json *without_nulls(const json *value)
{
    if (json_kind(value) != JSON_OBJECT)
        return json_kind(value) == JSON_NULL ? NULL : json_copy(value);
    json *object = json_object();
    JSON_EACH (member, value)
        json_add(object, json_key(member), without_nulls(member));
    return object;
}

static int check_patch(const json *patch, struct error *err)
{
    struct schema_source source = {.name = "cannot save", .has_placeholders = true};
    struct strv warnings = {0};
    json *tree = without_nulls(patch);
    int rc = schema_check(tree, schema_config, &source, &warnings, err);

    if (rc == 0 && warnings.len)
        rc = error_set_kind(err, ERROR_INVALID, "%s", warnings.at[0]);
    strv_release(&warnings);
    json_free(tree);
    return rc;
}

/* A string as it should stand in the file: a resolved secret goes back to its placeholder. */
static json *string_to_write(struct edit *edit, const char *text)
{
    const char *key = edit->path.at[edit->path.len - 1];
    struct stamps *stamps = xcalloc(1, sizeof(*stamps));
    char *expanded = placeholder_expand(text, edit->folder, stamps, edit->err);
    bool usable = expanded != NULL;

    stamps_free(stamps);
    free(expanded);
    if (!usable)
        return NULL;
    if (strstr(text, SECRET_MASK)) {
        error_fill(edit->err, ERROR_INVALID, "cannot save \"%s\": part of it is masked", key);
        return NULL;
    }
    JSON_EACH (expansion, secrets_names_credential(key) ? edit->config->expansions : NULL)
        if (json_is(expansion, "value", text))
            return json_copy(json_get(expansion, "written"));
    return json_string(text);
}

static json *value_to_write(struct edit *edit, const json *value)
{
    if (json_kind(value) != JSON_ARRAY)
        return json_str(value, NULL) ? string_to_write(edit, json_str(value, NULL))
                                     : json_copy(value);
    json *list = json_array();
    JSON_EACH (item, value) {
        json *written = value_to_write(edit, item);

        if (!written) {
            json_free(list);
            return NULL;
        }
        json_append(list, written);
    }
    return list;
}

static int apply_leaf(struct edit *edit, const json *leaf, struct standing standing)
{
    bool removes = json_kind(leaf) == JSON_NULL;

    if (removes ? !standing.written
                : json_equal(leaf, standing.in_force) || json_equal(leaf, standing.shown))
        return 0;
    json *value = removes ? NULL : value_to_write(edit, leaf);
    if (!removes && !value)
        return -1;
    jsonc_set(&edit->text, &edit->path, value);
    edit->changed = true;
    json_free(value);
    return 0;
}

static int apply(struct edit *edit, const json *patch, struct standing standing)
{
    int rc = 0;

    if (json_kind(patch) != JSON_OBJECT)
        return apply_leaf(edit, patch, standing);
    /* One action for everything becomes the first rule, or a narrower one would wipe it out. */
    if (json_str(standing.written, NULL) && strv_has(&edit->path, "permission")) {
        json *rules = json_object();

        json_add(rules, "*", json_copy(standing.written));
        jsonc_set(&edit->text, &edit->path, rules);
        json_free(rules);
    }
    for (const json *member = json_first(patch); member && rc == 0; member = json_next(member)) {
        strv_add(&edit->path, json_key(member));
        rc = apply(edit, member, standing_at(standing, json_key(member)));
        free(edit->path.at[--edit->path.len]);
        edit->path.at[edit->path.len] = NULL;
    }
    return rc;
}

static int save(const struct config *config, const char *path, mode_t new_mode, const json *patch,
                struct error *err)
{
    struct edit edit = {.config = config, .folder = path_parent(path), .err = err};
    json *shown = secrets_public_values(config), *written = NULL;
    struct stat status = {.st_mode = new_mode};
    int rc = -1;

    if (check_patch(patch, err) < 0 ||
        (stat(path, &status) == 0 && file_read(&edit.text, path, CONFIG_MAX_BYTES, err) < 0))
        goto done;
    written = layers_parse(buf_slice(&edit.text), err);
    if (!written || apply(&edit, patch, (struct standing){written, config->values, shown}) < 0)
        goto done;
    if (edit.text.len > CONFIG_MAX_BYTES)
        error_fill(err, ERROR_INVALID, "cannot save %s: it would be over 1 MiB", path);
    else
        rc = edit.changed ? file_replace(path, buf_slice(&edit.text), status.st_mode & 0777, err)
                          : 0;
done:
    json_free(written);
    json_free(shown);
    buf_release(&edit.text);
    strv_release(&edit.path);
    free(edit.folder);
    return rc;
}

static char *first_existing(const char *folder, const char *const *names)
{
    for (; *names; names++) {
        char *path = path_join(folder, *names);

        if (file_exists(path))
            return path;
        free(path);
    }
    return NULL;
}

int config_save_global(const struct config *config, const json *patch, struct error *err)
{
    static const char *const names[] = {"opencode.jsonc", "opencode.json", "config.json", NULL};
    char *root = root_path(ROOT_CONFIG, NULL), *path = first_existing(root, names);

    path = path ? path : path_join(root, "opencode.json");
    int rc = save(config, path, 0600, patch, err);
    free(path);
    free(root);
    return rc;
}

static char *project_file(const struct project *project)
{
    static const char *const in_folder[] = {".opencode/opencode.jsonc", ".opencode/opencode.json",
                                            NULL};
    static const char *const plain[] = {"opencode.jsonc", "opencode.json", NULL};
    struct strv chain = {0};
    char *path = NULL;

    config_project_chain(&chain, project);
    for (size_t i = chain.len; i > 0 && !path; i--)
        if (project_holds(project, chain.at[i - 1]) && !str_is(chain.at[i - 1], path_home()))
            path = first_existing(chain.at[i - 1], in_folder);
    for (size_t i = 0; i < chain.len && !path; i++)
        if (project_holds(project, chain.at[i]))
            path = first_existing(chain.at[i], plain);
    if (!path && chain.len)
        path = path_join(project->git_dir ? project->root : project->directory, "opencode.json");
    strv_release(&chain);
    return path;
}

static int keep_trust(const struct project *project, struct error *err)
{
    struct config *config = config_load(project, err);
    int rc = config ? 0 : -1;

    if (config && !config->trusted)
        rc = trust_grant(config, project, err);
    config_free(config);
    return rc;
}

int config_save_project(const struct config *config, const struct project *project,
                        const json *patch, struct error *err)
{
    bool was_trusted = config->trusted && !config_is_stale(config);
    char *path = project_file(project);
    int rc;

    if (!path)
        rc = error_set_kind(err, ERROR_INVALID,
                            "cannot save: OPENCODE_DISABLE_PROJECT_CONFIG is set");
    else if (!config_may_read(config, project, path))
        rc = error_set_kind(err, ERROR_INVALID, "cannot save %s: its symlink is not trusted", path);
    else
        rc = save(config, path, 0644, patch, err);
    free(path);
    return rc == 0 && was_trusted ? keep_trust(project, err) : rc;
}
