/* VS Code colour themes for the web app: the extensions' own, and skins/NAME.json in the config
 * root. The page decides which entries it uses, and takes nothing but colours. */
#include "api/route.h"
#include "base/file.h"
#include "base/jsonc.h"
#include "base/path.h"
#include "base/text.h"
#include "extension.h"

enum { THEME_MAX_BYTES = 2 << 20, MAX_INCLUDES = 8 };

static void add_scopes(json *tokens, const char *scopes, const char *colour)
{
    for (struct slice rest = slice_of(scopes), scope; slice_split(&rest, ',', &scope);) {
        char *name = slice_dup(slice_trim(scope));

        json_set_str(tokens, name, colour);
        free(name);
    }
}

static void add_theme(json *skin, const json *theme)
{
    json *tokens = json_get(skin, "tokens");

    if (json_str(theme, "type"))
        json_set_str(skin, "type", json_str(theme, "type"));
    if (json_kind(json_get(theme, "colors")) == JSON_OBJECT)
        json_update(json_get(skin, "colors"), json_get(theme, "colors"));
    JSON_EACH (rule, json_get(theme, "tokenColors")) {
        const char *colour = json_str(rule, "settings.foreground");

        if (!colour)
            continue;
        add_scopes(tokens, json_str(rule, "scope"), colour);
        JSON_EACH (scope, json_get(rule, "scope"))
            add_scopes(tokens, json_str(scope, NULL), colour);
    }
}

static int add_file(json *skin, const char *name, int depth, struct error *err);

static int add_text(json *skin, struct slice text, int depth, struct error *err)
{
    json *theme = jsonc_parse(text, err);
    const char *include = json_str(theme, "include");
    int rc = theme ? 0 : -1;

    if (theme && !include && !json_get(theme, "colors") && !json_get(theme, "tokenColors"))
        rc = error_set_kind(err, ERROR_INVALID, "it has neither colors nor tokenColors");
    else if (include && depth == MAX_INCLUDES)
        rc = error_set_kind(err, ERROR_INVALID, "themes include each other");
    else if (include)
        rc = add_file(skin, include, depth + 1, err);
    if (rc == 0)
        add_theme(skin, theme);
    json_free(theme);
    return rc;
}

/* Only the last part of `name` counts, so nothing outside the folder is read. */
static int add_file(json *skin, const char *name, int depth, struct error *err)
{
    char *folder = root_path(ROOT_CONFIG, "skins"), *path = path_join(folder, path_name(name));
    struct buf text = {0};
    int rc = file_read(&text, path, THEME_MAX_BYTES, err);

    if (rc == 0 && add_text(skin, buf_slice(&text), depth, err) < 0)
        rc = depth ? -1 : error_prefix(err, "%s", path);
    buf_release(&text);
    free(path);
    free(folder);
    return rc;
}

static json *load_skin(const char *name, struct error *err)
{
    json *skin = json_build("{colors:{}, tokens:{}}");
    const struct extension *const *owner = extensions();

    while (*owner && !((*owner)->skin && str_is((*owner)->name, name)))
        owner++;
    if ((*owner ? add_text(skin, slice_of((*owner)->skin), 0, err)
                : add_file(skin, name, 0, err)) == 0)
        return skin;
    json_free(skin);
    return NULL;
}

static json *describe(const char *name, bool is_default)
{
    struct error err = {0};

    json_free(load_skin(name, &err));
    json *row = json_build("{name:s, isDefault:b, problem:s}", name, is_default, err.message);

    error_release(&err);
    return row;
}

static void list_skins(struct api_request *request)
{
    char *folder = root_path(ROOT_CONFIG, "skins");
    struct strv names = {0};
    json *list = json_array();

    for (const struct extension *const *each = extensions(); *each; each++)
        if ((*each)->skin)
            json_append(list, describe((*each)->name, true));
    folder_list(&names, folder, NULL);
    VEC_EACH (name, names)
        if (str_holds(path_extension(*name), ".json"))
            json_append(list, describe(*name, false));
    api_reply(request, list);
    strv_release(&names);
    free(folder);
}

static void get_skin(struct api_request *request)
{
    struct error err = {0};

    api_conclude(request, load_skin(json_str(request->params, "name"), &err), &err);
}

const struct api_route routes_skin[] = {
    {"GET", "/skin", list_skins, "List the web app's skins", ROUTE_GLOBAL},
    {"GET", "/skin/{name}", get_skin, "A skin's colours", ROUTE_GLOBAL},
    {0},
};
